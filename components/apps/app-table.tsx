'use client'

import clsx from 'clsx'
import { Boxes } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useMemo } from 'react'
import { IfNamespaceExists } from '@/components/shell/namespace-picker'
import { HealthMark } from '@/components/ui/health'
import { LiveTable } from '@/components/ui/live-table'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table-row'
import { Age } from '@/components/ui/time'
import { useHref } from '@/lib/client/use-query'
import type { Live } from '@/lib/client/use-topic'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import type { TopicValues } from '@/lib/core/live/topics'

function AppLink({ app }: { app: AppRow }): ReactNode {
  return (
    // The link's ::after makes the whole row a target.
    <Link
      href={useHref()(appPath(app))}
      prefetch={false}
      className="block truncate py-2 font-medium -outline-offset-2 after:absolute after:inset-y-0 after:right-0 after:left-10"
    >
      {app.name}
    </Link>
  )
}

function Counts({ app: { name: appName, components } }: { app: AppRow }): ReactNode {
  return components.map(({ name, ready, desired }) => (
    <span key={name} className={clsx('mr-3', ready < desired && 'text-warn')}>
      {name !== appName && <span className="text-muted">{name} </span>}
      {`${ready}/${desired} `}
    </span>
  ))
}

const COLUMNS: Column<AppRow>[] = [
  { title: 'App', cell: (app) => <AppLink app={app} /> },
  { title: 'Namespace', className: 'text-muted', cell: ({ namespace }) => namespace },
  { title: 'Kind', className: 'text-muted @max-2xl:hidden', cell: ({ kind }) => kind },
  { title: 'Health', cell: ({ health }) => <HealthMark health={health} /> },
  { title: 'Ready', className: '@max-2xl:hidden', cell: (app) => <Counts app={app} /> },
  {
    title: 'Details',
    className: '@max-5xl:hidden',
    cell: ({ health, note }) => (
      <span title={note} className={health === 'failing' ? 'text-bad' : 'font-mono text-xs text-muted'}>
        {note}
      </span>
    ),
  },
  { title: 'Age', className: 'text-muted @max-5xl:hidden', cell: ({ createdAt }) => <Age at={createdAt} /> },
]

const GRID = clsx(
  'grid-cols-[1rem_minmax(0,3fr)_minmax(0,2fr)_6rem]',
  '@2xl:grid-cols-[1rem_minmax(0,4fr)_minmax(0,2fr)_6rem_6.5rem_minmax(0,4fr)]',
  '@5xl:grid-cols-[1rem_minmax(0,3fr)_minmax(0,2fr)_7rem_7.5rem_minmax(0,4fr)_minmax(0,6fr)_3.5rem]',
)

const MOST_CHOSEN = 50

const keyOf = ({ uid }: AppRow): string => uid
const signatureOf = ({ health }: AppRow): string => health

interface Props {
  live: Live<TopicValues['apps']>
  onFrom(from: number | undefined): void
  chosen?: AppRow[]
  /** Absent where nothing may be changed. */
  onChoose?(apps: AppRow[]): void
  filtered: boolean
  className: string
}

export function AppTable({ live, onFrom, chosen, onChoose, filtered, className }: Props): ReactNode {
  const columns = useMemo(() => {
    const cell = (app: AppRow): ReactNode => {
      const others = chosen?.filter(({ uid }) => uid !== app.uid) ?? []
      return (
        onChoose && (
          <label className="relative z-[1] -mx-3 flex h-9 w-10 items-center justify-center">
            <input
              type="checkbox"
              aria-label={`Select ${app.name} in ${app.namespace}`}
              checked={others.length !== chosen?.length}
              disabled={others.length >= MOST_CHOSEN}
              onChange={({ target }) => onChoose(target.checked ? [...others, app] : others)}
              className="size-3.5 accent-accent"
            />
          </label>
        )
      )
    }
    return [{ title: 'Select', header: null, className: 'overflow-visible!', cell }, ...COLUMNS]
  }, [chosen, onChoose])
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
      {...{ live, onFrom, keyOf, signatureOf, empty, className }}
      columns={columns}
      grid={GRID}
      rowHeight={40}
    />
  )
}
