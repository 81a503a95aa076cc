'use client'

import { SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import { PanelLink } from '@/components/diagnosis/panel-link'
import { buttonClass } from '@/components/ui/button'
import { usePortal } from '@/lib/client/portal'

export function TerminalLink({ pod }: { pod: { namespace: string; name: string } }): ReactNode {
  if (usePortal().readOnly) return null
  return (
    <PanelLink opens={{ terminal: `${pod.namespace}/${pod.name}` }} className={buttonClass({})}>
      <SquareTerminal aria-hidden className="size-3.5 shrink-0" />
      Terminal
    </PanelLink>
  )
}
