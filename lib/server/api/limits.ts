import { LRUCache } from 'lru-cache'
import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { singleton } from '@/lib/engine/runtime/singleton'

export const MAX_BODY_BYTES = 1024 * 1024
const MAX_NESTING = 32
const REQUESTS_A_SECOND = 100
const BURST = 2000

const buckets = singleton('rate', () => new LRUCache<string, { tokens: number; at: number }>({ max: 20_000 }))

/** A token bucket for each caller, on this replica. */
export function limitRate({ key }: Pick<Caller, 'key'>, now = Date.now()): void {
  const { tokens: left, at } = buckets.get(key) ?? { tokens: BURST, at: now }
  const tokens = Math.min(BURST, left + (Math.max(0, now - at) / 1000) * REQUESTS_A_SECOND)
  if (tokens < 1)
    throw new Problem(429, 'too-many-requests', `The limit is ${REQUESTS_A_SECOND} requests a second. Slow down.`)
  buckets.set(key, { tokens: tokens - 1, at: now })
}

/** Stops reading at the limit, whatever Content-Length claims. */
export async function readBody(request: Request): Promise<Uint8Array> {
  const tooLarge = new Problem(
    413,
    'too-large',
    `The body is larger than the limit of ${MAX_BODY_BYTES / 1024 / 1024} MiB.`,
  )
  if (Number(request.headers.get('content-length')) > MAX_BODY_BYTES) throw tooLarge
  const chunks: Uint8Array[] = []
  let size = 0
  const reader = request.body?.getReader()
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    size += next.value.length
    if (size > MAX_BODY_BYTES) throw tooLarge
    chunks.push(next.value)
  }
  return Buffer.concat(chunks)
}

export function limitNesting(value: unknown, depth = 1): void {
  if (typeof value !== 'object' || value === null) return
  if (depth > MAX_NESTING)
    throw new Problem(400, 'too-deep', `The input is nested deeper than the limit of ${MAX_NESTING} levels.`)
  for (const item of Object.values(value)) limitNesting(item, depth + 1)
}
