import { hash } from 'node:crypto'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { LRUCache } from 'lru-cache'
import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { writtenContent } from '@/lib/core/features/edit/content'
import { keepsRevisions } from '@/lib/core/features/edit/earlier-env'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { Sighting } from '@/lib/core/features/timeline/entry'
import type { Span } from '@/lib/core/features/timeline/segments'
import {
  sightCreation,
  sightDeletion,
  sightRestart,
  sightRollout,
  sightWarning,
  sightWrite,
  stampManagers,
} from '@/lib/core/features/timeline/sightings'
import { HTTP_ROUTE, INGRESS, ROUTE } from '@/lib/core/model/entry-kinds'
import { EVENT, HPA, type Kind, POD, SERVICE } from '@/lib/core/model/kinds'
import type { KubeEvent, KubeObject, Pod } from '@/lib/core/model/objects'
import { appKinds } from '@/lib/core/model/owner'
import { type Row, toRow } from '@/lib/core/model/row'
import { CRON_JOB, ROLLOUT } from '@/lib/core/model/workload-kinds'
import { OWNERS } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { can } from '@/lib/engine/readers/kube/access'
import { discover, findResource, resourcePath } from '@/lib/engine/readers/kube/discovery'
import { listAll, METADATA_ONLY, type Page } from '@/lib/engine/readers/kube/list-and-watch'
import { request } from '@/lib/engine/readers/kube/request'
import { SharedWatch, type WatchListener } from '@/lib/engine/readers/live/shared-watch'
import { findOpenWatch, Source } from '@/lib/engine/readers/live/source'
import { log } from '@/lib/engine/runtime/log'
import { Loop } from '@/lib/engine/runtime/loop'
import type { Archive } from './archive'

/** The kinds whose writes are recorded. Their watches are those that the pages use. */
export const RECORDED_KINDS: Kind[] = [
  ...WORKLOAD_KINDS,
  ROLLOUT,
  CRON_JOB,
  ...appKinds({ owners: OWNERS }).map(({ kind }) => kind),
  SERVICE,
  INGRESS,
  ROUTE,
  HTTP_ROUTE,
  HPA,
]

const SAVE_MS = 5000
/** How often a quiet recorder stores that it is still watching, and looks for kinds that were installed since. */
const BEAT_MS = 60_000
const MAX_PENDING = 5000
/** More pods than this are not watched for their restarts alone. */
const MAX_PODS = 20_000

interface Remembered {
  /** Deflated JSON, in memory only: it holds env values. */
  packed: string
  sum: string
  managers: string[]
  rollingOut?: boolean
}

function pack(text: string): string {
  return deflateRawSync(text, { level: 1, memLevel: 4 }).toString('latin1')
}

/** Turns the watch events of a cluster, or of one namespace, into the stored timeline. */
export class Recorder {
  /** Seen, and not yet stored. */
  readonly pending = new Map<string, Sighting>()
  readonly listeners = new Set<() => void>()
  /** Since when it has been unable to watch. */
  downSince?: number = Date.now()
  private readonly sources = new Map<Kind, Source<Row>>()
  private readonly remembered = new Map<string, Remembered>()
  private readonly noted = new LRUCache<string, true>({ max: 2 * MAX_PENDING })
  private readonly loop = new Loop(() => this.tick())
  private warnings?: SharedWatch
  private pods?: Source<PodRow>
  private borrowedPods?: SharedWatch<PodRow>
  private refused: Kind[] = []
  private unsaved: Span[] = []
  /** The start of what is watched and not yet stored as such. */
  private since?: number
  private openedAt = 0
  private savedAt = 0
  private opening = true
  private closed = false

  constructor(
    private readonly archive: Archive,
    private readonly watcher: Caller,
    readonly namespace?: string,
  ) {
    this.loop.wake()
  }

  /** What is not stored yet. The span that lasts ends at Infinity. */
  spans(): Span[] {
    return [...this.unsaved, ...(this.since ? [{ from: this.since, to: Infinity, namespace: this.namespace }] : [])]
  }

  unwatched(): Kind[] {
    return [...this.refused, ...(this.opening || this.pods || this.borrowedPods ? [] : [POD])]
  }

  async close(): Promise<void> {
    this.closed = true
    this.loop.close()
    this.endSpan()
    for (const part of [...this.sources.values(), this.warnings, this.pods]) part?.close()
    this.borrowedPods?.listeners.delete(this.podListener)
    await this.save().catch((error: unknown) => log.warn({ err: error }, 'The end of the timeline was not stored'))
  }

  private async tick(): Promise<number> {
    try {
      if (Date.now() - this.openedAt > BEAT_MS) await this.open()
      this.borrowPods()
      this.judge()
      if (this.pending.size > 0 || this.unsaved.length > 0 || Date.now() - this.savedAt > BEAT_MS) await this.save()
    } catch (error) {
      log.debug({ err: error, cluster: this.watcher.cluster }, 'The timeline will try again')
    }
    return Date.now() + SAVE_MS
  }

