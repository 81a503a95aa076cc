'use client'

import { type ReactNode, useState } from 'react'
import { Card, Section } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { useView } from '@/lib/client/use-topic'
import type { ObjectRef } from '@/lib/core/model/objects'
import { counted, listed } from '@/lib/core/model/words'
import { EventList } from './event-list'

const FILTERS = [{ value: 'All' }, { value: 'Warnings' }] as const

export function EventsSection({ app }: { app: ObjectRef }): ReactNode {
  const { value, error } = useView('events', app)
  const [filter, setFilter] = useState<'All' | 'Warnings'>('All')
  const events = value?.events.filter(({ warning }) => warning || filter === 'All')
  const empty = events?.length === 0 && value?.unread.length === 0
  const actions = (
    <Segmented small label="Events to show" value={filter} options={FILTERS} onChange={(chosen) => setFilter(chosen)} />
  )
  return (
    <Section
      id="events"
      title="Events"
      actions={actions}
      hint={empty && `No recent ${filter === 'All' ? 'events' : 'warnings'}. A cluster usually keeps them for an hour.`}
    >
      <Card role="group" aria-label="Event list" tabIndex={0} hidden={empty} className="max-h-[70vh] overflow-y-auto">
        {error ? (
          <ProblemState error={error} />
        ) : !events ? (
          <Skeleton className="m-3 h-24" />
        ) : (
          <EventList events={events} namespace={app.namespace} />
        )}
        {value && value.omitted > 0 && (
          <p className="border-t px-3 py-1.5 text-muted">{counted(value.omitted, 'older event')} left out.</p>
        )}
        {value && value.unread.length > 0 && (
          <p className="border-t px-3 py-1.5 text-muted">
            Some events may be missing: {listed(value.unread)} cannot be listed.
          </p>
        )}
      </Card>
    </Section>
  )
}
