import type { LiveStatus } from '@/lib/core/live/wire'
import { errorMessage, isProblem, type Result, toProblemData } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { log } from '@/lib/engine/runtime/log'
import type { Feed, Grant } from './feed'

/** One reader's hold on a feed, for as long as its access checks keep passing. */
export class Subscription<Value = unknown> {
  private feed?: Feed<Value>
  private key?: string
  private refusal?: { error: unknown; since: number }
  private checking?: Promise<void>
  private opened = false
  private closed = false

  constructor(
    private readonly grant: (caller: Caller) => Promise<Grant<Value>>,
    private readonly wake: () => void,
  ) {}

  check(caller: Caller): Promise<void> {
    return (this.checking ??= this.renew(caller).finally(() => {
      this.checking = undefined
      this.wake()
    }))
  }

  /** Undefined when there is nothing new to say. While RBAC cannot be asked, nothing more is given out. */
  read(): Result<Value> | undefined {
    if (this.refusal)
      return this.opened && this.isTemporary() ? undefined : { error: toProblemData(this.refusal.error) }
    try {
      const value = this.feed?.read()
      this.opened ||= value !== undefined
      return value === undefined ? undefined : { value }
    } catch (error) {
      if (!isProblem(error)) log.error({ err: error }, 'feed failed')
      return { error: toProblemData(error) }
    }
  }

  status(): LiveStatus {
    const own = this.feed?.status() ?? { live: true, since: 0 }
    if (!this.refusal || !this.isTemporary() || !own.live) return own
    return { live: false, since: this.refusal.since, reason: errorMessage(this.refusal.error) }
  }

  close(): void {
    this.closed = true
    this.drop()
  }

  private async renew(caller: Caller): Promise<void> {
    try {
      const grant = await this.grant(caller)
      // The reader may have left during the check.
      if (this.closed) return
      this.refusal = undefined
      if (grant.key === this.key) return
      const feed = grant.open(this.wake)
      this.drop()
      this.feed = feed
      this.key = grant.key
    } catch (error) {
      this.refusal = { error, since: this.refusal?.since ?? Date.now() }
      if (!this.isTemporary()) this.drop()
    }
  }

  private isTemporary(): boolean {
    const error = this.refusal?.error
    return isProblem(error) && (error.status === 503 || error.code === 'credentials-refused')
  }

  private drop(): void {
    this.feed?.close()
    this.feed = this.key = undefined
  }
}

/** Reads a feed once: when `enough` holds, or with whatever there is at the deadline. */
export async function readOnce<Value>(
  caller: Caller,
  grant: (caller: Caller) => Promise<Grant<Value>>,
  { waitMs, enough = () => true }: { waitMs: number; enough?: (value: Value) => boolean },
): Promise<{ result?: Result<Value>; status: LiveStatus }> {
  let wake = (): void => {}
  let late = false
  const timer = setTimeout(() => ((late = true), wake()), waitMs)
  const subscription = new Subscription(grant, () => wake())
  void subscription.check(caller)
  try {
    for (;;) {
      await new Promise<void>((resolve) => (wake = resolve))
      const result = subscription.read()
      if (late || (result && (result.error || enough(result.value)))) return { result, status: subscription.status() }
    }
  } finally {
    clearTimeout(timer)
    subscription.close()
  }
}
