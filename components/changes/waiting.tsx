'use client'

import { Clock } from 'lucide-react'
import { type FormEvent, type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Input } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { Card } from '@/components/ui/section'
import { Moment, toLocalInput } from '@/components/ui/time'
import { usePortal } from '@/lib/client/portal'
import { useApi } from '@/lib/client/use-api'
import { setQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { appChangesTopic } from '@/lib/core/live/page-topics'
import type { Change } from '@/lib/core/model/change'
import type { ObjectRef } from '@/lib/core/model/objects'

/** Any time that has passed means now, whatever the browser's clock says. */
const NOW = new Date(0).toISOString()

/** When a change or its revert is due, with the ways to move or drop it. Nothing, if neither waits. */
export function Waiting({ change: { id, state, at, revertAt, holds } }: { change: Change }): ReactNode {
  const { readOnly } = usePortal()
  const { call, busy, error } = useApi()
  const [moving, setMoving] = useState<'at' | 'revertAt'>()
  const start = state === 'scheduled' ? at : undefined
  if (!start && !revertAt) return null
  const move = (times: object): Promise<unknown> => call('POST', `/changes/${id}/reschedule`, times)
  async function submit(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault()
    const typed = String(new FormData(event.currentTarget).get('time'))
    if (await move({ [moving!]: new Date(typed).toISOString() })) setMoving(undefined)
  }
  const button = (label: string, onClick: () => unknown): ReactNode => (
    <Button small disabled={busy} onClick={onClick}>
      {label}
    </Button>
  )
  return (
    <div role="group" aria-label="Waiting" className="flex w-full flex-wrap items-center gap-x-3 gap-y-1.5">
      <p className="flex items-start gap-1.5 text-muted">
        <Clock aria-hidden className="mt-[3px] size-3.5 shrink-0" />
        <span>
          {start && (
            <>
              Due <Moment at={start} />.{' '}
            </>
          )}
          {revertAt && (
            <>
              Undone <Moment at={revertAt} />.
            </>
          )}
        </span>
      </p>
      {readOnly ? null : moving ? (
        <form onSubmit={submit} className="ml-auto flex flex-wrap gap-1.5">
          <Input
            type="datetime-local"
            name="time"
            aria-label={moving === 'at' ? 'New start' : 'New end'}
            required
            autoFocus
            defaultValue={toLocalInput(Date.parse((moving === 'at' ? start : revertAt) ?? NOW))}
            className="h-6! text-xs"
          />
          <Button small type="submit" variant="primary" disabled={busy}>
            Save
          </Button>
          {button('Back', () => setMoving(undefined))}
        </form>
      ) : (
        <div className="ml-auto flex flex-wrap gap-1.5">
          {button(start ? 'Run now' : 'End now', () => move(start ? { at: NOW } : { revertAt: NOW }))}
          {start && button('Move', () => setMoving('at'))}
          {revertAt && button('Extend', () => setMoving('revertAt'))}
          {/* Cancelling would close the pull request, or release the hold, and not drop the revert. */}
          {state !== 'awaiting-merge' &&
            !holds &&
            button(start ? 'Cancel it' : 'Keep it', () => call('POST', `/changes/${id}/cancel`))}
        </div>
      )}
      {error && (
        <Notice tone="bad" className="w-full">
          {error.message}
        </Notice>
      )}
    </div>
  )
}

/** What is still to happen to an app. */
export function WaitingChanges({ app }: { app: ObjectRef }): ReactNode {
  const { rows = [] } = useTopic({ ...appChangesTopic(app), timed: true }).value ?? {}
  if (rows.length === 0) return null
  return (
    <Card>
      <ul aria-label="Changes that wait" className="divide-y">
        {rows.map((change) => (
          <li key={change.id} className="flex flex-col gap-1 px-4 py-2">
            <button
              type="button"
              onClick={() => setQuery({ change: change.id }, { push: true })}
              className="min-h-6 w-fit text-left font-medium wrap-anywhere hover:underline"
            >
              {change.summary}
            </button>
            <Waiting change={change} />
          </li>
        ))}
      </ul>
    </Card>
  )
}
