import { setTimeout as sleep } from 'node:timers/promises'
import { LineQueue, LineSplitter } from '@/lib/core/features/logs/lines'
import { logPath, type LogSource } from '@/lib/core/features/logs/log-sources'
import { LOG_LIMITS, type WireLine } from '@/lib/core/features/logs/log-wire'
import { isProblem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { httpStatusOf, stream } from '@/lib/engine/readers/kube/request'

const LOOK_MS = 250
const RETRY_MS = 3000
/** A frozen connection looks just like a quiet container. */
const QUIET_MS = 60_000

export interface Reading {
  /** The latest, whose credentials may have been renewed. */
  caller: Caller
  namespace: string
  previous: boolean
  /** The time of the last line that the viewer has from an earlier stream. */
  resumeAt?: number
}

/** Reads one container's log as the caller, through its restarts and through broken connections. */
export class Follower {
  queue = new LineQueue()
  /** The previous run that the queue's lines are of. */
  previousRun?: string
  /** Why it cannot be read just now. */
  problem?: string
  private lastAt?: number
  private readonly closing = new AbortController()

  constructor(
    private readonly reading: Reading,
    /** Replace it as the pod changes. */
    public source: LogSource,
  ) {
    // It ends only by the rejection that closing causes.
    this.follow().catch(() => {})
  }

  close(): void {
    this.closing.abort()
  }

  private get run(): string | undefined {
    return this.reading.previous ? this.source.previousRun : this.source.run
  }

  private async follow(): Promise<never> {
    await this.catchUp()
    for (;;) {
      const { run } = this
      if (this.reading.previous && run !== this.previousRun) [this.previousRun, this.queue] = [run, new LineQueue()]
      const retryAt = Date.now() + RETRY_MS
      const whole = await this.read(this.reading.previous).then(
        () => true,
        (error: unknown) => {
          // A break is mended without a word. 400 and 404: the container is between runs, or has just gone.
          const refused = isProblem(error) && ![400, 404].includes(httpStatusOf(error) ?? 0)
          this.problem = refused ? error.message : undefined
          return false
        },
      )
      // A running container's log also ends when it is rotated, or when a proxy tires of the connection.
      const unfinished = (): boolean => !whole || (this.source.running && !this.reading.previous)
      do await sleep(LOOK_MS, undefined, { signal: this.closing.signal, ref: false })
      while (this.run === run && !(unfinished() && Date.now() > retryAt))
    }
  }

  /** A run that ended while the viewer was away has last words that only its previous log still holds. */
  private async catchUp(): Promise<void> {
    const { previous, resumeAt = Infinity } = this.reading
    const { run, previousRun, previousEndedAt = 0 } = this.source
    // Its end is cut to whole seconds.
    if (previous || !previousRun || previousRun === run || previousEndedAt + 1000 < resumeAt) return
    // If that fails, the viewer finds no line that it knows, and marks the gap.
    await this.read(true).catch(() => {})
    if (this.lastAt) this.queue.add([{ at: this.lastAt + 0.001, text: '', restarted: true }])
    this.lastAt = undefined
  }

  private async read(previous: boolean): Promise<void> {
    const { caller, namespace } = this.reading
    const { pod, container } = this.source
    let seen = this.lastAt
    const from =
      seen === undefined || previous
        ? { tailLines: LOG_LIMITS.tail }
        : { sinceTime: new Date(seen).toISOString().replace(/\.\d+/, '') }
    const query = { container, previous, follow: !previous, timestamps: true, ...from }
    const body = await stream(caller, { path: logPath(namespace, pod), query, signal: this.closing.signal })
    this.problem = undefined
    const splitter = new LineSplitter(seen ?? Date.now())
    const keep = (lines: WireLine[]): void => {
      // sinceTime is in whole seconds, so the first lines may be repeats.
      const start = lines.findIndex(({ at }) => seen === undefined || at > seen)
      if (start < 0) return
      seen = undefined
      this.lastAt = Math.max(lines.at(-1)!.at, this.lastAt ?? 0)
      this.queue.add(lines.slice(start))
    }
    const quiet = setTimeout(() => body.destroy(), QUIET_MS).unref()
    try {
      for await (const chunk of body.setEncoding('utf8')) {
        quiet.refresh()
        keep(splitter.push(chunk))
      }
      keep(splitter.end())
    } finally {
      clearTimeout(quiet)
    }
  }
}
