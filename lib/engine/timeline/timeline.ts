import { type AppScope, assembleEntries, readAppScope, readEnvValues } from '@/lib/core/features/timeline/assemble'
import type { Entry, Sighting } from '@/lib/core/features/timeline/entry'
import { findGaps, TRACKS } from '@/lib/core/features/timeline/segments'
import { changeMatcher } from '@/lib/core/live/change-filter'
import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { Facts } from '@/lib/core/model/facts'
import { DEPLOYMENT, EVENT, isKind, type Kind, POD } from '@/lib/core/model/kinds'
import { attempt } from '@/lib/core/model/problem'
import { matchesText } from '@/lib/core/model/words'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { listChanges } from '@/lib/engine/changes/history'
import type { EngineContext } from '@/lib/engine/context'
import { can } from '@/lib/engine/readers/kube/access'
import { discover, findResource } from '@/lib/engine/readers/kube/discovery'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import type { Grant } from '@/lib/engine/readers/live/feed'
import { loadedGrant } from '@/lib/engine/readers/live/loaded-feed'
import { mayNotList } from '@/lib/engine/readers/live/scope'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { log } from '@/lib/engine/runtime/log'
import { onShutdown } from '@/lib/engine/runtime/shutdown'
import type { Store } from '@/lib/engine/store/record'
import { Archive } from './archive'
import { RECORDED_KINDS, Recorder } from './recorder'

export type TimelineQuery = Omit<TopicOf<'timeline'>, 'type'>
type Value = TopicValues['timeline']

/** For someone who may not watch the whole cluster: how many of the namespaces that they open are recorded. */
const MAX_NAMESPACES = 10
/** Locally, a cluster that cannot be reached is let go once nobody has asked for it for this long. */
const GIVE_UP_MS = 2 * 60_000
const FIRST_WAIT_MS = 3000

/** A live timeline is put together each second, from memory. What it needs of the cluster stands for longer. */
const recent = expiringCache<unknown>('timeline', 10_000, 2000)

function isChange({ type }: Entry): boolean {
  return type === 'change' || type === 'write'
}

/** Runs a recorder for each cluster in use, and reads the timeline as a caller may see it. */
export class Timelines {
  private readonly archive: Archive
  private readonly running = new Map<string, { recorder: Recorder; cluster: string; askedAt: number }>()
  private readonly sweeper = setInterval(() => this.sweep(), GIVE_UP_MS).unref()
  private readonly forgetShutdown = onShutdown(() => this.close())
  private closed = false

  constructor(
    private readonly context: EngineContext,
    store: Store,
    /** Those who record from the start. Undefined: nothing is recorded. */
    private readonly standing?: Caller[],
  ) {
    this.archive = new Archive(store)
    for (const watcher of standing ?? []) this.start(watcher, undefined, Infinity)
  }

  /** Starts to record where the caller is at work, unless that is done already. */
  async serve(caller: Caller, wanted = caller.defaultNamespace): Promise<Recorder | undefined> {
    const watcher = watcherFor(caller)
    if (!this.standing) return undefined
    try {
      if (this.running.has(watcher.key) || (await can(watcher, { verb: 'watch', kind: DEPLOYMENT })))
        return this.start(watcher)
      const allowed = wanted && (await can(watcher, { verb: 'watch', kind: DEPLOYMENT, namespace: wanted }))
      return allowed ? this.start(watcher, wanted) : undefined
    } catch (error) {
      log.debug({ err: error, cluster: caller.cluster }, 'The timeline cannot start yet')
      return undefined
    }
  }

  async grant(caller: Caller, topic: TopicOf<'timeline'>): Promise<Grant<Value>> {
    const recorder = await this.serve(caller, topic.namespace)
    const hear = (listener: () => void): (() => void) => {
      recorder?.listeners.add(listener)
      return () => recorder?.listeners.delete(listener)
    }
    const load = (): Promise<Value> => this.load(caller, topic, true)
    return loadedGrant(caller, topic, load, this.context.changes.subscribe, hear)
  }

  async read(caller: Caller, query: TimelineQuery): Promise<Value> {
    const recorder = await this.serve(caller, query.namespace)
    // A script that has read the timeline once may count on its next write being seen.
    if (recorder?.downSince && Date.now() - recorder.downSince < FIRST_WAIT_MS) {
      await new Promise<void>((resolve) => {
        const done = (): void => (clearTimeout(timer), recorder.listeners.delete(look), resolve())
        const look = (): void => void (recorder.downSince || done())
        const timer = setTimeout(done, FIRST_WAIT_MS)
        recorder.listeners.add(look)
      })
    }
    return this.load(caller, query, false)
  }

