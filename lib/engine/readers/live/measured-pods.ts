import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { Measure } from '@/lib/core/features/pods/pod-sizes'
import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { Caller } from '@/lib/engine/caller'
import { cutWindow, type Feed, type Grant } from './feed'
import { grantPods, grantSelection } from './pod-feeds'
import { PodUsage } from './pod-usage'

// Rows are shared and usage is one viewer's, so usage travels beside the rows.

/** Sorting by usage goes through every pod, so it follows changes only this often. */
const RESORT_MS = 1000

/** Pods with no reading come last, either way. */
function orderByUsage(pods: PodRow[], usage: PodUsage, measure: Measure, descending = false): PodRow[] {
  const keyed = pods.map((pod) => ({ pod, used: usage.of(pod)?.[measure] }))
  const known = keyed
    .filter(({ used }) => used !== undefined)
    .sort((a, b) => (a.used! - b.used!) * (descending ? -1 : 1))
  return [...known, ...keyed.filter(({ used }) => used === undefined)].map(({ pod }) => pod)
}

/** `grantPods`, which can also sort by usage. */
export async function grantPodList(caller: Caller, topic: TopicOf<'pods'>): Promise<Grant<TopicValues['pods']>> {
  const { sort, from, count, descending } = topic
  if (sort !== 'cpu' && sort !== 'memory') return grantPods(caller, topic)
  const shared = await grantSelection(caller, { ...topic, sort: undefined }, (selection) => selection)
  const open = (wake: () => void): Feed<TopicValues['pods']> => {
    let value: TopicValues['pods'] | undefined
    let timer: NodeJS.Timeout | undefined
    const resort = (): void => (clearTimeout(timer), (timer = value = undefined), wake())
    const feed = shared.open(() => (timer ??= setTimeout(resort, value ? RESORT_MS : 0)))
    const usage = new PodUsage(caller, resort)
    return {
      read() {
        const selection = feed.read()
        if (!selection || value) return value
        usage.follow(selection.rows.map(({ namespace }) => namespace))
        if (!usage.measured) return undefined
        const window = cutWindow(orderByUsage(selection.rows, usage, sort, descending), { from, count })
        return (value = { ...selection.window({ ...topic, count: 0 }), ...window })
      },
      status: () => feed.status(),
      close() {
        clearTimeout(timer)
        usage.close()
        feed.close()
      },
    }
  }
  return { key: shared.key, open }
}

export async function grantPodUsage(
  caller: Caller,
  topic: TopicOf<'pod-usage'>,
): Promise<Grant<TopicValues['pod-usage']>> {
  const pods = await grantPodList(caller, { ...topic, type: 'pods' })
  const open = (wake: () => void): Feed<TopicValues['pod-usage']> => {
    let last: { rows: PodRow[]; value: TopicValues['pod-usage'] } | undefined
    const [feed, usage] = [pods.open(wake), new PodUsage(caller, () => ((last = undefined), wake()))]
    return {
      read() {
        const rows = feed.read()?.rows
        // Every viewer reads at every change to a pod, and most changes leave the same pods in the window.
        if (last && rows?.length === last.rows.length && last.rows.every(({ uid }, at) => uid === rows[at]!.uid))
          return last.value
        if (rows) usage.follow(rows.map(({ namespace }) => namespace))
        if (!rows || !usage.measured) return undefined
        const pairs = rows.flatMap((pod) => (usage.of(pod) ? [[pod.uid, usage.of(pod)]] : []))
        last = { rows, value: { byPod: Object.fromEntries(pairs), gap: usage.gap } }
        return last.value
      },
      status: () => feed.status(),
      close() {
        usage.close()
        feed.close()
      },
    }
  }
  return { key: pods.key, open }
}
