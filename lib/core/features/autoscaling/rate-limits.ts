import { effectiveRules, type FullRules } from './defaults'
import { type Direction, DIRECTIONS, type Spec } from './spec'

interface ScaleEvent {
  seconds: number
  change: number
}

/** The net change over one policy's period: the sum of the events from index `first` on. */
interface Period {
  first: number
  change: number
}

/** How far a spec's rate policies let the count move, given the autoscaler's own recent changes. */
export class RateLimits {
  private readonly events: ScaleEvent[] = []
  private readonly slots: Record<Direction, number[]> = { scaleUp: [], scaleDown: [] }
  private readonly rules: Record<Direction, FullRules>
  private readonly periods = new Map<number, Period>()

  constructor(spec: Spec) {
    this.rules = { scaleUp: effectiveRules(spec, 'scaleUp'), scaleDown: effectiveRules(spec, 'scaleDown') }
    for (const { periodSeconds } of DIRECTIONS.flatMap((direction) => this.rules[direction].policies)) {
      this.periods.set(periodSeconds, { first: 0, change: 0 })
    }
  }

  /** The furthest count allowed now in that direction. */
  limit(direction: Direction, now: number, replicas: number): number {
    const { selectPolicy, policies } = this.rules[direction]
    if (selectPolicy === 'Disabled') return replicas
    const up = direction === 'scaleUp'
    const limits = policies.map(({ type, value, periodSeconds }) => {
      const base = replicas - this.changeWithin(periodSeconds, now)
      if (type === 'Pods') return up ? base + value : base - value
      // In this form 25 + 12% is 29 and 10 − 80% is 1, as in the controller.
      return up ? Math.ceil(base * (1 + value / 100)) : Math.trunc(base * (1 - value / 100))
    })
    const chosen = up === (selectPolicy === 'Max') ? Math.max(...limits) : Math.min(...limits)
    return up ? Math.max(chosen, replicas) : Math.min(chosen, replicas)
  }

  /**
   * The controller overwrites an event once it is older than the longest period of its own direction, even if a
   * policy of the other direction would still have counted it.
   */
  record(now: number, change: number): void {
    const direction = change > 0 ? 'scaleUp' : 'scaleDown'
    const longest = Math.max(...this.rules[direction].policies.map((policy) => policy.periodSeconds))
    const slots = this.slots[direction]
    const reused = slots.findLastIndex((index) => this.events[index]!.seconds <= now - longest)
    if (reused >= 0) this.forget(slots[reused]!)
    slots[reused >= 0 ? reused : slots.length] = this.events.length
    this.events.push({ seconds: now, change })
    for (const period of this.periods.values()) period.change += change
  }

  private forget(index: number): void {
    const event = this.events[index]!
    for (const period of this.periods.values()) if (period.first <= index) period.change -= event.change
    event.change = 0
  }

  private changeWithin(seconds: number, now: number): number {
    const period = this.periods.get(seconds)!
    while ((this.events[period.first]?.seconds ?? Infinity) <= now - seconds) {
      period.change -= this.events[period.first++]!.change
    }
    return period.change
  }
}
