import { setTimeout as sleep } from 'node:timers/promises'
import { dequal } from 'dequal'
import type { Loading } from '@/lib/core/live/topics'
import type { LiveStatus } from '@/lib/core/live/wire'
import { isKind, type Kind, POD, type Resource } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import type { Row } from '@/lib/core/model/row'
import type { Caller } from '@/lib/engine/caller'
import { discover, findResource, resourcePath } from '@/lib/engine/readers/kube/discovery'
import {
  type Collection,
  isBehind,
  listPages,
  type WatchEvent,
  watchOnce,
} from '@/lib/engine/readers/kube/list-and-watch'
import { POD_LIST } from '@/lib/engine/readers/kube/pod-list'
import { httpStatusOf, retryAfterOf } from '@/lib/engine/readers/kube/request'
import { log } from '@/lib/engine/runtime/log'
import { liveMetrics } from '@/lib/engine/runtime/metrics'

export interface WatchListener<R> {
  /**
   * The same row twice means that the object changed in a way that its row does not show. `object` is absent for a row
   * that only dropped out of a list, and a listed pod has only the fields of `POD_LIST`.
   */
  row(before: R | undefined, after: R | undefined, object?: KubeObject): void
  status(): void
}

const LINGER_MS = 60_000
/** Up to this size, a fresh list after an outage is cheaper than any doubt about what was missed. */
const CHEAP_TO_LIST = 5000
const REFUSED_RETRY_MS = 5000

/** Full jitter, so that replicas and watches do not return all at once. */
export function backoff(failures: number, random = Math.random()): number {
  return Math.min(4000, 200 * 2 ** failures) * (0.25 + 0.75 * random)
}

/** One upstream list and watch of a kind, kept as rows. */
export class SharedWatch<R extends Row = Row> {
  readonly id = crypto.randomUUID()
  readonly rows = new Map<string, R>()
  readonly listeners = new Set<WatchListener<R>>()
  status: LiveStatus = { live: true, since: Date.now() }
  /** Until the first list is whole. */
  loading?: Loading = { loaded: 0 }
  /** Why the last attempt failed. */
  failure?: Problem
  lingerMs = LINGER_MS
  private version?: string
  private readonly closing = new AbortController()

  constructor(
    private readonly watcher: Caller,
    readonly kind: Kind,
    readonly namespace: string | undefined,
    private readonly project: (object: KubeObject) => R,
    private readonly labelSelector?: string,
    private readonly fieldSelector?: string,
  ) {
    liveMetrics.watches.inc({ kind: kind.kind })
    void this.run()
  }

  close(): void {
    liveMetrics.watches.dec({ kind: this.kind.kind })
    this.closing.abort()
    this.rows.clear()
  }

  private async run(): Promise<void> {
    const { signal } = this.closing
    let failures = 0
    let doubt = false
    while (!signal.aborted) {
      const began = Date.now()
      let wait = 0
      try {
        const resource = findResource((await discover(this.watcher)).resources, this.kind)
        if (!resource) throw new Problem(404, 'not-served', `This cluster does not serve ${this.kind.kind}.`)
        const collection = {
          caller: this.watcher,
          path: resourcePath(resource, this.namespace),
          query: { labelSelector: this.labelSelector, fieldSelector: this.fieldSelector },
          signal,
        }
        if (doubt && this.version && (await isBehind(collection, this.version))) this.version = undefined
        if (!this.version) await this.list(collection, resource)
        doubt = !(await this.watch(collection))
        // A server that ends each watch at once must not be hammered.
        if (Date.now() - began < 1000) wait = backoff(failures++)
        else failures = 0
      } catch (error) {
        if (signal.aborted) return
        if (Date.now() - began > 5000 && this.status.live) failures = 0
        doubt = true
        wait = this.failed(error, failures++)
      }
      await sleep(wait, undefined, { ref: false })
    }
  }

  private async list(collection: Collection, { apiVersion, kind }: Resource): Promise<void> {
    liveMetrics.lists.inc({ kind })
    const began = Date.now()
    const unseen = new Set(this.rows.keys())
    let loaded = 0
    let version: string | undefined
    const protobuf = isKind({ apiVersion, kind }, POD) ? POD_LIST : undefined
    for await (const { items, metadata } of listPages({ ...collection, protobuf })) {
      for (const item of items ?? []) {
        this.put(Object.assign(item, { apiVersion, kind }))
        unseen.delete(item.metadata.uid!)
        loaded++
      }
      version = metadata.resourceVersion
      if (!this.loading) continue
      this.loading = { loaded, expected: metadata.remainingItemCount && loaded + metadata.remainingItemCount }
      this.setStatus()
    }
    for (const uid of unseen) this.remove(uid)
    this.version = version
    this.loading = undefined
    // What took long to list is worth keeping for longer.
    this.lingerMs = Math.max(LINGER_MS, 5 * (Date.now() - began))
    this.setStatus()
  }

  /** Whether anything was heard. */
  private async watch(collection: Collection): Promise<boolean> {
    let heard = false
    const event = ({ type, object }: WatchEvent): void => {
      if (type === 'ERROR') {
        this.version = undefined
        throw new Problem(503, 'expired', `The cluster ended the watch: ${object.message ?? object.code}`)
      }
      heard = true
      this.version = object.metadata.resourceVersion
      if (type === 'DELETED') this.remove(object.metadata.uid!, object)
      else if (type !== 'BOOKMARK') this.put(object)
    }
    try {
      await watchOnce(collection, this.version!, { open: () => this.failure && this.setStatus(), event })
    } catch (error) {
      if (httpStatusOf(error) !== 403) throw error
      // Someone who may list but not watch gets a fresh list now and then.
      this.version = undefined
      await sleep(REFUSED_RETRY_MS, undefined, { ref: false })
    }
    return heard
  }

  /** Returns how long to wait. */
  private failed(error: unknown, failures: number): number {
    const problem = isProblem(error)
      ? error
      : new Problem(503, 'unreachable', `The watch broke: ${errorMessage(error)}`)
    const refused = problem.status === 403 || problem.status === 404
    const outage = failures > 0 && this.rows.size <= CHEAP_TO_LIST && httpStatusOf(error) !== 429
    if (refused || outage || httpStatusOf(error) === 410) this.version = undefined
    if (problem.status === 403) for (const uid of this.rows.keys()) this.remove(uid)
    if (!refused) liveMetrics.failures.inc({ kind: this.kind.kind })
    if (failures === 0) log.info({ kind: this.kind.kind, cluster: this.watcher.cluster, err: problem }, 'watch broke')
    this.setStatus(problem)
    return refused ? REFUSED_RETRY_MS : Math.max(backoff(failures), (retryAfterOf(error) ?? 0) * 1000)
  }

  private setStatus(failure?: Problem): void {
    const live = !failure
    this.failure = failure
    this.status = { live, since: live === this.status.live ? this.status.since : Date.now(), reason: failure?.message }
    for (const listener of this.listeners) listener.status()
  }

  private put(object: KubeObject): void {
    const projected = this.project(object)
    const before = this.rows.get(projected.uid)
    const after = before && dequal(before, projected) ? before : projected
    this.rows.set(after.uid, after)
    for (const listener of this.listeners) listener.row(before, after, object)
  }

  private remove(uid: string, object?: KubeObject): void {
    const before = this.rows.get(uid)
    if (!this.rows.delete(uid)) return
    for (const listener of this.listeners) listener.row(before, undefined, object)
  }
}
