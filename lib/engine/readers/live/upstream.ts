import type { KubeObject } from '@/lib/core/model/objects'
import type { Caller } from '@/lib/engine/caller'
import { METADATA_ONLY } from '@/lib/engine/readers/kube/list'
import { request, stream } from '@/lib/engine/readers/kube/request'

/** A frozen connection looks like a quiet cluster. A short watch must end on time, so silence gives it away. */
const WATCH_SECONDS = 10
const SILENCE_MS = WATCH_SECONDS * 1000 + 3000
const CONNECT_MS = 8000
/** A small first page puts rows on screen early; larger ones follow. */
const FIRST_PAGE = 200
const PAGE = 1000

export interface Collection {
  caller: Caller
  path: string
  signal: AbortSignal
}

export interface Page {
  items: KubeObject[] | null
  metadata: { resourceVersion: string; continue?: string; remainingItemCount?: number }
}

export type WatchEvent =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: KubeObject }
  | { type: 'ERROR'; object: { code?: number; message?: string } }

export async function* listPages({ caller, path, signal }: Collection): AsyncGenerator<Page> {
  let next: string | undefined
  do {
    const query = { limit: next ? PAGE : FIRST_PAGE, continue: next }
    const { body } = await request<Page>(caller, { path, query, signal, timeoutMs: next ? 30_000 : SILENCE_MS })
    yield body
    next = body.metadata.continue
  } while (next)
}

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
  { caller, path, signal }: Collection,
  resourceVersion: string,
  on: { open(): void; event(event: WatchEvent): void },
): Promise<void> {
  const query = { watch: true, resourceVersion, allowWatchBookmarks: true, timeoutSeconds: WATCH_SECONDS }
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
