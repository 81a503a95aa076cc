import type { Health } from '@/lib/core/features/pods/pod-health'
import { type PodFilter, podMatcher, podOrder, type PodSort } from '@/lib/core/features/pods/pod-query'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import { TransitionHistory } from '@/lib/core/features/pods/transitions'
import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { LiveStatus } from '@/lib/core/live/wire'
import { POD } from '@/lib/core/model/kinds'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { cutWindow, type Grant, sharedGrant, SharedState } from './feed'
import { PodSource } from './pod-source'
import { listableScope, mayNotList, type Scope } from './scope'
import type { Source } from './source'

/** Counts and log lines are read at a glance, so they go out in batches and leave the way clear for rows on screen. */
const BATCH_MS = 250
const MAX_WINDOWS = 1000

interface PodQuery extends PodFilter {
  health?: Health
  sort?: PodSort
}

export abstract class PodState extends SharedState {
  readonly source: Source<PodRow>
  protected readonly pods: PodSource
  private batch?: NodeJS.Timeout

  constructor(watcher: Caller, scope: Scope) {
    super()
    this.pods = new PodSource(watcher, scope, {
      row: (before, after) => before !== after && this.change(before, after),
      status: () => this.publish(),
    })
    this.source = this.pods.source
  }

  status(): LiveStatus {
    return this.source.status()
  }

  close(): void {
    clearTimeout(this.batch)
    this.pods.close()
  }

  protected publishSoon(): void {
    this.batch ??= setTimeout(() => {
      this.batch = undefined
      this.publish()
    }, BATCH_MS)
  }

  protected abstract publish(): void
  protected abstract change(before: PodRow | undefined, after: PodRow | undefined): void
}

/** The pods that pass a filter, in order. Sorted once; each change then costs a binary search. */
class Selection extends PodState {
  readonly rows: PodRow[]
  readonly lingerMs: number
  /** The windows that have been read since the rows last changed. Their viewers share one value each. */
  private readonly windows = new Map<string, TopicValues['pods']>()
  private readonly counts: Record<Health, number> = { failing: 0, progressing: 0, ok: 0, done: 0 }
  private readonly health?: Health
  private readonly order: (a: PodRow, b: PodRow) => number

  constructor(
    watcher: Caller,
    scope: Scope,
    query: PodQuery,
    private readonly matches: (row: PodRow) => boolean,
  ) {
    super(watcher, scope)
    // Each keystroke in a filter makes one of these.
    this.lingerMs = query.text || query.selector ? 5000 : 30_000
    this.health = query.health
    this.order = podOrder(query.sort)
    this.rows = this.pods.rows((row) => this.matches(row) && this.count(row, 1)).sort(this.order)
  }

  protected change(before: PodRow | undefined, after: PodRow | undefined): void {
    const matched = before && this.matches(before)
    const matches = after && this.matches(after)
    if (!matched && !matches) return
    const from = matched && this.count(before, -1) ? this.placeOf(before) : undefined
    const stays = matches && this.count(after, 1)
    if (from !== undefined && stays && this.order(before!, after) === 0) {
      this.rows[from] = after
      if (![...this.windows.values()].some(({ rows }) => rows.includes(before!))) return this.publishSoon()
    } else {
      if (from !== undefined) this.rows.splice(from, 1)
      if (stays) this.rows.splice(this.placeOf(after), 0, after)
    }
    this.publish()
  }

  protected publish(): void {
    this.windows.clear()
    this.wake()
  }

  window(topic: TopicOf<'pods'>): TopicValues['pods'] {
    const key = `${topic.from} ${topic.count} ${topic.descending}`
    if (this.windows.size > MAX_WINDOWS) this.windows.clear()
    if (!this.windows.has(key))
      this.windows.set(key, {
        ...cutWindow(this.rows, topic),
        counts: { ...this.counts },
        loading: this.source.loading(),
      })
    return this.windows.get(key)!
  }

  /** Counts a row that passes the filter, and says whether it is of the wanted health too. */
  private count(row: PodRow, by: 1 | -1): boolean {
    this.counts[row.health] += by
    return !this.health || row.health === this.health
  }

  private placeOf(row: PodRow): number {
    let [low, high] = [0, this.rows.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (this.order(this.rows[middle]!, row) < 0) low = middle + 1
      else high = middle
    }
    return low
  }
}

/** The latest transitions of some pods. Filters apply as it is read, so typing one loses nothing. */
class TransitionLog extends PodState {
  /** A hidden tab looks in only once a minute, when the browser slows its timers. */
  readonly lingerMs = 90_000
  readonly history: TransitionHistory

  constructor(
    watcher: Caller,
    scope: Scope,
    private readonly workloads?: string[],
  ) {
    super(watcher, scope)
    this.history = new TransitionHistory(crypto.randomUUID().slice(0, 8), Date.now())
  }

  protected change(before: PodRow | undefined, after: PodRow | undefined): void {
    if (this.source.loading() || this.workloads?.includes((after ?? before)!.workload ?? '') === false) return
    if (this.history.add(before, after, Date.now())) this.publishSoon()
  }

  protected publish(): void {
    this.history.publish()
    this.wake()
  }
}

export async function podScope(caller: Caller, namespace?: string): Promise<Scope> {
  const scope = await listableScope(caller, POD, namespace)
  if (!scope) throw mayNotList('pods', namespace)
  return scope
}

/** Undefined while not one pod has been listed. */
export async function grantSelection<Value>(
  caller: Caller,
  topic: TopicOf<'pods'>,
  read: (selection: Selection) => Value,
): Promise<Grant<Value>> {
  const scope = await podScope(caller, topic.namespace)
  const watcher = watcherFor(caller)
  const { text, selector, workloads, health, sort = 'namespace' } = topic
  const query = { text: text || undefined, selector: selector || undefined, workloads, health, sort }
  return sharedGrant(
    JSON.stringify(['pods', watcher.key, scope, query]),
    () => new Selection(watcher, scope, query, podMatcher(query)),
    (selection) => {
      const { source, rows } = selection
      source.throwIfFailed()
      return source.loading()?.loaded === 0 && rows.length === 0 ? undefined : read(selection)
    },
  )
}

export function grantPods(caller: Caller, topic: TopicOf<'pods'>): Promise<Grant<TopicValues['pods']>> {
  return grantSelection(caller, topic, (selection) => selection.window(topic))
}

export async function grantTransitions(
  caller: Caller,
  topic: TopicOf<'transitions'>,
): Promise<Grant<TopicValues['transitions']>> {
  const scope = await podScope(caller, topic.namespace)
  const watcher = watcherFor(caller)
  return sharedGrant(
    JSON.stringify(['transitions', watcher.key, scope, topic.workloads]),
    () => new TransitionLog(watcher, scope, topic.workloads),
    ({ source, history }) => {
      source.throwIfFailed()
      return history.read(topic)
    },
  )
}
