import { CONTROLLER, effectiveMetrics, effectiveRules, type FullRules } from './defaults'
import { type CpuRequests, makeProposer, type Proposer } from './proposal'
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
class RateLimits {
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

/** The highest or the lowest recommendation of the last `seconds`, in constant time for each sync. */
class Stabilizer {
  private readonly times: number[] = []
  private readonly counts: number[] = []
  private first = 0
  private end = 0

  constructor(
    private readonly seconds: number,
    private readonly keeps: 'highest' | 'lowest',
  ) {}

  /** Records a recommendation and gives the window's extreme, which always takes this one into account. */
  record(now: number, count: number): number {
    const { times, counts } = this
    const sign = this.keeps === 'highest' ? 1 : -1
    while (this.first < this.end && times[this.first]! <= now - this.seconds) this.first++
    while (this.first < this.end && sign * counts[this.end - 1]! <= sign * count) this.end--
    times[this.end] = now
    counts[this.end++] = count
    return counts[this.first]!
  }
}

/** Why a sync gave its count, by the name of the HPA's own condition where it has one. */
export const REASONS = {
  Initial: 'The count at the start.',
  ScalingDisabled: 'A workload at 0 switches its autoscaler off.',
  AboveMaximum: 'The count was above the maximum.',
  BelowMinimum: 'The count was below the minimum.',
  FailedGetMetric: 'A metric cannot be read, so the count holds.',
  DesiredWithinRange: 'The count fits the load.',
  AboveTarget: 'Load is above the target.',
  BelowTarget: 'Load is below the target.',
  ScaleUpStabilized: 'Waiting for load to stay high through the scale-up window.',
  ScaleDownStabilized: 'Load was higher within the scale-down window.',
  ScaleUpLimit: 'Held back by the scale-up rules.',
  ScaleDownLimit: 'Held back by the scale-down rules.',
  TooManyReplicas: 'Held at the maximum.',
  TooFewReplicas: 'Held at the minimum.',
} as const

export type Reason = keyof typeof REASONS

export interface Decision {
  replicas: number
  reason: Reason
  /** What the metrics asked for, before windows, rates and bounds. */
  wanted?: number
}

/** The total of the metric at that index of the spec, or null if reading it fails. */
export type ReadMetric = (index: number, seconds: number, ready: number) => number | null

/** Kubernetes' horizontal controller for one HPA, with the history that it keeps between syncs. */
export class Controller {
  private readonly min: number
  private readonly max: number
  private readonly proposers: Proposer[]
  private readonly lowest: Stabilizer
  private readonly highest: Stabilizer
  /** Absent without `behavior`, where the controller takes an older path. */
  private readonly rates?: RateLimits
  private started = false

  constructor(
    spec: Spec,
    private readonly read: ReadMetric,
    cpuRequests?: CpuRequests,
  ) {
    this.min = spec.minReplicas ?? 1
    this.max = spec.maxReplicas
    this.proposers = effectiveMetrics(spec).map((metric) => makeProposer(spec, metric, cpuRequests))
    this.lowest = new Stabilizer(effectiveRules(spec, 'scaleUp').stabilizationWindowSeconds, 'lowest')
    const down = spec.behavior
      ? effectiveRules(spec, 'scaleDown').stabilizationWindowSeconds
      : CONTROLLER.downWindowSeconds
    this.highest = new Stabilizer(down, 'highest')
    this.rates = spec.behavior && new RateLimits(spec)
  }

  sync(now: number, replicas: number, ready: number): Decision {
    if (!this.started) this.stabilize(now, replicas, replicas)
    this.started = true
    const decision = this.decide(now, replicas, ready)
    if (decision.replicas !== replicas) this.rates?.record(now, decision.replicas - replicas)
    return decision
  }

  private decide(now: number, replicas: number, ready: number): Decision {
    if (replicas === 0 && this.min > 0) return { replicas, reason: 'ScalingDisabled' }
    if (replicas > this.max) return { replicas: this.max, reason: 'AboveMaximum' }
    if (replicas < this.min) return { replicas: this.min, reason: 'BelowMinimum' }
    const wanted = this.propose(now, replicas, ready)
    if (wanted === undefined) return { replicas, reason: 'FailedGetMetric' }

    const stable = this.stabilize(now, replicas, wanted)
    if (stable > replicas) {
      const limit = this.rates ? this.rates.limit('scaleUp', now, replicas) : Math.max(2 * replicas, 4)
      if (stable > limit && limit < this.max) return { replicas: limit, reason: 'ScaleUpLimit', wanted }
      if (stable > this.max) return { replicas: this.max, reason: 'TooManyReplicas', wanted }
    } else if (stable < replicas) {
      const limit = this.rates ? this.rates.limit('scaleDown', now, replicas) : 0
      if (stable < limit && limit > this.min) return { replicas: limit, reason: 'ScaleDownLimit', wanted }
      if (stable < this.min) return { replicas: this.min, reason: 'TooFewReplicas', wanted }
    }
    if (stable !== wanted) {
      return { replicas: stable, reason: stable < wanted ? 'ScaleUpStabilized' : 'ScaleDownStabilized', wanted }
    }
    if (stable === replicas) return { replicas, reason: 'DesiredWithinRange', wanted }
    return { replicas: stable, reason: stable > replicas ? 'AboveTarget' : 'BelowTarget', wanted }
  }

  /** The largest proposal. A broken metric blocks scale-down only. */
  private propose(now: number, replicas: number, ready: number): number | undefined {
    let largest = -1
    let failed = false
    for (let index = 0; index < this.proposers.length; index++) {
      const total = this.read(index, now, ready)
      const proposal = total === null ? undefined : this.proposers[index]!(total, replicas, ready)
      if (proposal === undefined) failed = true
      else largest = Math.max(largest, proposal)
    }
    return failed && largest < replicas ? undefined : largest
  }

  private stabilize(now: number, replicas: number, wanted: number): number {
    const highest = this.highest.record(now, wanted)
    const lowest = this.lowest.record(now, wanted)
    return this.rates ? Math.min(Math.max(replicas, lowest), highest) : highest
  }
}
