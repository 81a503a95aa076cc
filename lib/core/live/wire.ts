import { kindInPath } from '@/lib/core/features/apps/app-path'
import { isRecord } from '@/lib/core/model/pointer'
import type { Result } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import type { ViewName } from '@/lib/core/registry'
import type { Topic } from './topics'

export interface LiveStatus {
  live: boolean
  /** When it last became live, or stopped being so. */
  since: number
  reason?: string
}

/** A new list as runs `[start, length]` copied from the old one, and the rows between them. */
export type RowPatch = ([number, number] | object)[]

export type Update = Result<unknown> & { topic: number; patch?: RowPatch }

export interface Message {
  now: number
  status: LiveStatus
  updates: Update[]
}

/** The same for equal topics, however their keys were ordered. */
export function topicKey(topic: Topic & { cluster?: string }): string {
  return JSON.stringify(topic, (_, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  )
}

/** The one namespace that a topic is about, if so. */
export function placeOf(topic: Topic): string | undefined {
  return topic.type === 'view' ? topic.target.namespace : 'namespace' in topic ? topic.namespace : undefined
}

/** Rows are compared by identity: a row that has not changed is the same object. */
export function diffRows(before: readonly object[], after: readonly object[]): RowPatch {
  const patch: RowPatch = []
  let places: Map<object, number> | undefined
  let run: [number, number] | undefined
  for (const row of after) {
    if (run && before[run[0] + run[1]] === row) {
      run[1]++
      continue
    }
    places ??= new Map(before.map((old, index) => [old, index]))
    const start = places.get(row)
    run = start === undefined ? undefined : [start, 1]
    patch.push(run ?? row)
  }
  return patch
}

export function patchRows(before: readonly object[], patch: RowPatch): object[] {
  return patch.flatMap((part) => (Array.isArray(part) ? before.slice(part[0], part[0] + part[1]) : part))
}

export function windowRows(value: unknown): object[] | undefined {
  return isRecord(value) && Array.isArray(value.rows) ? value.rows : undefined
}

/** Without the apiVersion, so that a target from the page's URL and one from an object make the same topic. */
export function viewTopic(name: ViewName, { apiVersion, kind, namespace, name: targetName }: Target): Topic {
  return {
    type: 'view',
    name,
    target: { kind: apiVersion ? kindInPath({ apiVersion, kind }) : kind, namespace, name: targetName },
  }
}

/** On a page's streams: whom its tab shows as signed in, percent-encoded. */
export const TAB_USER_HEADER = 'x-trimtab-user'

/** In place of a cluster's name: every cluster. */
export const ALL = '*'

/** Of a row in a list of all clusters. */
export function clusterOf(row: object): string | undefined {
  return (row as { cluster?: string }).cluster
}

/** For a link from such a row: the query that leads to its cluster. */
export function inClusterOf(row: object): { cluster?: string } {
  return 'cluster' in row ? { cluster: clusterOf(row) } : {}
}
