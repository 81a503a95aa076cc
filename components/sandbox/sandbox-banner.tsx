'use client'

import { FlaskConical } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'

const SandboxDialog = dynamic(() => import('./sandbox-dialog').then((module) => module.SandboxDialog))

export function SandboxBanner(): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <aside aria-label="Sandbox" className="border-b bg-accent-soft text-xs">
      <div className="mx-auto flex max-w-[90rem] items-center gap-2 px-3 py-1 sm:px-6">
        <FlaskConical aria-hidden className="size-3.5 shrink-0 text-accent" />
        <p className="min-w-0">
          <b className="font-medium">Sandbox.</b>{' '}
          <span className="max-sm:hidden">
            The control plane is real; nodes, metrics, networking and operators are simulated.
          </span>
          <span className="sm:hidden">Real control plane, simulated pods.</span>
        </p>
        <button
          type="button"
          onClick={() => setOpen(true)}
          className="h-6 shrink-0 font-medium text-accent underline max-sm:ml-auto"
        >
          Details
        </button>
      </div>
      {open && <SandboxDialog onClose={() => setOpen(false)} />}
    </aside>
  )
}
