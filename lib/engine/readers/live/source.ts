import { LONE_APP_KINDS } from '@/lib/core/features/apps/app'
import { autoscalerRow, entryRow } from '@/lib/core/features/apps/app-links'
import { type WorkloadRow, workloadRow } from '@/lib/core/features/apps/workload-row'
import { serviceRow } from '@/lib/core/features/diagnosis/empty-service'
import { nodeRow } from '@/lib/core/features/pods/node-row'
import { podRow } from '@/lib/core/features/pods/pod-row'
import type { Loading } from '@/lib/core/live/topics'
import type { LiveStatus } from '@/lib/core/live/wire'
import { HTTP_ROUTE, INGRESS, ROUTE } from '@/lib/core/model/entry-kinds'
import { HPA, type Kind, NODE, POD, qualifiedName, SERVICE } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import { appKinds, ask } from '@/lib/core/model/owner'
import type { Problem } from '@/lib/core/model/problem'
import { type Row, toRow } from '@/lib/core/model/row'
import type { OwnerFile } from '@/lib/core/owners/declared/owner-file'
import { OWNERS } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { type Lease, lease, peek } from './lease'
import { resourceRow } from './own-pod-rows'
import type { Scope } from './scope'
import { SharedWatch, type WatchListener } from './shared-watch'

function withSource(project: (object: KubeObject) => WorkloadRow): (object: KubeObject) => WorkloadRow {
  return (object) => ({ ...project(object), source: ask({ owners: OWNERS }, (owner) => owner.mark?.(object)) })
}

function projectionFor(kind: Kind, file?: OwnerFile): (object: KubeObject) => Row {
  if (file) return withSource((object) => resourceRow(file, object))
  const among = (kinds: Kind[]): boolean => kinds.map(qualifiedName).includes(qualifiedName(kind))
  // No closure: once inlined, it would keep a watch's first listener, with all its rows, for as long as the watch.
  if (among([POD])) return podRow as (object: KubeObject) => Row
  if (among([NODE])) return nodeRow as (object: KubeObject) => Row
  if (among([SERVICE])) return serviceRow as (object: KubeObject) => Row
  if (among([INGRESS, ROUTE, HTTP_ROUTE])) return entryRow
  if (among([HPA])) return autoscalerRow as (object: KubeObject) => Row
  const app = appKinds({ owners: OWNERS }).find((other) => among([other.kind]))
  if (app) return withSource((object) => workloadRow(object, app))
  return among(LONE_APP_KINDS) ? withSource(workloadRow) : toRow
}

function watchKey(watcher: Caller, kind: Kind, namespace = '', file?: OwnerFile): string {
  return `watch ${watcher.key} ${qualifiedName(kind)} ${namespace}${file ? ` ${JSON.stringify(file)}` : ''}`
}

/** A watch that others hold open. Listening to it does not keep it so. */
export function findOpenWatch<R extends Row>(
  watcher: Caller,
  kind: Kind,
  namespace?: string,
): SharedWatch<R> | undefined {
  return peek(watchKey(watcher, kind, namespace))
}

/** The worst of several. */
export function combinedStatus(statuses: LiveStatus[]): LiveStatus {
  const [stale] = statuses.filter(({ live }) => !live).sort((a, b) => a.since - b.since)
  return stale ?? { live: true, since: Math.max(0, ...statuses.map(({ since }) => since)) }
}

/** The rows of one kind within a scope, from as few shared watches as serve it. */
export class Source<R extends Row> {
  readonly watches: SharedWatch<R>[]
  private readonly leases: Lease<SharedWatch<R>>[]
  private readonly only?: Set<string>
  private readonly listener: WatchListener<R>

  constructor(watcher: Caller, { kind, namespaces, wide, file }: Scope, listener: WatchListener<R>) {
    const keyFor = (namespace?: string): string => watchKey(watcher, kind, namespace, file)
    const whole = peek<SharedWatch>(keyFor())
    const shareWhole = !namespaces || wide || (whole && !whole.loading && !whole.failure)
    this.only = namespaces && new Set(namespaces)
    this.leases = (shareWhole ? [undefined] : namespaces).map((namespace) =>
      lease(
        keyFor(namespace),
        () => new SharedWatch(watcher, kind, namespace, projectionFor(kind, file) as (object: KubeObject) => R),
      ),
    )
    this.watches = this.leases.map(({ shared }) => shared)
    this.listener = {
      row: (before, after, object) => this.covers((before ?? after)!) && listener.row(before, after, object),
      status: () => listener.status(),
    }
    for (const watch of this.watches) watch.listeners.add(this.listener)
  }

  covers(row: Row): boolean {
    return !this.only || this.only.has(row.namespace)
  }

  rows(wanted: (row: R) => boolean = () => true): R[] {
    const found: R[] = []
    for (const watch of this.watches)
      for (const row of watch.rows.values()) if (this.covers(row) && wanted(row)) found.push(row)
    return found
  }

  status(): LiveStatus {
    return combinedStatus(this.watches.map((watch) => watch.status))
  }

  /** Why there is nothing to show: access was refused, or the first list has failed. */
  failure(): Problem | undefined {
    const failing = this.watches.filter(({ failure, loading }) => failure && (loading || failure.status === 403))
    return failing.length === this.watches.length ? failing[0]?.failure : undefined
  }

  throwIfFailed(): void {
    const failure = this.failure()
    if (failure) throw failure
  }

  loading(): Loading | undefined {
    const watch = this.watches.find(({ loading, failure }) => loading && !failure)
    // The size of the whole cluster is not for those who see a part of it.
    return watch && this.only && !watch.namespace ? { loaded: 0 } : watch?.loading
  }

  close(): void {
    for (const watch of this.watches) watch.listeners.delete(this.listener)
    for (const held of this.leases) held.release()
  }
}
