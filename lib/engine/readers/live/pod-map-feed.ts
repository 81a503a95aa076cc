import { dequal } from 'dequal'
import type { Health } from '@/lib/core/features/pods/pod-health'
import { countShades, groupOf, type MapGroup, shadeOf } from '@/lib/core/features/pods/pod-map'
import { podMatcher } from '@/lib/core/features/pods/pod-query'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import { compareRows } from '@/lib/core/model/row'
import { compareText } from '@/lib/core/model/words'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { cutWindow, type Grant, sharedGrant } from './feed'
import { podScope, PodState } from './pod-feeds'
import { PodUsage } from './pod-usage'
import type { Scope } from './scope'

type MapQuery = Omit<TopicOf<'pod-map'>, 'type'>

/** How many pods of each shade each group has. A pod's change moves two counts, whatever the cluster's size. */
class PodMap extends PodState {
  readonly lingerMs = 5000
  private readonly usage?: PodUsage
  private readonly namespaces = new Set<string>()
  private groups = new Map<string, number[]>()
  private counts!: Record<Health, number>
  private value?: TopicValues['pod-map']
  /** So that a group which has not changed stays the same object, and is not sent again. */
  private sent = new Map<string, MapGroup>()

  constructor(
    caller: Caller,
    scope: Scope,
    private readonly query: MapQuery,
    private readonly matches: (pod: PodRow) => boolean,
  ) {
    super(watcherFor(caller), scope)
    this.usage = query.colour === 'health' ? undefined : new PodUsage(caller, () => this.recount())
    this.recount()
  }

  isReady(): boolean {
    this.source.throwIfFailed()
    return this.source.loading()?.loaded !== 0 && (this.usage?.measured ?? true)
  }

  read(): TopicValues['pod-map'] {
    if (this.value) return this.value
    const rows = [...this.groups.keys()].sort(compareText).map((key) => {
      const [counts, old] = [this.groups.get(key)!, this.sent.get(key)]
      return old && dequal(old.counts, counts) ? old : { key, counts: [...counts] }
    })
    this.sent = new Map(rows.map((group) => [group.key, group]))
    return (this.value = { rows, counts: { ...this.counts }, loading: this.source.loading(), gap: this.usage?.gap })
  }

  listTiles(group: string): TopicValues['map-tiles']['rows'] {
    const { by, colour } = this.query
    return this.pods
      .rows((pod) => groupOf(pod, by) === group && this.matches(pod) && this.isWanted(pod))
      .map((pod) => ({ ...pod, usage: this.usage?.of(pod) }))
      .sort((a, b) => shadeOf(a, colour, a.usage) - shadeOf(b, colour, b.usage) || compareRows(a, b))
  }

  override close(): void {
    super.close()
    this.usage?.close()
  }

  protected change(before: PodRow | undefined, after: PodRow | undefined): void {
    if (before) this.count(before, -1)
    if (after) this.count(after, 1)
    this.publishSoon()
  }

  protected publish(): void {
    this.value = undefined
    this.usage?.follow(this.namespaces)
    this.wake()
  }

  private isWanted({ health }: PodRow): boolean {
    return (this.query.health ?? health) === health
  }

  private recount(): void {
    this.groups = new Map()
    this.namespaces.clear()
    this.counts = { failing: 0, progressing: 0, ok: 0, done: 0 }
    for (const pod of this.pods.rows()) this.count(pod, 1)
    this.publish()
  }

  private count(pod: PodRow, step: 1 | -1): void {
    if (!this.matches(pod)) return
    this.counts[pod.health] += step
    if (!this.isWanted(pod)) return
    const { by, colour } = this.query
    const key = groupOf(pod, by)
    const counts = this.groups.get(key) ?? Array<number>(countShades(colour)).fill(0)
    counts[shadeOf(pod, colour, this.usage?.of(pod))]! += step
    if (counts.some(Boolean)) this.groups.set(key, counts)
    else this.groups.delete(key)
    this.namespaces.add(pod.namespace)
  }
}

async function grantMap<Value>(caller: Caller, topic: MapQuery, read: (map: PodMap) => Value): Promise<Grant<Value>> {
  const { namespace, text, selector, workloads, health, by, colour } = topic
  const scope = await podScope(caller, namespace)
  const query = { text: text || undefined, selector: selector || undefined, workloads, health, by, colour }
  const reader = colour === 'health' ? watcherFor(caller) : caller
  return sharedGrant(
    JSON.stringify(['pod-map', reader.key, scope, query]),
    () => new PodMap(caller, scope, query, podMatcher(query)),
    (map) => (map.isReady() ? read(map) : undefined),
  )
}

export function grantPodMap(caller: Caller, topic: TopicOf<'pod-map'>): Promise<Grant<TopicValues['pod-map']>> {
  return grantMap(caller, topic, (map) => map.read())
}

/** It goes through every pod, so a page reads it once and does not subscribe. */
export function grantMapTiles(caller: Caller, topic: TopicOf<'map-tiles'>): Promise<Grant<TopicValues['map-tiles']>> {
  let first: TopicValues['map-tiles'] | undefined
  return grantMap(caller, topic, (map) => (first ??= cutWindow(map.listTiles(topic.group), topic)))
}
