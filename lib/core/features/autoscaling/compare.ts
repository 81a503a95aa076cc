import { effectiveMetrics } from './defaults'
import type { Load } from './loads'
import { loadKey, metricSource, metricTargetType, metricTargetValue } from './metrics'
import type { PresentLoad } from './present-load'
import type { CpuRequests } from './proposal'
import { type Moment, simulate } from './simulate'
import type { Metric, Spec } from './spec'

export interface Scenario {
  /** The metric that the load is a total of. */
  metric: Metric
  load: Load
  /** The load that one ready pod can carry. */
  podCapacity: number
  startupSeconds: number
  syncPeriodSeconds: number
  /** A policy's other metrics stay at these readings, or at 0 without one. */
  present?: PresentLoad
  cpuRequests?: CpuRequests
}

export interface Outcome {
  moments: Moment[]
  /** How long the ready pods could not carry the load. */
  secondsUnderCapacity: number
  podHours: number
  changes: number
}

/** A pod is full at its whole request. For other metrics, only the target says what it can carry. */
export function usualCapacity(metric: Metric): number {
  return Math.max(metricTargetValue(metric), metricTargetType(metric) === 'Utilization' ? 100 : 0)
}

/** How a policy, or a fixed count, fares under a load. A policy starts settled on the first value. */
export function outcomeOf(policy: Spec | number, scenario: Scenario): Outcome {
  const { metric, load, podCapacity, startupSeconds, syncPeriodSeconds, present, cpuRequests } = scenario
  const spec = typeof policy === 'number' ? { minReplicas: policy, maxReplicas: policy } : policy
  const metrics = effectiveMetrics(spec)
  const same = metrics.findIndex((other) => loadKey(other) === loadKey(metric))
  const driven = Math.max(same, 0)
  const target = metricTargetValue(metrics[driven]!)
  // A policy on another metric gets as many pods' worth of load on its first one.
  const scale = same < 0 ? target / metricTargetValue(metric) : 1
  const settled = Math.ceil(((load.at(0) ?? 0) * scale) / target)
  const steady = metrics.map((other) => {
    const total = present?.totals[loadKey(other)] ?? 0
    // Work spreads over more pods, but each new pod brings memory of its own.
    const perPod = metricSource(other).name === 'memory' && present ? total / present.pods : undefined
    return (ready: number): number => (perPod === undefined ? total : perPod * ready)
  })
  const moments = simulate({
    spec,
    initialReplicas: Math.min(Math.max(settled, spec.minReplicas ?? 1), spec.maxReplicas),
    durationSeconds: load.durationSeconds,
    syncPeriodSeconds,
    startupSeconds,
    cpuRequests,
    read: (index, seconds, ready) => {
      if (index !== driven) return steady[index]!(ready)
      const total = load.at(seconds)
      return total === null ? null : total * scale
    },
  })

  const outcome = { moments, secondsUnderCapacity: 0, podHours: 0, changes: 0 }
  let before = moments[0]!.replicas
  for (const { seconds, replicas, ready } of moments) {
    const lasts = Math.min(syncPeriodSeconds, load.durationSeconds - seconds)
    if ((load.at(seconds) ?? 0) > ready * podCapacity) outcome.secondsUnderCapacity += lasts
    outcome.podHours += (replicas * lasts) / 3600
    if (replicas !== before) outcome.changes++
    before = replicas
  }
  return outcome
}
