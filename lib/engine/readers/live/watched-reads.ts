import type { LiveStatus } from '@/lib/core/live/wire'
import type { Read } from '@/lib/core/model/facts'
import { qualifiedName, type Resource } from '@/lib/core/model/kinds'
import type { Row } from '@/lib/core/model/row'
import { parseSelector, selects } from '@/lib/core/model/selector'
import type { Caller } from '@/lib/engine/caller'
import type { FactCache, FactRequest } from '@/lib/engine/readers/kube/read-facts'
import { Source } from './source'

type ObjectsRequest = Extract<FactRequest, { type: 'objects' }>

function watchKey({ resource, namespace }: ObjectsRequest): string {
  return `${qualifiedName(resource)} ${namespace}`
}

function concerns({ name, labelSelector = '' }: ObjectsRequest, row: Row): boolean {
  return name ? name === row.name : selects(parseSelector(labelSelector), row.labels)
}

/**
 * The reads of one pure function, with the watches that tell when to repeat them. Watches only mark answers as
 * outdated, so nothing that they hold can reach the caller this way.
 */
export class WatchedReads {
  readonly cache: FactCache = new Map()
  private readonly outdated = new Set<string>()
  private readonly sources = new Map<string, Source<Row>>()
  /** What changed while a read was under way, which may not have seen it. */
  private meanwhile?: [string, Row | undefined][]
  private readonly refused = new Set<string>()
  private closed = false

  constructor(
    /** Who watches a kind; undefined for one that is not watched. */
    private readonly watcher: (kind: Resource) => Caller | undefined,
    private readonly changed: () => void,
    /** Who watches a kind that its watcher may not, as the portal may not most operators' resources. */
    private readonly fallback: () => Caller | undefined,
  ) {}

  /** Runs a read that uses `cache`, less the outdated answers. */
  async during<T>(read: () => Promise<T>): Promise<T> {
    for (const key of this.outdated) this.cache.delete(key)
    this.outdated.clear()
    const missed: [string, Row | undefined][] = (this.meanwhile = [])
    try {
      return await read()
    } finally {
      this.meanwhile = undefined
      for (const [key, row] of missed) this.touch(key, row)
    }
  }

  /** Watches what was last read. */
  follow(): void {
    for (const { request, answer } of [...this.cache.values()]) {
      if (this.closed || request.type !== 'objects' || !request.namespace) continue
      const key = watchKey(request)
      this.dropIfRefused(key, request.resource)
      const watcher =
        !this.sources.has(key) &&
        (answer as Read<unknown>).gap !== 'forbidden' &&
        (this.refused.has(key) ? this.fallback() : this.watcher(request.resource))
      if (!watcher) continue
      const { group, kind } = request.resource
      const row = (before?: Row, after?: Row): void => {
        for (const one of new Set([before, after])) if (one) this.touch(key, one)
      }
      const scope = { kind: { group, kind }, namespaces: [request.namespace] }
      // Anything may have changed before a watch began, or while it was down.
      const status = (): void => void (source.loading() || this.touch(key))
      const source: Source<Row> = new Source(watcher, scope, { row, status })
      this.sources.set(key, source)
      status()
    }
  }

  /** Whether a watch will tell of a change to this answer. */
  covers(request: FactRequest): boolean {
    return request.type === 'objects' && this.sources.get(watchKey(request))?.status().live === true
  }

  expire(isOld: (request: FactRequest, at: number) => boolean): void {
    for (const [key, { request, at }] of this.cache) if (isOld(request, at)) this.outdated.add(key)
  }

  statuses(): LiveStatus[] {
    const served = [...this.sources.values()].filter((source) => ![403, 404].includes(source.failure()?.status ?? 0))
    return served.map((source) => source.status())
  }

  close(): void {
    this.closed = true
    for (const source of this.sources.values()) source.close()
  }

  private dropIfRefused(key: string, kind: Resource): void {
    const source = this.sources.get(key)
    if (source?.failure()?.status !== 403 || this.refused.has(key)) return
    if (this.fallback()?.key === this.watcher(kind)?.key) return
    source.close()
    this.sources.delete(key)
    this.refused.add(key)
  }

  private touch(watched: string, row?: Row): void {
    if (this.meanwhile) return void this.meanwhile.push([watched, row])
    const before = this.outdated.size
    this.expire(
      (request) => request.type === 'objects' && watchKey(request) === watched && (!row || concerns(request, row)),
    )
    if (this.outdated.size > before) this.changed()
  }
}
