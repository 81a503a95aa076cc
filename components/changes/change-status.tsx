'use client'

import { Play, Undo2, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Transit } from '@/components/git/transit'
import { Button } from '@/components/ui/button'
import { usePortal } from '@/lib/client/portal'
import { useTopic } from '@/lib/client/use-topic'
import type { Proposal } from '@/lib/core/live/proposal'
import type { Change } from '@/lib/core/model/change'
import { canFinish, canUndo } from '@/lib/core/model/progress'
import { StateBadge } from './state-badge'
import { Waiting } from './waiting'

/** One change, kept live. */
export function useChange(id: string | undefined): { change?: Change; missing: boolean } {
  const { value, outdated, error } = useTopic(id ? { type: 'changes', id, count: 1 } : undefined)
  return { change: outdated ? undefined : value?.rows[0], missing: !outdated && (value?.total === 0 || Boolean(error)) }
}

interface Props {
  change: Change
  onPropose(proposal: Proposal): void
  onDismiss?(): void
}

/** Where a change stands and why, with what can be done about it. */
export function ChangeStatus({ change, onPropose, onDismiss }: Props): ReactNode {
  const { readOnly } = usePortal()
  const { id, state, summary, message } = change
  return (
    <div className="flex flex-wrap items-start gap-x-3 gap-y-2">
      <div role="status" aria-label="Change" className="flex min-w-48 flex-1 flex-col gap-0.5 pt-0.5 wrap-anywhere">
        <p className="flex items-start gap-2 font-medium">
          <StateBadge state={state} /> {summary}
        </p>
        {message && <p className="text-muted">{message}</p>}
      </div>
      <div className="flex gap-1.5">
        {!readOnly && canFinish(change) && (
          <Button small icon={Play} onClick={() => onPropose({ finish: id })}>
            Finish
          </Button>
        )}
        {!readOnly && canUndo(change) && (
          <Button small icon={Undo2} onClick={() => onPropose({ intent: { type: 'undo', change: id } })}>
            Undo
          </Button>
        )}
        {onDismiss && <Button small variant="quiet" icon={X} aria-label="Dismiss" onClick={onDismiss} />}
      </div>
      <Transit change={change} />
      <Waiting change={change} />
    </div>
  )
}