  async close(): Promise<void> {
    this.closed = true
    clearInterval(this.sweeper)
    this.forgetShutdown()
    await Promise.all([...this.running.keys()].map((key) => this.stop(key)))
    this.archive.records.close()
  }

  private start(watcher: Caller, namespace?: string, askedAt = Date.now()): Recorder | undefined {
    const key = namespace ? `${watcher.key} ${namespace}` : watcher.key
    const known = this.running.get(key)
    if (known) known.askedAt = Math.max(known.askedAt, askedAt)
    if (known || this.closed) return known?.recorder
    const narrow = [...this.running]
      .filter(([, { recorder }]) => recorder.namespace)
      .sort(([, a], [, b]) => a.askedAt - b.askedAt)
    if (namespace && narrow.length >= MAX_NAMESPACES) void this.stop(narrow[0]![0])
    const recorder = new Recorder(this.archive, watcher, namespace)
    this.running.set(key, { recorder, cluster: watcher.cluster, askedAt })
    return recorder
  }

  private async stop(key: string): Promise<void> {
    const { recorder } = this.running.get(key)!
    this.running.delete(key)
    await recorder.close()
  }

  private sweep(): void {
    for (const [key, { recorder, askedAt }] of this.running)
      if (Date.now() - Math.max(askedAt, recorder.downSince ?? Infinity) > GIVE_UP_MS) void this.stop(key)
  }

  private async load(caller: Caller, query: TimelineQuery, live: boolean): Promise<Value> {
    const { namespace, app, id, only, text, until, count } = query
    const ask = <T>(key: unknown, work: (facts: Facts) => T): Promise<T> => {
      const read = (): Promise<T> => readFacts(this.context.known(), caller, work)
      return live ? (recent(JSON.stringify([caller.key, namespace, key]), read) as Promise<T>) : read()
    }
    const { resources } = await discover(caller)
    const kinds = [...RECORDED_KINDS, POD, EVENT].filter((kind) => findResource(resources, kind))
    const allowed = await Promise.all(kinds.map((kind) => can(caller, { verb: 'list', kind, namespace })))
    const listable = kinds.filter((_, index) => allowed[index])
    if (listable.length === 0) throw mayNotList('Deployments or other workloads', namespace)
    const scope: AppScope | undefined = app && (await ask(app, (facts) => readAppScope(facts, { ...app, namespace })))
    const [{ segments, faults }, { changes }] = await Promise.all([
      this.archive.read(caller.cluster),
      listChanges(this.context, caller, changeMatcher({ namespace }), { watched: live }),
    ])

    const recorders = [...this.running.values()]
      .flatMap(({ recorder, cluster }) => (cluster === caller.cluster ? recorder : []))
      .filter((recorder) => (recorder.namespace ?? namespace) === namespace)
    const maySee = ({ type, object }: Sighting): boolean =>
      type === 'warning' ? listable.includes(EVENT) : isKind(object, ...listable)
    const seen = [...segments.map(({ entries }) => entries), ...recorders.map(({ pending }) => [...pending.values()])]
      .flatMap((some) => some.filter(({ object }) => object.namespace === namespace))
      .filter((one) => maySee(one) && (scope?.includes(one) ?? true))
    const gaps = findGaps(
      [...segments.flatMap(({ watched }) => watched), ...recorders.flatMap((one) => one.spans())],
      namespace,
    )
    const isOwn = changeMatcher({ namespace, app: scope?.root })
    const hasText = matchesText(text)
    const entries = assembleEntries({
      changes: changes.filter((change) => isOwn(change) || change.steps.some((step) => scope?.includes(step))),
      sightings: [...new Map(seen.reverse().map((one) => [one.id, one])).values()].reverse(),
      traces: scope?.traces ?? [],
      gaps,
    }).filter(
      (entry) =>
        (!id || entry.id === id) &&
        (!only || isChange(entry) === (only === 'changes')) &&
        (!until || Date.parse(entry.at) <= until) &&
        hasText(entry.summary, entry.by, entry.object.name),
    )
    const signals = segments.filter(({ track }) => track === 'signals')
    const unread: Kind[] = [
      ...kinds.filter((kind) => !listable.includes(kind)),
      ...recorders.flatMap((one) => one.unwatched()),
    ]
    const [chosen] = id ? entries : []
    return {
      entries: entries.slice(0, count),
      more: entries.length > count,
      gaps,
      signalsSince: signals.length >= TRACKS.signals ? new Date(signals[0]!.openedAt).toISOString() : undefined,
      unread: [...new Set(unread.map(({ kind }) => kind))],
      faults,
      values: chosen && (await attempt(() => ask(id, (facts) => readEnvValues(facts, chosen)))),
    }
  }
}
