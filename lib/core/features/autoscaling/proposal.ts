import { parseQuantity } from '@/lib/core/model/quantity'
import { CONTROLLER } from './defaults'
import { isMislabelled, metricSource, metricTargetType, metricTargetValue } from './metrics'
import type { Direction, Metric, Spec } from './spec'

/** The count that one metric asks for, or undefined if the controller could not work it out. */
export type Proposer = (total: number, replicas: number, ready: number) => number | undefined

/** Each container's CPU request, in cores. */
export type CpuRequests = Record<string, number>

export function effectiveTolerance(spec: Spec, direction: Direction): number {
  return parseQuantity(spec.behavior?.[direction]?.tolerance) ?? CONTROLLER.tolerance
}

/** The controller compares whole thousandths, rounded up. The margin absorbs a double's error, as in 1.1 × 1000. */
function thousandths(value: number): number {
  return Math.ceil(value * 1000 * (1 - 4 * Number.EPSILON))
}

/** A metric's mean over `counted` pods, of which `ready` share the total, as the controller truncates it. */
function makeAverager(
  metric: Metric,
  cpuRequests: CpuRequests,
): (total: number, ready: number, counted: number) => number {
  const isPercent = metricTargetType(metric) === 'Utilization'
  const { name, container } = metricSource(metric)
  const requests = Object.entries(cpuRequests).flatMap(([own, cores]) =>
    !container || own === container ? thousandths(cores) : [],
  )
  const requested = requests.reduce((sum, request) => sum + request, 0)
  if (name !== 'cpu' || (isPercent && requested === 0))
    return (total, _, counted) => Math.floor(thousandths(total) / ((isPercent ? 1000 : 1) * counted))
  // Each container's use is rounded up to a whole millicore first, which on a small request is a whole percent.
  if (!isPercent) return (total, ready, counted) => Math.floor((thousandths(total / ready) * ready) / counted)
  return (total, ready, counted) => {
    const used = requests.reduce((sum, request) => sum + thousandths((total * request) / (ready * 100_000)), 0)
    return Math.floor((100 * used * ready) / (requested * counted))
  }
}

/**
 * `total` is the metric summed over all pods; for Utilization, in percent of one pod's request.
 * The order of the floating-point operations is the controller's, since it decides the rounding.
 */
export function makeProposer(spec: Spec, metric: Metric, cpuRequests: CpuRequests = {}): Proposer {
  const low = 1 - effectiveTolerance(spec, 'scaleDown')
  const high = 1 + effectiveTolerance(spec, 'scaleUp')
  const tolerated = (ratio: number): boolean => low <= ratio && ratio <= high
  const type = metricTargetType(metric)
  const target = type === 'Utilization' ? metricTargetValue(metric) : thousandths(metricTargetValue(metric))

  if (metric.type === 'Object' && isMislabelled(metric)) return () => undefined
  if (type === 'Value') {
    return (total, replicas, ready) => {
      const ratio = thousandths(total) / target
      if (replicas === 0) return Math.ceil(ratio)
      return tolerated(ratio) ? replicas : Math.ceil(ratio * ready)
    }
  }
  if (metric.type === 'Object' || metric.type === 'External') {
    return (total, replicas) => {
      const value = thousandths(total)
      return tolerated(value / (target * replicas)) ? replicas : Math.ceil(value / target)
    }
  }

  const average = makeAverager(metric, cpuRequests)
  return (total, replicas, ready) => {
    if (ready === 0) return undefined
    const ratio = average(total, ready, ready) / target
    if (ready === replicas || ratio <= 1) return tolerated(ratio) ? replicas : Math.ceil(ratio * ready)
    // On the way up, pods that are still starting count as idle.
    const damped = average(total, ready, replicas) / target
    return tolerated(damped) || damped < 1 ? replicas : Math.ceil(damped * replicas)
  }
}
