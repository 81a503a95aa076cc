import { setImmediate as nextTurn } from 'node:timers/promises'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Caller } from '@/lib/engine/caller'
import { request, stream } from './request'
import type { KubeCall } from './send'

/** A frozen connection looks like a quiet cluster. A short watch must end on time, so silence gives it away. */
const WATCH_SECONDS = 10
const SILENCE_MS = WATCH_SECONDS * 1000 + 3000
const CONNECT_MS = 8000
/** A small first page puts rows on screen early; larger ones follow. */
const FIRST_PAGE = 200
const PAGE = 1000

/** Asks for only each item's metadata. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json'

export interface Collection extends Pick<KubeCall, 'path' | 'query' | 'accept' | 'protobuf' | 'signal'> {
  caller: Caller
}

export interface Page<T = KubeObject> {
  items?: T[] | null
  metadata: { resourceVersion: string; continue?: string; remainingItemCount?: number }
}

export async function* listPages<T = KubeObject>(
  { caller, ...call }: Collection,
  first = FIRST_PAGE,
): AsyncGenerator<Page<T>> {
  function read(limit: number, from?: string): Promise<{ body: Page<T> }> {
    const query = { ...call.query, limit, continue: from }
    const reply = request<Page<T>>(caller, { ...call, query, timeoutMs: limit === PAGE ? 30_000 : SILENCE_MS })
    // A failure is thrown where the reply is awaited, unless its reader has left.
    reply.catch(() => {})
    return reply
  }
  for (let coming: ReturnType<typeof read> | undefined = read(first); coming;) {
    const { body }: { body: Page<T> } = await coming
    // The server makes the next page while this one is worked through.
    coming = body.metadata.continue ? read(PAGE, body.metadata.continue) : undefined
    if (coming) await nextTurn()
    yield body
  }
}

export async function listAll<T>(caller: Caller, call: Omit<Collection, 'caller'>): Promise<T[]> {
  const all: T[] = []
  for await (const { items } of listPages<T>({ caller, ...call }, PAGE)) all.push(...(items ?? []))
  return all
}

export type WatchEvent =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: KubeObject }
  | { type: 'ERROR'; object: { code?: number; message?: string } }

/** A cluster restored from a backup is behind us, and answers a watch from its future with silence. */
export async function isBehind({ caller, path, signal }: Collection, version: string): Promise<boolean> {
  const { body } = await request<Page>(caller, {
    path,
    query: { limit: 1 },
    accept: METADATA_ONLY,
    signal,
    timeoutMs: CONNECT_MS,
  })
  return Number(body.metadata.resourceVersion) < Number(version)
}

/** One watch request, to its clean end. Throws if it breaks or falls silent. */
export async function watchOnce(
  { caller, path, signal, query: selectors }: Collection,
  resourceVersion: string,
  on: { open(): void; event(event: WatchEvent): void },
): Promise<void> {
  const query = { ...selectors, watch: true, resourceVersion, allowWatchBookmarks: true, timeoutSeconds: WATCH_SECONDS }
  const body = await stream(caller, { path, query, signal, timeoutMs: CONNECT_MS })
  const silence = setTimeout(() => body.destroy(new Error('The connection to the cluster fell silent.')), SILENCE_MS)
  try {
    on.open()
    let rest = ''
    for await (const chunk of body.setEncoding('utf8')) {
      silence.refresh()
      const lines = (rest + chunk).split('\n')
      rest = lines.pop()!
      for (const line of lines) if (line) on.event(JSON.parse(line))
    }
  } finally {
    clearTimeout(silence)
    body.destroy()
  }
}
