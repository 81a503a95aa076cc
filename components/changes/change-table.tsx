'use client'

import { History } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { LiveTable } from '@/components/ui/live-table'
import { Notice } from '@/components/ui/notice'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table-row'
import { Age } from '@/components/ui/time'
import { setQuery, usePanelQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import type { TopicOf } from '@/lib/core/live/topics'
import type { Change } from '@/lib/core/model/change'
import { StateBadge } from './state-badge'

function Summary({ id, summary, message }: Pick<Change, 'id' | 'summary' | 'message'>): ReactNode {
  const placed = usePanelQuery()
  return (
    <button
      type="button"
      onClick={() => setQuery(placed({ change: id }), { push: true })}
      className="block h-9 w-full truncate text-left -outline-offset-2"
    >
      {summary} {message && <span className="text-muted">{message}</span>}
    </button>
  )
}

const COLUMNS: Column<Change>[] = [
  { title: 'State', className: 'flex', cell: ({ state }) => <StateBadge state={state} /> },
  {
    title: 'Change',
    cell: ({ id, summary, message }) => <Summary {...{ id, summary, message }} />,
  },
  { title: 'Namespace', className: 'text-muted @max-3xl:hidden', cell: ({ namespace }) => namespace },
  {
    title: 'By',
    className: 'text-muted @max-3xl:hidden',
    cell: ({ user, requestedBy }) => (requestedBy ? `${user} for ${requestedBy}` : user),
  },
  { title: 'When', className: 'text-muted @max-md:hidden', cell: ({ createdAt }) => <Age at={createdAt} ago /> },
]

const GRID =
  'grid-cols-[6.25rem_minmax(0,1fr)] @md:grid-cols-[6.25rem_minmax(0,1fr)_5.5rem] @3xl:grid-cols-[6.25rem_minmax(0,1fr)_9rem_minmax(0,14rem)_5.5rem]'
const keyOf = ({ id }: Change): string => id

export function ChangeTable({ topic, className }: { topic: TopicOf<'changes'>; className: string }): ReactNode {
  const [from, setFrom] = useState<number>()
  const live = useTopic({ ...topic, from })
  const empty =
    topic.text || topic.state ? (
      <EmptyState title="No change matches" />
    ) : (
      <EmptyState icon={History} title="No changes yet">
        Whatever is changed through Trimtab shows here, with its outcome and its undo.
      </EmptyState>
    )
  return (
    <>
      {!topic.app &&
        live.value?.faults.slice(0, 3).map((fault) => (
          <Notice key={fault} tone="warn">
            {fault}
          </Notice>
        ))}
      <LiveTable
        label="Changes"
        {...{ live, keyOf, empty, className }}
        onFrom={setFrom}
        columns={COLUMNS}
        grid={GRID}
        rowHeight={40}
      />
    </>
  )
}
