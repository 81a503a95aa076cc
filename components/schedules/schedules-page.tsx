'use client'

import { CircleAlert, Moon, Plus, Sun } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Disclosure } from '@/components/ui/disclosure'
import { Notice } from '@/components/ui/notice'
import { SearchBox } from '@/components/ui/search-box'
import { Card, PageTitle } from '@/components/ui/section'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { Moment } from '@/components/ui/time'
import { usePortal } from '@/lib/client/portal'
import { useApi } from '@/lib/client/use-api'
import { useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { Schedule } from '@/lib/core/features/schedules/schedule'
import { schedulesTopic } from '@/lib/core/live/page-topics'
import { counted, listed } from '@/lib/core/model/words'
import { AppOutcomes, Outlook } from './outlook'
import { WakeButtons } from './wake'

const ScheduleEditor = dynamic(() => import('./schedule-editor').then((module) => module.ScheduleEditor))

const STATES = {
  awake: { children: 'Awake', icon: Sun },
  asleep: { children: 'Asleep', icon: Moon },
  blocked: { children: 'Blocked', icon: CircleAlert, tone: 'bad' },
} as const

function ScheduleRow({ schedule, onEdit }: { schedule: Schedule; onEdit(): void }): ReactNode {
  const { id, name, namespace, targets, replicas, user, state, message, awakeUntil, deleting, apps } = schedule
  const { readOnly } = usePortal()
  const { call, busy, error } = useApi()
  const [asking, setAsking] = useState(false)
  const left = apps.filter((one) => one.state === 'left').length
  return (
    <li aria-label={name} className="flex flex-col gap-1.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-1.5 gap-y-2">
        <p className="flex min-w-48 flex-1 items-start gap-2 font-medium wrap-anywhere">
          <Badge {...STATES[state]} className="shrink-0" /> {name}
        </p>
        {state !== 'awake' && !deleting && <WakeButtons schedules={[schedule]} />}
        {readOnly ? null : asking ? (
          <>
            <Button small variant="danger" autoFocus disabled={busy} onClick={() => call('DELETE', `/schedules/${id}`)}>
              {state === 'awake' ? 'Delete it' : 'Wake its apps and delete it'}
            </Button>
            <Button small variant="quiet" onClick={() => setAsking(false)}>
              Keep it
            </Button>
          </>
        ) : (
          <>
            <Button small onClick={onEdit}>
              Edit
            </Button>
            <Button small variant="quiet" onClick={() => setAsking(true)}>
              Delete
            </Button>
          </>
        )}
      </div>
      <p className="text-muted wrap-anywhere">
        {targets ? listed(targets.map((target) => target.name)) : 'Every app'} in {namespace},{' '}
        {replicas ? `down to ${counted(replicas, 'pod')}` : 'stopped'}, in the name of {user}.
        {deleting && ' It goes once its apps are awake.'}
        {awakeUntil && (
          <>
            {' '}
            Woken until <Moment at={awakeUntil} timeZone={schedule.timeZone} />.
          </>
        )}
      </p>
      <Outlook schedule={schedule} count={3} />
      {(error ?? message) && <Notice tone="bad">{error?.message ?? message}</Notice>}
      {apps.length > 0 && (
        <Disclosure summary={`${counted(apps.length, 'app')}${left > 0 ? `, ${left} left alone` : ''}`}>
          <AppOutcomes apps={apps} />
        </Disclosure>
      )}
    </li>
  )
}

export function SchedulesPage(): ReactNode {
  const { readOnly, namespace } = usePortal()
  const topic = schedulesTopic(useQuery())
  const { value, error } = useTopic(topic)
  const names = useTopic({ type: 'namespaces' }).value?.names
  const [editing, setEditing] = useState<Schedule | 'new'>()
  const { rows = [], total = 0, faults = [] } = value ?? {}
  const add = !readOnly && (
    <Button variant="primary" icon={Plus} disabled={!names} onClick={() => setEditing('new')}>
      New schedule
    </Button>
  )
  return (
    <div className="flex flex-col gap-3 pb-10">
      <PageTitle actions={add}>Schedules</PageTitle>
      {(total > 5 || topic.text) && (
        <SearchBox label="Filter schedules" placeholder="Filter by name or person" className="sm:max-w-72" />
      )}
      {faults.slice(0, 3).map((fault) => (
        <Notice key={fault} tone="warn">
          {fault}
        </Notice>
      ))}
      {rows[0]?.warnings.map(({ code, message }) => (
        <Notice key={code}>{message}</Notice>
      ))}
      {error ? <ProblemState error={error} /> : !value && <Skeleton className="h-40" />}
      {value && (
        <Card>
          {total === 0 ? (
            <EmptyState icon={Moon} title={topic.text ? 'No schedule matches' : 'No schedules'}>
              A schedule puts apps to sleep outside their hours, and wakes them with the counts that they had.
            </EmptyState>
          ) : (
            <ul className="divide-y">
              {rows.map((schedule) => (
                <ScheduleRow key={schedule.id} schedule={schedule} onEdit={() => setEditing(schedule)} />
              ))}
            </ul>
          )}
        </Card>
      )}
      {total > rows.length && (
        <p className="text-muted">
          These are {rows.length} of {total}. Filter to find the others.
        </p>
      )}
      {editing && (
        <ScheduleEditor
          schedule={editing === 'new' ? undefined : editing}
          namespaces={[...new Set([...(namespace ? [namespace] : []), ...(names ?? [])])]}
          onClose={() => setEditing(undefined)}
        />
      )}
    </div>
  )
}
