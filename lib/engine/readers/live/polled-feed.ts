import { dequal } from 'dequal'
import type { Topic } from '@/lib/core/live/topics'
import { type LiveStatus, topicKey } from '@/lib/core/live/wire'
import { errorMessage, isProblem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { changeEvents } from '@/lib/engine/changes/journal'
import { type Grant, sharedGrant, SharedState } from './feed'

/** Other replicas' writes show only in the store. */
const POLL_MS = 1000
const LEAST_GAP_MS = 50

/** A value that no watch covers, loaded again every second, and at once when this process saves a change. */
class Polled<Value> extends SharedState {
  readonly lingerMs = 0
  private value?: Value
  private error?: unknown
  private own: LiveStatus = { live: true, since: Date.now() }
  private timer?: NodeJS.Timeout
  private state: 'idle' | 'loading' | 'again' | 'closed' = 'idle'
  private readonly hurry = (): void => this.schedule(LEAST_GAP_MS)

  constructor(private readonly load: () => Promise<Value>) {
    super()
    changeEvents.on('saved', this.hurry)
    this.schedule(0)
  }

  read(): Value | undefined {
    if (this.error) throw this.error
    return this.value
  }

  status(): LiveStatus {
    return this.own
  }

  close(): void {
    this.state = 'closed'
    clearTimeout(this.timer)
    changeEvents.off('saved', this.hurry)
  }

  private schedule(delay: number): void {
    if (this.state === 'loading') this.state = 'again'
    if (this.state !== 'idle') return
    clearTimeout(this.timer)
    this.timer = setTimeout(() => void this.reload(), delay).unref()
  }

  private async reload(): Promise<void> {
    this.state = 'loading'
    let reason: string | undefined
    try {
      const value = await this.load()
      if (!dequal(value, this.value)) this.value = value
      this.error = undefined
    } catch (error) {
      if (isProblem(error) && error.status === 503) reason = errorMessage(error)
      if (!reason || this.value === undefined) this.error = error
    }
    this.own = { live: !reason, since: this.own.live === !reason ? this.own.since : Date.now(), reason }
    this.wake()
    const state = this.state as typeof this.state | 'again' | 'closed'
    if (state === 'closed') return
    this.state = 'idle'
    this.schedule(state === 'again' ? LEAST_GAP_MS : POLL_MS)
  }
}

/** `load` makes the access check itself, each time. */
export function polledGrant<Value>(caller: Caller, topic: Topic, load: () => Promise<Value>): Grant<Value> {
  return sharedGrant(
    `${caller.key} ${topicKey(topic)}`,
    () => new Polled(load),
    (state) => state.read(),
  )
}
