import { isMislabelled, metricLabel, metricSource, metricTargetType } from '@/lib/core/features/autoscaling/metrics'
import {
  DIRECTIONS,
  type Metric,
  type MetricTarget,
  type Spec,
  TARGET_FIELDS,
} from '@/lib/core/features/autoscaling/spec'
import { notice, type Warning } from '@/lib/core/model/plan'
import { canonicalQuantity } from './canonical-quantity'

/** The provider sends only the field that `type` names, so the type must be the one in force. */
export function providerTarget(metric: Metric): MetricTarget {
  const type = metricTargetType(metric)
  const value = metricSource(metric).target[TARGET_FIELDS[type]]
  return { type, [TARGET_FIELDS[type]]: typeof value === 'string' ? canonicalQuantity(value) : value }
}

/** What Terraform's Kubernetes provider cannot hold, whether directly or through the module. */
export function providerWarnings(spec: Spec): Warning[] {
  const warnings = [
    !spec.behavior &&
      notice(
        'behavior',
        'The provider always sends a behavior. With its defaults, scale-up is 4 pods or 100% per 15 s, and stops as soon as a spike ends.',
      ),
    spec.minReplicas === 0 && notice('min-replicas', 'The provider cannot send a minimum of 0, so it is 1.'),
    ...DIRECTIONS.map((direction) => {
      const tolerance = spec.behavior?.[direction]?.tolerance
      return (
        tolerance !== undefined &&
        notice('tolerance', `The provider has no tolerance, so ${direction}'s ${tolerance} is left out.`)
      )
    }),
    ...(spec.metrics ?? []).map((metric) => {
      const { target } = metricSource(metric)
      const strays = Object.values(TARGET_FIELDS).filter((field) => target[field] !== undefined).length > 1
      const message = `The target of ${metricLabel(metric)} is written as ${metricTargetType(metric)} alone, which is what the controller uses.`
      return (isMislabelled(metric) || strays) && notice('target-type', message)
    }),
  ]
  return warnings.filter((warning) => warning !== false)
}
