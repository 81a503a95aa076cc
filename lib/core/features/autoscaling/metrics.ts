import { formatQuantity, parseQuantity } from '@/lib/core/model/quantity'
import { formatSelector } from '@/lib/core/model/selector'
import {
  type Metric,
  type MetricTarget,
  type MetricType,
  type Reference,
  type Selector,
  SOURCES,
  TARGET_FIELDS,
  type TargetType,
} from './spec'

/** The settings of any of the five types of metric. */
export interface Source {
  name?: string
  container?: string
  describedObject?: Reference
  metric?: { name: string; selector?: Selector }
  target: MetricTarget
}

export function metricSource(metric: Metric): Source {
  return (metric as unknown as Record<string, Source>)[SOURCES[metric.type].key]!
}

export function makeMetric(type: MetricType, source: Source): Metric {
  return { type, [SOURCES[type].key]: source } as unknown as Metric
}

export function isResource(type: MetricType): boolean {
  return type === 'Resource' || type === 'ContainerResource'
}

export function metricName(metric: Metric): string {
  const source = metricSource(metric)
  return source.metric?.name ?? source.name ?? ''
}

/** What is measured, whatever its target. A status entry has the same identity as its metric. */
export function metricIdentity(metric: Metric): string {
  const { container, describedObject, metric: custom } = metricSource(metric)
  const selector = formatSelector(custom?.selector).split(/[,()]/).sort()
  const object = [describedObject?.kind, describedObject?.name]
  return JSON.stringify([metric.type, metricName(metric), container, object, selector])
}

/** The target type that the controller acts on: the field that is set decides, not `target.type`. */
export function metricTargetType(metric: Metric): TargetType {
  const { target } = metricSource(metric)
  const allowed: readonly TargetType[] = SOURCES[metric.type].targets
  const set = allowed.filter((type) => target[TARGET_FIELDS[type]] !== undefined)
  const candidates = set.length > 0 ? set : allowed
  return candidates.includes(target.type) ? target.type : candidates[0]!
}

/** In percent for Utilization, else in the metric's own unit. */
export function metricTargetValue(metric: Metric): number {
  return parseQuantity(metricSource(metric).target[TARGET_FIELDS[metricTargetType(metric)]]) ?? NaN
}

export function isMislabelled(metric: Metric): boolean {
  return metricTargetType(metric) !== metricSource(metric).target.type
}

/** "CPU", "memory of container app", "hits on Ingress shop", "queue_depth{queue=orders}". */
export function metricLabel(metric: Metric): string {
  const { container, describedObject, metric: custom } = metricSource(metric)
  const name = isResource(metric.type) && metricName(metric) === 'cpu' ? 'CPU' : metricName(metric)
  const selector = formatSelector(custom?.selector)
  return [
    selector ? `${name}{${selector}}` : name,
    container && `of container ${container}`,
    describedObject && `on ${describedObject.kind} ${describedObject.name}`,
  ]
    .filter(Boolean)
    .join(' ')
}

/** A value in the unit of the metric's target. */
export function formatValue(metric: Metric, value: number): string {
  if (metricTargetType(metric) === 'Utilization') return `${Math.round(value)}%`
  return formatQuantity(value, isResource(metric.type) && metricName(metric) !== 'cpu' ? 'bytes' : 'count')
}

/** Metrics with the same key take a load in the same unit. */
export function loadKey(metric: Metric): string {
  return `${metricIdentity(metric)} ${metricTargetType(metric)}`
}
