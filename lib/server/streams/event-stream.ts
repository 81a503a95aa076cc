import type { ServerResponse } from 'node:http'
import { isProblem, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { log } from '@/lib/engine/runtime/log'
import { liveMetrics } from '@/lib/engine/runtime/metrics'
import { onShutdown } from '@/lib/engine/runtime/shutdown'
import { singleton } from '@/lib/engine/runtime/singleton'
import { resolveCaller } from '@/lib/server/auth/caller'

export const MAX_STREAMS = 1500
/** Also the heartbeat. Access answers are up to 15 s old, so revoked access ends well within 30 s. */
export const RECHECK_MS = 4000
/** A change goes out at once. The pause after it is as long as sending took, so a crowd gets fewer, larger messages. */
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [8, 100]
/** What next.config.js gives every route that goes through Next. */
const GUARD_HEADERS = {
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
}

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

/** Where a stream's events go. */
interface Sink {
  /** False if it can take no more until it calls `ready`. */
  write(text: string): boolean
  end(): void
}

interface Tap {
  /** The sink can take more. */
  ready(sink: Sink): void
  end(): void
}

const taps = new WeakMap<Response, Tap>()
const waiting = new Set<() => void>()
let [flushing, quietUntil] = [false, 0]

/** All streams that are due go out in one pass, so viewers stay in step and share the work of each update. */
function flush(): void {
  const [began, due] = [performance.now(), [...waiting]]
  waiting.clear()
  flushing = false
  for (const send of due) send()
  const ended = performance.now()
  quietUntil = ended + Math.max(SHORTEST_PAUSE_MS, Math.min(ended - began, LONGEST_PAUSE_MS))
}

function sendSoon(send: () => void): void {
  waiting.add(send)
  if (flushing) return
  flushing = true
  const rest = quietUntil - performance.now()
  if (rest > 0) setTimeout(flush, rest)
  else setImmediate(flush)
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
  let sink: Sink | undefined
  let [due, beat, ended, full] = [true, true, false, true]
  const wake = (): void => {
    due = true
    if (!full) sendSoon(send)
  }
  const producer = start(wake, end)

  function end(): void {
    if (ended) return
    ended = true
    clearInterval(timer)
    cancelShutdown()
    producer.close()
    count(caller.key, -1)
    sink?.end()
  }

  function send(): void {
    if (ended) return
    try {
      const text = producer.take(beat)
      due = beat = false
      if (text && !ended) full = !sink!.write(text)
    } catch (error) {
      log.error({ err: error }, 'A stream failed')
      end()
    }
  }

  function ready(given: Sink): void {
    ;[sink, full] = [given, false]
    if (ended) sink.end()
    else if (due) wake()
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

  const timer = setInterval(() => {
    beat = true
    wake()
    void recheck()
  }, RECHECK_MS).unref()
  const cancelShutdown = onShutdown(end)
  request.signal.addEventListener('abort', end)
  // A reader that left while the handler was awaiting fires no later event.
  if (request.signal.aborted) end()
  else producer.check(caller)

  const body = new ReadableStream<Uint8Array>(
    {
      pull: (controller) =>
        ready({ write: (text) => (controller.enqueue(Buffer.from(text)), false), end: () => controller.close() }),
      cancel: () => ((sink = undefined), end()),
    },
    { highWaterMark: 0 },
  )
  const headers = {
    'content-type': 'text/event-stream',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  }
  const response = new Response(body, { headers })
  taps.set(response, { ready, end })
  return response
}

/** Sends a reply with no web stream in between. */
export async function writeToSocket(response: Response, outgoing: ServerResponse): Promise<void> {
  outgoing.writeHead(response.status, { ...Object.fromEntries(response.headers), ...GUARD_HEADERS })
  const tap = taps.get(response)
  if (!tap) return void outgoing.end(await response.text())
  if (outgoing.destroyed) return tap.end()
  function write(text: string): boolean {
    // Left alone, Node would hold this back until the whole crowd's messages are made.
    outgoing.cork()
    const hasRoom = outgoing.write(text)
    outgoing.uncork()
    return hasRoom
  }
  const sink = { write, end: () => void outgoing.end() }
  outgoing.on('close', tap.end).on('drain', () => tap.ready(sink))
  tap.ready(sink)
}
