import { createInterface } from 'node:readline'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Caller } from '@/lib/engine/caller'
import { listWithVersion } from '@/lib/engine/readers/kube/list'
import { stream } from '@/lib/engine/readers/kube/request'
import type { KubeCall } from '@/lib/engine/readers/kube/send'
import { log } from '@/lib/engine/runtime/log'
import type { Stored } from './record'

/** So few records are simply listed each time, which shows another replica's writes without any delay. */
const FEW = 100
const WATCH_SECONDS = 25
const IDLE_MS = 120_000

export interface Mirror<T> {
  list(): Promise<Stored[]>
  /** Takes in a reply, so that this replica sees its own writes at once. */
  note(object: T): Stored
  forget(id: string): void
}

/** A collection in memory. A large one is kept current by a watch for as long as somebody lists it. */
export function createMirror<T extends KubeObject>(
  caller: Caller,
  call: KubeCall,
  toRecord: (object: T) => Stored,
): Mirror<T> {
  const known = new Map<string, Stored>()
  let watching = false
  let wanted = 0

  function note(object: T): Stored {
    const record = toRecord(object)
    const old = known.get(record.id)
    if (old?.version === record.version) return old
    if (!old || Number(old.version) < Number(record.version)) known.set(record.id, record)
    return record
  }

  /** Resolves to the version to go on from. */
  async function watchOnce(from: string): Promise<string> {
    const query = { ...call.query, watch: true, allowWatchBookmarks: true, timeoutSeconds: WATCH_SECONDS }
    const signal = AbortSignal.timeout((WATCH_SECONDS + 5) * 1000)
    const input = await stream(caller, { ...call, query: { ...query, resourceVersion: from }, signal })
    let version = from
    try {
      for await (const line of createInterface({ input })) {
        const { type, object } = JSON.parse(line) as { type: string; object: T }
        if (type === 'ERROR') throw new Error('The watch has expired.')
        version = object.metadata.resourceVersion!
        if (type === 'DELETED') known.delete(toRecord(object).id)
        else if (type !== 'BOOKMARK') note(object)
      }
    } finally {
      input.destroy()
    }
    return version
  }

  async function watch(from: string): Promise<void> {
    watching = true
    try {
      // A watch that ends without even a bookmark is no proof of anything, so the next `list` starts afresh.
      for (let version = from, last; version !== last && Date.now() - wanted < IDLE_MS;) {
        last = version
        version = await watchOnce(version)
      }
    } catch (error) {
      log.debug({ err: error }, 'The watch on records ended')
    }
    watching = false
  }

  async function load(): Promise<void> {
    const before = new Map(known)
    const { items, version } = await listWithVersion<T>(caller, call)
    const listed = new Map(items.map(toRecord).map((record) => [record.id, record]))
    // The list is the truth, even from a restored cluster, but for what this replica wrote meanwhile.
    for (const [id, old] of before) {
      if (known.get(id) === old && listed.get(id)?.version !== old.version) known.delete(id)
    }
    for (const item of items) note(item)
    if (items.length > FEW && !watching) void watch(version)
  }

  let loading: Promise<void> | undefined
  return {
    async list() {
      wanted = Date.now()
      // A list that is already under way may have begun before the write that this caller is looking for.
      await loading?.catch(() => {})
      if (!watching) await (loading ??= load().finally(() => (loading = undefined)))
      return [...known.values()]
    },
    note,
    forget: (id) => void known.delete(id),
  }
}
