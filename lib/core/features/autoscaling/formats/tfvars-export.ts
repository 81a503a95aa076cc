import { effectiveMetrics, effectiveRules } from '@/lib/core/features/autoscaling/defaults'
import { metricLabel, metricName, metricSource } from '@/lib/core/features/autoscaling/metrics'
import { type Autoscaler, DIRECTIONS, type Metric } from '@/lib/core/features/autoscaling/spec'
import { notice, type Warning } from '@/lib/core/model/plan'
import { type Body, writeHcl } from '@/lib/core/model/hcl'
import { providerTarget } from './provider-limits'

function toEntry(metric: Metric): Body {
  const { describedObject, metric: custom } = metricSource(metric)
  // The module fails to plan without `matchLabels`, and fills in a utilization of 75 unless it is 0.
  const matchLabels = custom?.selector?.matchLabels ?? {}
  const chosen = providerTarget(metric)
  const target = { ...chosen, averageUtilization: chosen.averageUtilization ?? 0 }
  if (!describedObject)
    return { type: metric.type, name: metricName(metric), metric: custom && { matchLabels }, target }
  const { apiVersion = 'v1', kind, name } = describedObject
  const identity = { name: metricName(metric), matchLabels, selector: { matchLabels } }
  return { type: metric.type, name, describedObject: { apiVersion, kind }, metric: identity, target }
}

export function exportTfvars({ metadata, spec }: Autoscaler): string {
  const rules = DIRECTIONS.map((direction) => [direction, { ...effectiveRules(spec, direction), tolerance: undefined }])
  return writeHcl({
    podResourceType: spec.scaleTargetRef.kind.toLowerCase(),
    podResourceTypeConfig: { minReplicas: spec.minReplicas || 1, maxReplicas: spec.maxReplicas },
    consistency: {
      hard: { namespace: metadata.namespace ?? 'default', namespaceUniqueName: spec.scaleTargetRef.name },
      soft: { labels: metadata.labels ?? {} },
    },
    horizontalPodAutoscaler: {
      enabled: true,
      metrics: effectiveMetrics(spec)
        .filter(({ type }) => type !== 'ContainerResource')
        .map(toEntry),
      behavior: Object.fromEntries(rules),
    },
  })
}

/** What the module cannot hold, beyond the provider's own limits. */
export function moduleWarnings({ metadata, spec }: Autoscaler): Warning[] {
  const { kind, name } = spec.scaleTargetRef
  const metrics = effectiveMetrics(spec)
  const warnings = [
    !['Deployment', 'StatefulSet'].includes(kind) && notice('kind', `The module makes no autoscaler for a ${kind}.`),
    (spec.minReplicas || 1) >= spec.maxReplicas &&
      notice(
        'pinned',
        'The module deletes its autoscaler unless minReplicas is below maxReplicas, and these are equal.',
      ),
    metadata.name !== name &&
      notice('name', `The module names the autoscaler after its workload: ${name}, not ${metadata.name}.`),
    metadata.annotations !== undefined &&
      notice('annotations', 'The module sets no annotations, so they are left out.'),
    metrics.every(({ type }) => type === 'ContainerResource') &&
      notice('no-metrics', 'No metric is left, so Kubernetes will use 80% CPU.'),
    ...metrics.flatMap((metric) => [
      metric.type === 'ContainerResource' &&
        notice(
          'container-metric',
          `The module has no ContainerResource metrics, so ${metricLabel(metric)} is left out.`,
        ),
      metric.type === 'Object' &&
        notice(
          'object-metric',
          `The module fails to plan an Object metric such as ${metricLabel(metric)} until its variable declares metric.name and metric.selector.`,
        ),
      Boolean(metricSource(metric).metric?.selector?.matchExpressions?.length) &&
        notice(
          'match-expressions',
          `The module has no matchExpressions, so those of ${metricLabel(metric)} are left out.`,
        ),
    ]),
  ]
  return warnings.filter((warning) => warning !== false)
}
