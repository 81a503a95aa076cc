import type { LogSource } from '@/lib/core/features/logs/log-sources'
import { type Batch, LOG_LIMITS, type LogStatus } from '@/lib/core/features/logs/log-wire'
import { Follower, type Reading } from './follower'

/** A deleted pod's last words may still be on their way. */
const DRAIN_MS = 2000

function keyOf({ uid, container }: LogSource): string {
  return `${uid}/${container}`
}

/** One viewer's followers. A container keeps its place while its pod lasts, and new ones take the places left. */
export class MergedLog {
  private readonly followers = new Map<string, Follower>()
  private leaving: { follower: Follower; until: number }[] = []

  constructor(
    private readonly reading: Reading,
    private readonly container?: string,
  ) {}

  follow(sources: LogSource[]): LogStatus {
    const chosen = sources.filter(({ container }) => !this.container || container === this.container)
    const readable = chosen.filter((source) => (this.reading.previous ? source.previousRun : source.run))
    const wanted = new Map(readable.map((source) => [keyOf(source), source]))
    for (const [key, follower] of this.followers) {
      if (wanted.has(key)) continue
      this.followers.delete(key)
      this.leaving.push({ follower, until: Date.now() + DRAIN_MS })
    }
    for (const [key, source] of wanted) {
      const follower = this.followers.get(key)
      if (follower) follower.source = source
      else if (this.followers.size < LOG_LIMITS.containers) this.followers.set(key, new Follower(this.reading, source))
    }
    return {
      containers: [...new Set(sources.map(({ container }) => container))].sort(),
      following: [...this.followers.values()].map(({ source: { pod, container }, problem }) => ({
        pod,
        container,
        problem,
      })),
      omitted: wanted.size - this.followers.size,
      waiting: chosen.length - readable.length,
    }
  }

  take(): Batch[] {
    const now = Date.now()
    const batches = this.all().map(({ source: { pod, container }, queue, previousRun }) => ({
      pod,
      container,
      previousRun,
      lines: queue.take(now),
    }))
    for (const { follower, until } of this.leaving) if (until <= now) follower.close()
    this.leaving = this.leaving.filter(({ until }) => until > now)
    return batches.filter(({ lines }) => lines.length > 0)
  }

  close(): void {
    for (const follower of this.all()) follower.close()
  }

  private all(): Follower[] {
    return [...this.leaving.map(({ follower }) => follower), ...this.followers.values()]
  }
}
