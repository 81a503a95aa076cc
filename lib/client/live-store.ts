import { type LiveStatus, type Message, patchRows, windowRows } from '@/lib/core/live/wire'
import type { ProblemData, Result } from '@/lib/core/model/problem'
import { readEvents } from './read-events'
import { StreamTurns } from './stream-turns'

/** The server sends a sign of life every 4 s. */
const SILENCE_MS = 12_000
const POLL_MS = 2000
/** A hidden tab holds no stream, but its title still shows trouble. */
const HIDDEN_POLL_MS = 30_000

export interface Connection extends LiveStatus {
  /** Set when the stream was refused, as after the sign-in has ended. */
  refusal?: ProblemData
}

/** A tab's end of its one stream. The topics in use make up the stream's URL, so any replica can serve it. */
export class LiveStore {
  readonly results = new Map<string, Result<unknown>>()
  /** Undefined until the first message. */
  connection?: Connection
  /** The server's clock less this one's, so that ages are right on a machine whose clock is not. */
  skew = 0
  private readonly topics = new Map<string, Set<() => void>>()
  private readonly watchers = new Set<() => void>()
  private readonly turns = new StreamTurns(() => this.reopen())
  private open?: { keys: string[]; abort: AbortController }
  private timer?: ReturnType<typeof setTimeout>
  private failures = 0

  constructor() {
    addEventListener('online', () => this.reopen())
  }

  subscribe(key: string, listener: () => void): () => void {
    const listeners = this.topics.get(key) ?? new Set()
    this.topics.set(key, listeners.add(listener))
    this.start()
    return () => {
      listeners.delete(listener)
      this.start()
    }
  }

  watchConnection(listener: () => void): () => void {
    this.watchers.add(listener)
    return () => this.watchers.delete(listener)
  }

  /** Waits for the rest of React's effects, so that a whole page of topics makes one new stream. */
  start(): void {
    queueMicrotask(() => this.settle())
  }

  private settle(): void {
    for (const [key, listeners] of this.topics) {
      if (listeners.size > 0) continue
      this.topics.delete(key)
      this.results.delete(key)
    }
    if ([...this.topics.keys()].join() !== this.open?.keys.join()) this.reopen()
  }

  private reopen(): void {
    clearTimeout(this.timer)
    this.open?.abort.abort()
    this.open = { keys: [...this.topics.keys()], abort: new AbortController() }
    void this.read(this.open.keys, this.open.abort)
  }

  private later(delay: number, lost = false): void {
    clearTimeout(this.timer)
    this.timer = setTimeout(() => {
      if (lost) this.lose()
      this.reopen()
    }, delay)
  }

  private async read(keys: string[], abort: AbortController): Promise<void> {
    // Each topic names its cluster. Only those of the page's own decide whether the page is live.
    const cluster = new URLSearchParams(location.search).get('cluster') ?? ''
    const query = new URLSearchParams({ cluster, topics: `[${keys.join()}]` })
    const heard = new Map<number, unknown>()
    const began = Date.now()
    this.later(SILENCE_MS, true)
    const refusal = await readEvents<Message>(`/api/stream?${query}`, abort.signal, (message) => {
      this.failures = 0
      this.take(message, keys, heard)
      if (this.turns.mayStream || (heard.size < keys.length && Date.now() - began < POLL_MS))
        return this.later(SILENCE_MS, true)
      abort.abort()
      this.later(document.hidden ? HIDDEN_POLL_MS : POLL_MS)
    }).catch(() => undefined)
    if (abort.signal.aborted) return
    this.lose(refusal)
    this.later(refusal ? 5000 : Math.min(4000, 250 * 2 ** this.failures++) * (0.5 + Math.random() / 2))
  }

  private take({ now, status, updates }: Message, keys: string[], heard: Map<number, unknown>): void {
    this.skew = now - Date.now()
    for (const { topic, value, error, patch } of updates) {
      const whole = patch ? { ...(value as object), rows: patchRows(windowRows(heard.get(topic)) ?? [], patch) } : value
      heard.set(topic, whole)
      this.results.set(keys[topic]!, error ? { error } : { value: whole })
      this.topics.get(keys[topic]!)?.forEach((listener) => listener())
    }
    // A new stream says "live" before it has checked anything; that must not end an outage.
    if (!status.live || heard.size > 0 || keys.length === 0) this.setConnection(status)
  }

  private lose(refusal?: ProblemData): void {
    const reason = refusal?.message ?? 'Trimtab’s server is not answering.'
    this.setConnection({ live: false, since: Date.now() + this.skew, reason, refusal })
  }

  private setConnection(next: Connection): void {
    const before = this.connection
    if (before?.live === next.live && before.reason === next.reason) return
    this.connection = { ...next, since: before?.live === next.live ? before.since : next.since }
    this.watchers.forEach((listener) => listener())
  }
}

let store: LiveStore | undefined

export function liveStore(): LiveStore {
  return (store ??= new LiveStore())
}
