'use client'

import { Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TakeBack } from '@/components/timeline/revert-dialog'
import { Button } from '@/components/ui/button'
import { Age } from '@/components/ui/time'
import { usePortal } from '@/lib/client/portal'
import type { Entry } from '@/lib/core/features/timeline/entry'
import { PanelLink } from './panel-link'

interface Props {
  entry: Pick<Entry, 'summary' | 'by' | 'at' | 'change' | 'undoable' | 'revert'>
  /** Absent for a change that is too old to be blamed. */
  onTakeBack?(intent: TakeBack): void
}

/** The change before a failure, and the way to take it back. */
export function Suspect({ entry: { summary, by, at, change, undoable, revert }, onTakeBack }: Props): ReactNode {
  const { readOnly } = usePortal()
  const intent = (change && undoable ? { type: 'undo', change } : revert) as TakeBack | undefined
  return (
    <span className="-my-0.5 flex min-h-6 flex-wrap items-center gap-x-2 gap-y-1">
      {change ? (
        <PanelLink opens={{ change }} className="min-w-0 leading-6 text-accent underline">
          {summary}
        </PanelLink>
      ) : (
        <span className="min-w-0">{summary}</span>
      )}
      <span className="text-muted">
        By {by === 'unknown' ? 'someone' : by}, {!change && 'outside Trimtab, '}
        <Age at={at} ago />.
      </span>
      {!readOnly && intent && onTakeBack && (
        <Button small icon={Undo2} onClick={() => onTakeBack(intent)}>
          {change ? 'Undo it' : 'Revert it'}
        </Button>
      )}
    </span>
  )
}
