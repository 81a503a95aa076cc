'use client'

import dynamic from 'next/dynamic'
import { usePathname, useRouter } from 'next/navigation'
import { type ReactNode, useState } from 'react'
import { usePortal } from '@/lib/client/portal'
import { setQuery, useHref } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { PickerButton } from './picker-button'

const PickerDialog = dynamic(() => import('./picker-dialog').then((module) => module.PickerDialog))

export function NamespacePicker(): ReactNode {
  const { namespace: inQuery } = usePortal()
  const [open, setOpen] = useState(false)
  const { value } = useTopic(open ? { type: 'namespaces' } : undefined)
  const inPath = /^\/(?:apps|namespaces)\/([^/]+)/.exec(usePathname())?.[1]
  const router = useRouter()
  const href = useHref()
  const current = inPath ?? inQuery

  function pick(namespace: string): void {
    setOpen(false)
    if (inPath) router.push(href('/', { namespace }))
    else setQuery({ namespace }, { push: true })
  }

  return (
    <>
      <PickerButton name="Namespace" value={current ?? 'All namespaces'} onClick={() => setOpen(true)} />
      {open && (
        <PickerDialog
          open
          title="Namespace"
          names={value?.names ?? []}
          none="All namespaces"
          current={current}
          onPick={pick}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  )
}
