import { CONTROLLER, effectiveMetrics, effectiveRules } from './defaults'
import { makeProposer, type Proposer } from './proposal'
import { RateLimits } from './rate-limits'
import type { Spec } from './spec'
import { Stabilizer } from './stabilizer'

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
export type ReadMetric = (index: number, seconds: number) => number | null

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
  ) {
    this.min = spec.minReplicas ?? 1
    this.max = spec.maxReplicas
    this.proposers = effectiveMetrics(spec).map((metric) => makeProposer(spec, metric))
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
      const total = this.read(index, now)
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
