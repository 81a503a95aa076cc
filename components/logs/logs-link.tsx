import { ScrollText } from 'lucide-react'
import type { ReactNode } from 'react'
import { PanelLink } from '@/components/diagnosis/panel-link'
import { buttonClass } from '@/components/ui/button'
import { kindInPath } from '@/lib/core/features/apps/app-path'
import type { ObjectRef } from '@/lib/core/model/objects'

interface Props {
  /** An app, a workload or a pod. */
  of: ObjectRef
  container?: string
  previous?: boolean
  /** Names it in place of the word, which leaves only the icon. */
  label?: string
  small?: boolean
  variant?: 'plain' | 'quiet'
}

export function LogsLink({ of, container, previous, label, ...look }: Props): ReactNode {
  const logs = [of.namespace, kindInPath(of), of.name].join('/')
  return (
    <PanelLink
      opens={{ logs, container, previous: previous ? 'true' : undefined }}
      aria-label={label}
      title={label}
      className={buttonClass(look, Boolean(label))}
    >
      <ScrollText aria-hidden className="size-3.5 shrink-0" />
      {!label && 'Logs'}
    </PanelLink>
  )
}
