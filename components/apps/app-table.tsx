'use client'

import { Boxes } from 'lucide-react'
import { type ComponentProps, type ReactNode, useMemo } from 'react'
import { IfNamespaceExists } from '@/components/shell/namespace-picker'
import { LiveTable } from '@/components/ui/live-table'
import { EmptyState } from '@/components/ui/states'
import type { Live } from '@/lib/client/use-topic'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import type { TopicValues } from '@/lib/core/live/topics'
import { APP_COLUMNS, APP_GRID } from './app-columns'
import { MOST_CHOSEN, type Selection } from './use-selection'
import { clusterOf } from '@/lib/core/live/wire'

const keyOf = ({ uid }: AppRow): string => uid
const signatureOf = ({ health }: AppRow): string => health
const groupOf = (app: AppRow): string => `${clusterOf(app)} ${app.namespace}`

function Tick(props: ComponentProps<'input'>): ReactNode {
  return (
    <label className="relative z-[1] -mx-3 flex h-8 w-10 items-center justify-center select-none">
      <input type="checkbox" className="size-3.5 accent-accent" {...props} />
    </label>
  )
}

interface Props {
  live: Live<TopicValues['apps']>
  onFrom(from: number | undefined): void
  /** Absent where nothing may be changed. */
  selection?: Selection
  filtered: boolean
  className: string
}

export function AppTable({ live, onFrom, selection, filtered, className }: Props): ReactNode {
  const { uids, toggle, all, toggleAll } = selection ?? {}
  const columns = useMemo(() => {
    const cell = (app: AppRow): ReactNode =>
      uids && (
        <Tick
          aria-label={`Select ${app.name} in ${app.namespace}`}
          checked={uids.has(app.uid)}
          disabled={!uids.has(app.uid) && uids.size >= MOST_CHOSEN}
          onChange={({ nativeEvent }) => toggle?.(app, (nativeEvent as MouseEvent).shiftKey)}
        />
      )
    const header = uids && (
      <Tick
        aria-label="Select all that match"
        title={
          all === 'too-many'
            ? `Filter the list down to ${MOST_CHOSEN} apps to select them all.`
            : 'Shift-click a box for a range.'
        }
        checked={all === 'chosen'}
        disabled={all === 'too-many' || all === 'none'}
        onChange={toggleAll}
      />
    )
    return [{ title: 'Select', header: header ?? null, className: 'overflow-visible!', cell }, ...APP_COLUMNS]
  }, [uids, toggle, all, toggleAll])
  const empty = filtered ? (
    <EmptyState title="No app matches" />
  ) : (
    <IfNamespaceExists>
      <EmptyState icon={Boxes} title="No apps here yet">
        Deployments, StatefulSets, CronJobs and operators’ apps appear here as they are made.
      </EmptyState>
    </IfNamespaceExists>
  )
  return (
    <LiveTable
      label="Apps"
      {...{ live, onFrom, keyOf, signatureOf, groupOf, empty, className }}
      columns={columns}
      grid={APP_GRID}
      rowHeight={46}
    />
  )
}