  private async open(): Promise<void> {
    const { watcher, namespace } = this
    const { resources } = await discover(watcher)
    const served = [...RECORDED_KINDS, EVENT, POD].filter((kind) => findResource(resources, kind))
    const allowed = await Promise.all(served.map((kind) => can(watcher, { verb: 'watch', kind, namespace })))
    this.refused = served.filter((_, index) => !allowed[index])
    const scope = { namespaces: namespace ? [namespace] : undefined }
    for (const kind of served.filter((_, index) => allowed[index])) {
      const resource = findResource(resources, kind)!
      const path = resourcePath(resource, namespace)
      const few = kind === POD && !this.pods && (await this.count(path)) <= MAX_PODS
      if (this.closed) return
      if (few) {
        this.borrowedPods?.listeners.delete(this.podListener)
        this.pods = new Source(watcher, { kind, ...scope }, this.podListener)
      } else if (kind === EVENT) this.warnings ??= this.watchWarnings()
      else if (kind !== POD && !this.sources.has(kind)) {
        const source = new Source(
          watcher,
          { kind, ...scope },
          { row: (...event) => this.see(...event), status: () => this.judge() },
        )
        // A watch that was open already has kept only rows.
        const listed = source.rows().length > 0 ? listAll<KubeObject>(watcher, { path }) : Promise.resolve([])
        const items = await listed.catch((error: unknown) => (source.close(), Promise.reject(error)))
        if (this.closed) return source.close()
        this.sources.set(kind, source)
        for (const item of items)
          if (!this.remembered.has(item.metadata.uid!))
            this.remember({ ...item, apiVersion: resource.apiVersion, kind: kind.kind })
      }
    }
    this.opening = false
    this.openedAt = Date.now()
  }

  private async count(path: string): Promise<number> {
    const { body } = await request<Page>(this.watcher, { path, query: { limit: 1 }, accept: METADATA_ONLY })
    return body.metadata.remainingItemCount ?? (body.metadata.continue ? Infinity : 0)
  }

  /** On a large cluster, restarts are seen for as long as a page has the pods watched anyway. */
  private borrowPods(): void {
    this.borrowedPods = this.pods || this.closed ? undefined : findOpenWatch(this.watcher, POD, this.namespace)
    this.borrowedPods?.listeners.add(this.podListener)
  }

  private readonly podListener: WatchListener<PodRow> = {
    row: (before, after, pod) => {
      if (pod && before && after && after.restarts > before.restarts)
        this.note(sightRestart(pod as Pod, after.workload, Date.now()))
    },
    status() {},
  }

  private watchWarnings(): SharedWatch {
    const project = (event: KubeObject): Row => ({ ...toRow(event), name: '', labels: undefined })
    const watch = new SharedWatch(this.watcher, EVENT, this.namespace, project, undefined, 'type=Warning')
    watch.listeners.add({
      row: (_, after, event) => after && event && this.note(sightWarning(event as KubeEvent)),
      status() {},
    })
    return watch
  }

  private remember(object: KubeObject): Remembered {
    const { uid = '' } = object.metadata
    const [old, text] = [this.remembered.get(uid), JSON.stringify(writtenContent(object))]
    const sum = hash('sha1', text, 'base64')
    // Most events are of a status alone.
    const packed = old?.sum === sum ? old.packed : pack(text)
    const now = { sum, packed, managers: stampManagers(object), rollingOut: old?.rollingOut }
    this.remembered.set(uid, now)
    return now
  }

  private see(last: Row | undefined, row: Row | undefined, object?: KubeObject): void {
    // Without its object, a row has only dropped out of a list.
    if (!object) return void this.remembered.delete(last!.uid)
    const [uid, now] = [object.metadata.uid!, Date.now()]
    const before = this.remembered.get(uid)
    if (!row) {
      this.remembered.delete(uid)
      return this.note(sightDeletion(object, now))
    }
    const after = this.remember(object)
    if (!before) {
      const isNew = now - Date.parse(object.metadata.creationTimestamp ?? '') < BEAT_MS
      if (this.since && isNew) this.note(sightCreation(object, now))
    } else if (before.sum !== after.sum) {
      const old = JSON.parse(inflateRawSync(Buffer.from(before.packed, 'latin1')).toString())
      const write = sightWrite(
        { content: old, managers: before.managers },
        object,
        writtenContent(object),
        now,
        !this.since,
      )
      if (write) this.note(write)
      after.rollingOut ||= keepsRevisions(object) && write?.fields.some(({ path }) => path.startsWith('/spec/template'))
    }
    const { ended, ...rollout } = (after.rollingOut && sightRollout(object, now)) || {}
    if (ended !== undefined) this.note(rollout as Sighting)
    if (ended) after.rollingOut = false
  }

  private note(sighting: Sighting): void {
    if (this.noted.has(sighting.id)) return
    if (this.pending.size >= (sighting.type === 'write' ? 2 * MAX_PENDING : MAX_PENDING)) {
      if (sighting.type === 'write') this.endSpan()
      return
    }
    this.noted.set(sighting.id, true)
    this.pending.set(sighting.id, sighting)
    for (const listener of this.listeners) listener()
  }

  /** A kind that is no longer served, or no longer allowed, leaves the others watched. */
  private judge(): void {
    const watches = [...this.sources.values()]
      .flatMap((source) => source.watches)
      .filter(({ failure }) => ![403, 404].includes(failure?.status ?? 0))
    const live =
      !this.opening &&
      !this.closed &&
      watches.length > 0 &&
      watches.every(({ status, loading }) => status.live && !loading)
    if (live) this.since ??= Date.now()
    else this.endSpan()
    this.downSince = live ? undefined : (this.downSince ?? Date.now())
    for (const listener of this.listeners) listener()
  }

  private endSpan(now = Date.now()): void {
    if (this.since) this.unsaved.push({ from: this.since, to: now, namespace: this.namespace })
    this.since = undefined
  }

  private async save(): Promise<void> {
    const now = Date.now()
    const [sightings, ended] = [[...this.pending.values()], this.unsaved.length]
    const { since } = this
    await this.archive.append(
      this.watcher.cluster,
      sightings,
      this.spans().map((span) => ({ ...span, to: Math.min(span.to, now) })),
      now,
    )
    for (const { id } of sightings) this.pending.delete(id)
    this.unsaved.splice(0, ended)
    if (since && this.since === since) this.since = now
    this.savedAt = now
  }
}
