'use client'

import clsx from 'clsx'
import { createContext, type ReactNode, use } from 'react'
import { PanelLink, podQuery } from '@/components/diagnosis/panel-link'
import { HealthMark } from '@/components/ui/health'
import type { Column } from '@/components/ui/table-row'
import { Age } from '@/components/ui/time'
import { useNow } from '@/lib/client/use-now'
import { formatRestarts } from '@/lib/core/features/pods/pod-columns'
import type { NodeRow } from '@/lib/core/features/pods/node-row'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import { describeUse, formatUse, type Measure, type Usage } from '@/lib/core/features/pods/pod-sizes'
import { PodName } from './pod-name'

/** What travels beside the rows, so that a new reading draws only its own cells again. */
export const Readings = createContext<{ byPod?: Record<string, Usage>; nodes?: NodeRow[] }>({})

function Restarts({ pod }: { pod: PodRow }): ReactNode {
  return formatRestarts(pod, Math.max(useNow(), pod.restartedAt ?? 0))
}

function Node({ name }: { name: string }): ReactNode {
  const trouble = use(Readings).nodes?.find((node) => node.name === name)?.trouble
  return (
    <span title={trouble ? `${name} is ${trouble.state}` : name} className={clsx(trouble && 'font-medium text-bad')}>
      {name}
      {trouble && `, ${trouble.state}`}
    </span>
  )
}

/** The bar runs to the limit, or else to twice the request, and has a tick at the request. */
function Meter({ pod, measure }: { pod: PodRow; measure: Measure }): ReactNode {
  const used = use(Readings).byPod?.[pod.uid]?.[measure]
  if (used === undefined) return null
  const [request, limit] = [pod.sizes?.[`${measure}Request`], pod.sizes?.[`${measure}Limit`]]
  const whole = limit ?? 2 * (request ?? 0)
  const share = (amount: number): string => `${Math.min(100, (100 * amount) / whole)}%`
  const colour = limit && used > 0.9 * limit ? 'bg-bad' : request && used > request ? 'bg-warn' : 'bg-accent'
  const words = describeUse(used, pod.sizes, measure)
  return (
    <span role="img" aria-label={words} title={words} className="flex items-center gap-2">
      <span className="w-11 shrink-0 text-right">{formatUse(used, measure)}</span>
      {whole > 0 && (
        <span className="relative h-1 flex-1 rounded-full bg-line">
          <span className={clsx('absolute inset-y-0 rounded-full', colour)} style={{ width: share(used) }} />
          {request && <span className="absolute -inset-y-0.5 -ml-px w-px bg-muted" style={{ left: share(request) }} />}
        </span>
      )}
    </span>
  )
}

export interface PodColumn extends Column<PodRow> {
  /** In rem. Without one, it is as wide as the longest `text`. */
  width?: number
  text?(pod: PodRow): string | undefined
  /** It is shown everywhere, even on a phone. */
  always?: boolean
}

const WIDE = 'text-muted @max-xl:hidden'

export const POD_COLUMNS: PodColumn[] = [
  {
    title: 'Namespace',
    sort: 'namespace',
    className: WIDE,
    text: (pod) => pod.namespace,
    cell: (pod) => pod.namespace,
  },
  {
    title: 'Name',
    sort: 'name',
    always: true,
    text: (pod) => pod.name,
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
  { title: 'Ready', sort: 'ready', always: true, width: 3.25, cell: ({ ready, total }) => `${ready}/${total}` },
  {
    title: 'Status',
    sort: 'status',
    always: true,
    width: 9.5,
    cell: ({ health, status }) => <HealthMark health={health}>{status}</HealthMark>,
  },
  {
    title: 'Restarts',
    sort: 'restarts',
    width: 5.5,
    className: WIDE,
    cell: (pod) => (pod.restartedAt ? <Restarts pod={pod} /> : pod.restarts),
  },
  { title: 'Age', sort: 'age', width: 3.25, className: WIDE, cell: ({ createdAt }) => <Age at={createdAt} /> },
  { title: 'CPU', sort: 'cpu', width: 6, className: WIDE, cell: (pod) => <Meter pod={pod} measure="cpu" /> },
  { title: 'Memory', sort: 'memory', width: 6, className: WIDE, cell: (pod) => <Meter pod={pod} measure="memory" /> },
  {
    title: 'Node',
    sort: 'node',
    className: WIDE,
    text: (pod) => pod.node,
    cell: ({ node }) => node && <Node name={node} />,
  },
  { title: 'IP', className: WIDE, text: (pod) => pod.ip, cell: (pod) => pod.ip },
]

export const USAGE_GAPS = {
  none: 'There is no reading of usage: the cluster has no metrics API, or you may not read it.',
  partial: 'Usage is read for only 40 of these namespaces. Filter the pods for the rest.',
}
