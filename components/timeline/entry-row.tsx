'use client'

import clsx from 'clsx'
import {
  Eye,
  EyeOff,
  Gauge,
  type LucideIcon,
  PenLine,
  Rocket,
  RotateCw,
  SquareTerminal,
  TriangleAlert,
  Undo2,
} from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { StateBadge } from '@/components/changes/state-badge'
import { Fields } from '@/components/changes/step-list'
import { Button } from '@/components/ui/button'
import { Age } from '@/components/ui/time'
import { usePortal } from '@/lib/client/portal'
import { setQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { Revert } from '@/lib/core/features/edit/revert'
import type { Entry } from '@/lib/core/features/timeline/entry'
import { nameOf } from '@/lib/core/model/objects'
import { pointer } from '@/lib/core/model/pointer'
import type { ChangeState } from '@/lib/core/model/progress'

const LOOKS: Record<Entry['type'], { icon: LucideIcon; colour: string; word: string }> = {
  change: { icon: PenLine, colour: 'text-accent', word: 'Through Trimtab' },
  write: { icon: SquareTerminal, colour: 'text-accent', word: 'Elsewhere' },
  rollout: { icon: Rocket, colour: 'text-muted', word: 'Rollout' },
  autoscale: { icon: Gauge, colour: 'text-muted', word: 'Autoscaler' },
  restart: { icon: RotateCw, colour: 'text-warn', word: 'Restart' },
  warning: { icon: TriangleAlert, colour: 'text-warn', word: 'Warning' },
}

/** Read only on demand, and as the viewer. */
function EnvValues({ entry: { id, object } }: { entry: Entry }): ReactNode {
  const { value, error } = useTopic({ type: 'timeline', namespace: object.namespace, id, count: 1 })
  const problem = error ?? value?.values?.error
  const values = value?.values?.value
  if (!values)
    return (
      <p role="status" className="text-xs text-muted">
        {problem?.message ?? 'Reading the revisions…'}
      </p>
    )
  return (
    <Fields step={{ verb: 'patch', fields: values.map(({ name, ...sides }) => ({ path: pointer(name), ...sides })) }} />
  )
}

export function EntryRow({ entry, onRevert }: { entry: Entry; onRevert(revert: Revert): void }): ReactNode {
  const { type, at, by, object, summary, fields, change, state, revert, partial } = entry
  const { icon: Icon, colour, word } = LOOKS[type]
  const { readOnly } = usePortal()
  const [revealed, setRevealed] = useState(false)
  const who = {
    change: by,
    write: by === 'unknown' ? 'the cluster does not say by whom' : `by ${by}`,
    warning: nameOf(object),
  }[type as string]
  return (
    <li className="flex gap-2.5 px-3 py-2">
      <Icon aria-hidden className={clsx('mt-[3px] size-3.5 shrink-0', colour)} />
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex flex-wrap items-start justify-between gap-x-3 gap-y-1">
          <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
            <p className={clsx((type === 'change' || type === 'write') && 'font-medium')}>{summary}</p>
            <p className="text-xs text-muted">
              <Age at={at} ago /> · {word}
              {who && ` · ${who}`}
            </p>
          </div>
          <div className="flex flex-wrap items-center gap-1.5 empty:hidden">
            {state && <StateBadge state={state as ChangeState} />}
            {fields.some(({ variables }) => variables?.length) && (
              <Button small variant="quiet" icon={revealed ? EyeOff : Eye} onClick={() => setRevealed(!revealed)}>
                {revealed ? 'Hide values' : 'Show values'}
              </Button>
            )}
            {change && (
              <Button small onClick={() => setQuery({ change }, { push: true })}>
                Open
              </Button>
            )}
            {revert && !readOnly && (
              <Button small icon={Undo2} onClick={() => onRevert(revert as Revert)}>
                Revert
              </Button>
            )}
          </div>
        </div>
        {type !== 'autoscale' && fields.length > 0 && <Fields step={{ verb: 'patch', fields }} />}
        {partial && <p className="text-xs text-muted">More fields changed than Trimtab keeps.</p>}
        {revealed && <EnvValues entry={entry} />}
      </div>
    </li>
  )
}
