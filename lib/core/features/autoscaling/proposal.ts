import { parseQuantity } from '@/lib/core/model/quantity'
import { CONTROLLER } from './defaults'
import { isMislabelled, metricTargetType, metricTargetValue } from './metrics'
import type { Direction, Metric, Spec } from './spec'

/** The count that one metric asks for, or undefined if the controller could not work it out. */
export type Proposer = (total: number, replicas: number, ready: number) => number | undefined

export function effectiveTolerance(spec: Spec, direction: Direction): number {
  return parseQuantity(spec.behavior?.[direction]?.tolerance) ?? CONTROLLER.tolerance
}

/** The controller compares whole thousandths, rounded up. The margin absorbs a double's error, as in 1.1 × 1000. */
function thousandths(value: number): number {
  return Math.ceil(value * 1000 * (1 - 4 * Number.EPSILON))
}

/**
 * `total` is the metric summed over all pods; for Utilization, in percent of one pod's request.
 * The order of the floating-point operations is the controller's, since it decides the rounding.
 */
export function makeProposer(spec: Spec, metric: Metric): Proposer {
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

  const unit = type === 'Utilization' ? 1000 : 1
  return (total, replicas, ready) => {
    if (ready === 0) return undefined
    const value = thousandths(total)
    const ratio = Math.floor(value / (unit * ready)) / target
    if (ready === replicas || ratio <= 1) return tolerated(ratio) ? replicas : Math.ceil(ratio * ready)
    // On the way up, pods that are still starting count as idle.
    const damped = Math.floor(value / (unit * replicas)) / target
    return tolerated(damped) || damped < 1 ? replicas : Math.ceil(damped * replicas)
  }
}
