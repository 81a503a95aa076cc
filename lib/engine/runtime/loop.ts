/** Time, as a part that tests can replace. */
export interface Clock {
  now(): number
  /** Returns the way to cancel. */
  at(time: number, run: () => void): () => void
}

/** Timers stand still while a laptop sleeps, so a long wait looks at the wall clock this often. */
const LONGEST_TIMER_MS = 30_000

export const systemClock: Clock = {
  now: () => Date.now(),
  at(time, run) {
    let timer: NodeJS.Timeout
    const arm = (): void => {
      const left = time - Date.now()
      timer = setTimeout(left > LONGEST_TIMER_MS ? arm : run, Math.min(Math.max(left, 0), LONGEST_TIMER_MS)).unref()
    }
    arm()
    return () => clearTimeout(timer)
  },
}

const LEAST_REST_MS = 50
const LONGEST_REST_MS = 2500

/**
 * Runs `work` when it is woken, or at the time that its last run returned, and never twice at once. Any number of
 * wakes during a run give one more. It rests after each run, the longer the more that cost.
 */
export class Loop {
  private state: 'idle' | 'busy' | 'again' | 'closed' = 'idle'
  private cancel?: () => void

  /** `work` must not throw. */
  constructor(
    private readonly work: () => Promise<number | undefined>,
    private readonly clock = systemClock,
  ) {}

  wake(): void {
    if (this.state === 'busy') this.state = 'again'
    if (this.state === 'idle') void this.run()
  }

  close(): void {
    this.state = 'closed'
    this.cancel?.()
  }

  private async run(): Promise<void> {
    this.state = 'busy'
    this.cancel?.()
    const began = performance.now()
    const due = await this.work()
    const rest = Math.min(Math.max(LEAST_REST_MS, 2 * (performance.now() - began)), LONGEST_REST_MS)
    setTimeout(() => {
      if (this.state === 'again') return void this.run()
      if (this.state === 'closed') return
      this.state = 'idle'
      if (due !== undefined) this.cancel = this.clock.at(due, () => this.wake())
    }, rest).unref()
  }
}
