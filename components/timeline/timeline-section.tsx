'use client'

import { EyeOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { SearchBox } from '@/components/ui/search-box'
import { Card, Section } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { Moment } from '@/components/ui/time'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { Revert } from '@/lib/core/features/edit/revert'
import type { Gap, Timeline } from '@/lib/core/features/timeline/entry'
import { timelineTopic } from '@/lib/core/live/page-topics'
import { formatDuration } from '@/lib/core/model/duration'
import type { ObjectRef } from '@/lib/core/model/objects'
import { compareText, listed, matchWord } from '@/lib/core/model/words'
import { EntryRow } from './entry-row'
import { RevertDialog } from './revert-dialog'

const FILTERS = [
  { value: 'all', label: 'All' },
  { value: 'changes', label: 'Changes' },
  { value: 'effects', label: 'What followed' },
] as const
const MAX_SHOWN = 800

function GapRow({ gap: { from, to } }: { gap: Gap }): ReactNode {
  return (
    <li className="flex gap-2.5 bg-page px-3 py-1.5 text-xs text-muted">
      <EyeOff aria-hidden className="mt-px size-3.5 shrink-0" />
      <span>
        {from && to ? (
          <>
            Trimtab was not watching for {formatDuration(Math.max(1000, Date.parse(to) - Date.parse(from)))}, from{' '}
            <Moment at={from} />.
          </>
        ) : to ? (
          <>
            Trimtab has no record of watching before <Moment at={to} />.
          </>
        ) : from ? (
          <>
            Trimtab has not been watching since <Moment at={from} />.
          </>
        ) : (
          'Trimtab is not watching this namespace.'
        )}
      </span>
    </li>
  )
}

/** Each gap stands where it ended, so what is known of its time comes beneath it. */
function Rows({
  timeline: { entries, gaps, more },
  onRevert,
}: {
  timeline: Timeline
  onRevert(revert: Revert): void
}): ReactNode {
  const oldest = more ? entries.at(-1)!.at : ''
  const rows = [
    ...entries.map((entry) => ({ at: entry.at, row: <EntryRow key={entry.id} entry={entry} onRevert={onRevert} /> })),
    ...gaps.map((gap) => ({ at: gap.to ?? 'now', row: <GapRow key={gap.from ?? ''} gap={gap} /> })),
  ]
  return (
    <ol aria-label="Timeline" className="divide-y">
      {rows
        .filter(({ at }) => at >= oldest)
        .sort((a, b) => compareText(b.at, a.at))
        .map(({ row }) => row)}
    </ol>
  )
}

/** What changed in one app, or without one in the whole namespace. */
export function TimelineSection({ namespace, app }: { namespace: string; app?: ObjectRef }): ReactNode {
  const query = useQuery()
  const base = timelineTopic(namespace, app)
  const [count, setCount] = useState(base.count)
  const [revert, setRevert] = useState<Revert>()
  const [only, text] = [matchWord(['changes', 'effects'], query.only), query.q || undefined]
  const { value, error } = useTopic({ ...base, only, text, count })
  const empty = value?.entries.length === 0
  const actions = (
    <>
      <SearchBox label="Filter the timeline" />
      <Segmented
        label="Entries to show"
        value={only ?? 'all'}
        options={FILTERS}
        onChange={(chosen) => setQuery({ only: chosen === 'all' ? undefined : chosen })}
      />
    </>
  )
  return (
    <Section
      id="timeline"
      title="What changed"
      hint={empty && (only || text ? 'Nothing matches.' : 'Nothing that Trimtab has seen.')}
      actions={actions}
    >
      {value?.faults.slice(0, 3).map((fault) => (
        <Notice key={fault} tone="warn">
          {fault}
        </Notice>
      ))}
      <Card className="overflow-hidden">
        {error ? (
          <ProblemState error={error} />
        ) : value ? (
          <Rows timeline={value} onRevert={setRevert} />
        ) : (
          <Skeleton className="m-3 h-24" />
        )}
      </Card>
      {value?.more &&
        (count < MAX_SHOWN ? (
          <Button className="self-start" onClick={() => setCount(2 * count)}>
            Show older
          </Button>
        ) : (
          <p className="text-muted">Filter the timeline to find older entries.</p>
        ))}
      {value?.signalsSince && (
        <p className="text-xs text-muted">
          Warnings, restarts and autoscaler moves from before <Moment at={value.signalsSince} /> were dropped for room.
        </p>
      )}
      {value && value.unread.length > 0 && (
        <p className="text-xs text-muted">
          Left out, because you may not list them or Trimtab is not watching them: {listed(value.unread)}.
        </p>
      )}
      {revert && <RevertDialog revert={revert} onClose={() => setRevert(undefined)} />}
    </Section>
  )
}
