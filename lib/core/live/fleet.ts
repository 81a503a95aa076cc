import { orderApps } from '@/lib/core/features/apps/app-order'
import { podOrder } from '@/lib/core/features/pods/pod-query'
import { compareText } from '@/lib/core/model/words'
import type { Loading, TopicOf, TopicValues, Window } from './topics'

// How one topic's values from several clusters become one. Each cluster gives its rows from the first on.

/** Past this row, the pods of all clusters show no usage: each cluster would have to measure all its rows before it. */
const MOST_MEASURED = 1000

export type FleetTopic = TopicOf<'pods' | 'pod-usage' | 'apps' | 'changes' | 'requests' | 'search' | 'namespaces'>

export function memberTopic(topic: FleetTopic): FleetTopic {
  if (!('count' in topic)) return topic
  const count = (topic.from ?? 0) + topic.count
  return { ...topic, from: undefined, count: topic.type === 'pod-usage' && count > MOST_MEASURED ? 0 : count }
}

/** The first `count` rows of lists that are each in order. A tie goes to the earlier list. */
export function mergeSorted<Row>(
  lists: Row[][],
  order: (a: Row, b: Row) => number,
  count: number,
): [row: Row, list: number][] {
  const places = lists.map(() => 0)
  const merged: [Row, number][] = []
  while (merged.length < count) {
    let best = -1
    for (const [index, list] of lists.entries()) {
      const row = list[places[index]!]
      if (row !== undefined && (best < 0 || order(row, lists[best]![places[best]!]!) < 0)) best = index
    }
    if (best < 0) break
    merged.push([lists[best]![places[best]!++]!, best])
  }
  return merged
}

function sum<T>(all: T[], count: (one: T) => number | undefined): number {
  return all.reduce((total, one) => total + (count(one) ?? 0), 0)
}

function sumCounts<Key extends string>(
  all: { counts: Record<Key, number>; loading?: Loading }[],
): { counts: Record<Key, number>; loading?: Loading } {
  const keys = Object.keys(all[0]!.counts) as Key[]
  const loading = all.flatMap((one) => one.loading ?? [])
  return {
    counts: Object.fromEntries(keys.map((key) => [key, sum(all, ({ counts }) => counts[key])])) as Record<Key, number>,
    loading: loading.length > 0 ? { loaded: sum(loading, ({ loaded }) => loaded) } : undefined,
  }
}

const union = (lists: string[][]): string[] => [...new Set(lists.flat())].sort(compareText)

/** `values` has one at least. `tag` gives a row with the name of the cluster at that place in `values`. */
export function mergeValues(
  topic: FleetTopic,
  values: unknown[],
  tag: <Row extends object>(row: Row, member: number) => Row,
): object {
  const { from: wanted = 0, count = 0 } = 'count' in topic ? topic : {}
  function cut<Row extends object>(all: Window<Row>[], order: (a: Row, b: Row) => number): Window<Row> {
    const total = sum(all, (one) => one.total)
    const from = wanted < total ? wanted : Math.max(0, total - count)
    const merged = mergeSorted(
      all.map(({ rows }) => rows),
      order,
      from + count,
    )
    return { rows: merged.slice(from).map(([row, member]) => tag(row, member)), from, total }
  }
  switch (topic.type) {
    case 'pods': {
      const all = values as TopicValues['pods'][]
      const ascending = topic.sort && !['cpu', 'memory'].includes(topic.sort) ? podOrder(topic.sort) : () => 0
      return { ...cut(all, topic.descending ? (a, b) => ascending(b, a) : ascending), ...sumCounts(all) }
    }
    case 'pod-usage':
      return { byPod: Object.assign({}, ...(values as TopicValues['pod-usage'][]).map(({ byPod }) => byPod)) }
    case 'apps': {
      const all = values as TopicValues['apps'][]
      const ranks = new Map(
        orderApps(
          all.flatMap(({ rows }) => rows),
          topic,
        ).map((app, rank) => [app, rank]),
      )
      const lacking = (key: 'hiddenKinds' | 'unread' | 'unlinked'): string[] => union(all.map((one) => one[key]))
      const partlyMeasured = all.some((one) => one.partlyMeasured)
      return {
        ...cut(all, (a, b) => ranks.get(a)! - ranks.get(b)!),
        ...sumCounts(all),
        partlyMeasured,
        hiddenKinds: lacking('hiddenKinds'),
        unread: lacking('unread'),
        unlinked: lacking('unlinked'),
      }
    }
    case 'changes': {
      const all = values as TopicValues['changes'][]
      return {
        ...cut(all, (a, b) => compareText(b.createdAt, a.createdAt)),
        faults: union(all.map(({ faults }) => faults)),
      }
    }
    case 'requests': {
      const all = values as TopicValues['requests'][]
      const window = cut(
        all,
        (a, b) =>
          Number(b.state === 'pending') - Number(a.state === 'pending') || compareText(b.createdAt, a.createdAt),
      )
      return { ...window, waiting: sum(all, ({ waiting }) => waiting), faults: union(all.map(({ faults }) => faults)) }
    }
    case 'search':
      return {
        found: (values as TopicValues['search'][]).flatMap(({ found }, member) => found.map((one) => tag(one, member))),
      }
    case 'namespaces': {
      const all = values as TopicValues['namespaces'][]
      return { names: union(all.map(({ names }) => names)), all: all.every((one) => one.all) }
    }
  }
}

export const FLEET_TOPICS: string[] = [
  'pods',
  'pod-usage',
  'apps',
  'changes',
  'requests',
  'search',
  'namespaces',
] satisfies FleetTopic['type'][]
