'use client'

import { Moon, Sun } from 'lucide-react'
import Link from 'next/link'
import type { ReactNode } from 'react'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { Card } from '@/components/ui/section'
import { Moment } from '@/components/ui/time'
import { usePortal } from '@/lib/client/portal'
import { useApi } from '@/lib/client/use-api'
import { useHref } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { Schedule } from '@/lib/core/features/schedules/schedule'
import { schedulesTopic } from '@/lib/core/live/page-topics'
import type { ObjectRef } from '@/lib/core/model/objects'

const WHILES = { '2h': 'Wake for 2 hours', '8h': '8 hours' }

export function WakeButtons({ schedules }: { schedules: Schedule[] }): ReactNode {
  const { call, busy, error } = useApi()
  if (usePortal().readOnly) return null
  async function wake(length: string): Promise<void> {
    for (const { id } of schedules) if (!(await call('POST', `/schedules/${id}/wake`, { for: length }))) return
  }
  return (
    <>
      {Object.entries(WHILES).map(([length, label], index) => (
        <Button key={length} small icon={index ? undefined : Sun} disabled={busy} onClick={() => wake(length)}>
          {label}
        </Button>
      ))}
      {error && (
        <Notice tone="bad" className="w-full">
          {error.message}
        </Notice>
      )}
    </>
  )
}

/** On an app that a schedule holds down: which one, until when, and the way to wake it. */
export function AsleepNotice({ app }: { app: ObjectRef }): ReactNode {
  const href = useHref()
  const { rows = [] } = useTopic(schedulesTopic({ namespace: app.namespace })).value ?? {}
  const isThis = ({ kind, name }: ObjectRef): boolean => kind === app.kind && name === app.name
  const outcomeIn = ({ apps }: Schedule): Schedule['apps'][number] | undefined =>
    apps.find((one) => one.state !== 'left' && isThis(one.app))
  const holder = rows.find(outcomeIn)
  if (!holder) return null
  // Waking one would leave the app to another that overlaps it.
  const sleeping = rows.filter(
    (one) => one === holder || (one.state !== 'awake' && (one.targets?.some(isThis) ?? true)),
  )
  const { state, message } = outcomeIn(holder)!
  const wakes = sleeping
    .flatMap(({ next: [first] }) => (first?.action === 'wake' ? first.at : []))
    .sort()
    .at(-1)
  return (
    <Card role="group" aria-label="Schedule" className="flex flex-wrap items-center gap-x-1.5 gap-y-2 px-4 py-2">
      <Moon aria-hidden className="size-3.5 shrink-0 text-muted" />
      <p className="min-w-48 flex-1 wrap-anywhere">
        <Link
          href={href('/schedules', { namespace: app.namespace })}
          prefetch={false}
          className="font-medium underline"
        >
          {holder.name}
        </Link>{' '}
        {state === 'blocked' ? `is blocked. ${message}` : 'put this app to sleep.'}
        {state === 'sleeps' && wakes && (
          <>
            {' '}
            It wakes <Moment at={wakes} />.
          </>
        )}
      </p>
      <WakeButtons schedules={sleeping} />
    </Card>
  )
}
