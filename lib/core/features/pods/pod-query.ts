import { compareRows } from '@/lib/core/model/row'
import { parseSelector, selects } from '@/lib/core/model/selector'
import { compareText, matchesText } from '@/lib/core/model/words'
import type { PodRow } from './pod-row'

export const POD_SORTS = ['namespace', 'name', 'ready', 'status', 'restarts', 'age', 'node', 'cpu', 'memory'] as const
export type PodSort = (typeof POD_SORTS)[number]

export interface PodFilter {
  text?: string
  selector?: string
  /** As `PodRow.workload`. */
  workloads?: string[]
}

type Comparison = (a: PodRow, b: PodRow) => number

const ORDERS: Record<PodSort, Comparison> = {
  namespace: () => 0,
  name: (a, b) => compareText(a.name, b.name),
  ready: (a, b) => a.ready / (a.total || 1) - b.ready / (b.total || 1),
  status: (a, b) => compareText(a.status, b.status),
  restarts: (a, b) => a.restarts - b.restarts,
  age: (a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0),
  node: (a, b) => compareText(a.node ?? '', b.node ?? ''),
  // A shared row has no usage, which each viewer reads as themselves.
  cpu: () => 0,
  memory: () => 0,
}

/** A total order, so that rows never swap places by chance. */
export function podOrder(sort: PodSort = 'namespace'): Comparison {
  const first = ORDERS[sort]
  return (a, b) => first(a, b) || compareRows(a, b)
}

/** Throws if the selector is malformed. */
export function podMatcher({ text, selector = '', workloads }: PodFilter): (row: PodRow) => boolean {
  const requirements = parseSelector(selector)
  const hasText = matchesText(text)
  return (row) =>
    (!workloads || workloads.includes(row.workload ?? '')) &&
    selects(requirements, row.labels) &&
    hasText(row.name, row.namespace, row.status, row.node, row.ip)
}
