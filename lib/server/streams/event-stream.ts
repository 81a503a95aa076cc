import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { isProblem, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { liveMetrics } from '@/lib/engine/runtime/metrics'
import { onShutdown } from '@/lib/engine/runtime/shutdown'
import { singleton } from '@/lib/engine/runtime/singleton'
import { resolveCaller } from '@/lib/server/auth/caller'

export const MAX_STREAMS = 500
/** Also the heartbeat. Access answers are up to 15 s old, so revoked access ends well within 30 s. */
export const RECHECK_MS = 4000
/** The first change goes out at once; those that follow within this time go out together. */
const COALESCE_MS = 20

export interface Producer {
  /** Checks access, at the start and then every few seconds. */
  check(caller: Caller): void
  /** The events that are due, or '' for none. With `beat`, the reader needs a sign of life. */
  take(beat: boolean): string
  close(): void
}

const openByCaller = singleton('streams', () => new Map<string, number>())

export function formatEvent(name: string, json: string): string {
  return `event: ${name}\ndata: ${json}\n\n`
}

function count(key: string, by: 1 | -1): void {
  const open = (openByCaller.get(key) ?? 0) + by
  if (open > MAX_STREAMS)
    throw new Problem(429, 'too-many-streams', `The limit is ${MAX_STREAMS} open streams for each caller. Close some.`)
  if (open > 0) openByCaller.set(key, open)
  else openByCaller.delete(key)
  liveMetrics.streams.inc(by)
}

/**
 * Server-sent events. The producer is asked only when the reader can take more, so a slow reader skips states and
 * nothing queues. The stream ends when its caller is no longer signed in.
 */
export function eventStream(
  request: Request,
  caller: Caller,
  start: (wake: () => void, end: () => void) => Producer,
): Response {
  count(caller.key, 1)
  const encoder = new TextEncoder()
  let controller: ReadableStreamDefaultController<Uint8Array>
  let [due, beat, ended, sentAt] = [true, true, false, 0]
  let resume = (): void => {}
  const wake = (): void => {
    due = true
    resume()
  }
  const producer = start(wake, () => end())

  function end({ cancelled = false } = {}): void {
    if (ended) return
    ended = true
    clearInterval(timer)
    cancelShutdown()
    producer.close()
    count(caller.key, -1)
    if (!cancelled) controller.close()
    resume()
  }

  async function recheck(): Promise<void> {
    try {
      const latest = await resolveCaller({ headers: request.headers, method: 'GET', cluster: caller.cluster })
      if (latest.key !== caller.key) return end()
      if (!ended) producer.check(latest)
    } catch (error) {
      if (!isProblem(error) || error.status !== 503) return end()
      producer.check(caller)
    }
  }

  async function pull(): Promise<void> {
    while (!ended) {
      if (!due) await new Promise<void>((resolve) => (resume = resolve))
      const rest = sentAt + COALESCE_MS - Date.now()
      await (rest > 0 ? sleep(Math.min(rest, COALESCE_MS)) : nextTurn())
      if (ended) return
      const text = producer.take(beat)
      due = beat = false
      if (!text) continue
      sentAt = Date.now()
      return controller.enqueue(encoder.encode(text))
    }
  }

  const body = new ReadableStream<Uint8Array>(
    { start: (given) => void (controller = given), pull, cancel: () => end({ cancelled: true }) },
    { highWaterMark: 0 },
  )
  const timer = setInterval(() => {
    beat = true
    wake()
    void recheck()
  }, RECHECK_MS).unref()
  const cancelShutdown = onShutdown(() => end())
  request.signal.addEventListener('abort', () => end())
  // A reader that left while the handler was awaiting fires no later event.
  if (request.signal.aborted) end()
  else producer.check(caller)

  const headers = {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  }
  return new Response(body, { headers })
}
