'use client'

import { Trash2 } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { PanelLink, podQuery } from '@/components/diagnosis/panel-link'
import { IfNamespaceExists } from '@/components/shell/namespace-picker'
import { Button } from '@/components/ui/button'
import { HealthMark } from '@/components/ui/health'
import { LiveTable } from '@/components/ui/live-table'
import { EmptyState } from '@/components/ui/states'
import type { Column } from '@/components/ui/table-row'
import { Age } from '@/components/ui/time'
import { useNow } from '@/lib/client/use-now'
import type { Live } from '@/lib/client/use-topic'
import { formatRestarts } from '@/lib/core/features/pods/pod-columns'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { TopicValues } from '@/lib/core/live/topics'
import { PodName } from './pod-name'

function Restarts({ pod }: { pod: PodRow }): ReactNode {
  return formatRestarts(pod, Math.max(useNow(), pod.restartedAt ?? 0))
}

const NAMESPACE: Column<PodRow> = {
  title: 'Namespace',
  sort: 'namespace',
  className: 'text-muted @max-3xl:hidden',
  cell: (pod) => pod.namespace,
}

const KUBECTL_COLUMNS: Column<PodRow>[] = [
  {
    title: 'Name',
    sort: 'name',
    cell: ({ namespace, name }) => (
      <PanelLink
        opens={podQuery({ namespace, name })}
        title={name}
        className="block font-mono text-xs leading-7 -outline-offset-2 hover:underline hover:**:underline"
        aria-label={name}
      >
        <PodName name={name} />
      </PanelLink>
    ),
  },
  { title: 'Ready', sort: 'ready', cell: ({ ready, total }) => `${ready}/${total}` },
  { title: 'Status', sort: 'status', cell: ({ health, status }) => <HealthMark health={health}>{status}</HealthMark> },
  {
    title: 'Restarts',
    sort: 'restarts',
    className: 'text-muted @max-xl:hidden',
    cell: (pod) => (pod.restartedAt ? <Restarts pod={pod} /> : pod.restarts),
  },
  {
    title: 'Age',
    sort: 'age',
    className: 'text-muted @max-xl:hidden',
    cell: ({ createdAt }) => <Age at={createdAt} />,
  },
]

const GRID = 'grid-cols-[minmax(0,1fr)_2.75rem_7.5rem] @xl:grid-cols-[minmax(0,1fr)_3.25rem_10rem_7rem_3.5rem_1.5rem]'
const WITH_NAMESPACE = `${GRID} @3xl:grid-cols-[minmax(0,2fr)_minmax(0,5fr)_3.25rem_10rem_7rem_3.5rem_1.5rem]`

const keyOf = ({ uid }: PodRow): string => uid
const signatureOf = ({ status, ready, restarts }: PodRow): string => `${status} ${ready} ${restarts}`

interface Props {
  live: Live<TopicValues['pods']>
  onFrom(from: number | undefined): void
  /** Absent where nothing may be deleted. */
  onDelete?(pod: PodRow): void
  withNamespace: boolean
  filtered: boolean
  className: string
}

export function PodTable({ live, onFrom, onDelete, withNamespace, filtered, className }: Props): ReactNode {
  const columns = useMemo(() => {
    const remove = (pod: PodRow): ReactNode =>
      onDelete && (
        <Button
          small
          variant="quiet"
          icon={Trash2}
          aria-label={`Delete ${pod.name}`}
          onClick={() => onDelete(pod)}
          className="align-middle -outline-offset-2 not-group-hover:not-focus-visible:opacity-0"
        />
      )
    return [
      ...(withNamespace ? [NAMESPACE] : []),
      ...KUBECTL_COLUMNS,
      { title: 'Actions', header: null, className: '@max-xl:hidden', cell: remove },
    ]
  }, [withNamespace, onDelete])
  const empty = filtered ? (
    <EmptyState title="No pod matches" />
  ) : (
    <IfNamespaceExists>
      <EmptyState title="No pods" />
    </IfNamespaceExists>
  )
  return (
    <LiveTable
      label="Pods"
      {...{ live, onFrom, keyOf, columns, signatureOf, empty, className }}
      grid={withNamespace ? WITH_NAMESPACE : GRID}
    />
  )
}
