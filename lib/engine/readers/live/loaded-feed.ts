import { dequal } from 'dequal'
import type { Topic } from '@/lib/core/live/topics'
import { type LiveStatus, topicKey } from '@/lib/core/live/wire'
import { isProblem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { Loop } from '@/lib/engine/runtime/loop'
import { type Grant, sharedGrant, SharedState } from './feed'

/** A value that is loaded again and again. It outlasts a passing outage, marked as stale. */
export abstract class LoadedState<Value> extends SharedState {
  protected readonly loop = new Loop(() => this.reload())
  protected value?: Value
  private error?: unknown
  private own: LiveStatus = { live: true, since: Date.now() }

  constructor(private readonly everyMs: number) {
    super()
  }

  read(): Value | undefined {
    if (this.error) throw this.error
    return this.value
  }

  status(): LiveStatus {
    return this.own
  }

  close(): void {
    this.loop.close()
  }

  protected abstract load(): Promise<Value>

  private async reload(): Promise<number> {
    let reason: string | undefined
    try {
      const value = await this.load()
      if (!dequal(value, this.value)) this.value = value
      this.error = undefined
    } catch (error) {
      if (isProblem(error) && (error.status === 503 || error.status === 401)) reason = error.message
      if (!reason || this.value === undefined) this.error = error
    }
    this.own = { live: !reason, since: this.own.live === !reason ? this.own.since : Date.now(), reason }
    this.wake()
    return Date.now() + this.everyMs
  }
}

/** Tells of changes to what a value is made from, and returns the way to stop. */
type Subscribe = (listener: () => void) => () => void

/** Loads come from memory; they are repeated so that revoked access and lapsed leases show. */
const RELOAD_MS = 1000

class Reloaded<Value> extends LoadedState<Value> {
  readonly lingerMs = 0
  private readonly stops: (() => void)[]

  constructor(
    protected readonly load: () => Promise<Value>,
    sources: Subscribe[],
  ) {
    super(RELOAD_MS)
    this.stops = sources.map((subscribe) => subscribe(() => this.loop.wake()))
    this.loop.wake()
  }

  override close(): void {
    super.close()
    for (const stop of this.stops) stop()
  }
}

/** `load` makes the access check itself, each time. */
export function loadedGrant<Value>(
  caller: Caller,
  topic: Topic,
  load: () => Promise<Value>,
  ...sources: Subscribe[]
): Grant<Value> {
  return sharedGrant(
    `${caller.key} ${topicKey(topic)}`,
    () => new Reloaded(load, sources),
    (state) => state.read(),
  )
}
