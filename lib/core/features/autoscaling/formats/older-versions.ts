import { type MetricType, SOURCES } from '@/lib/core/features/autoscaling/spec'
import { isRecord, pointer, valueAt } from '@/lib/core/model/pointer'

type Json = Record<string, unknown>

/** Metrics before v2beta2 have their name and target as flat fields. Whatever is not known is left for the schema. */
function upgradeMetric(metric: unknown): unknown {
  if (!isRecord(metric) || !Object.hasOwn(SOURCES, String(metric.type))) return metric
  const { key } = SOURCES[metric.type as MetricType]
  const source = metric[key]
  if (!isRecord(source)) return metric
  const { metricName, selector, metricSelector, target: describedObject, ...rest } = source
  const { targetAverageUtilization, targetAverageValue, averageValue, targetValue, ...kept } = rest
  const average = targetAverageValue ?? averageValue
  const target = average
    ? { type: 'AverageValue', averageValue: average }
    : targetValue
      ? { type: 'Value', value: targetValue }
      : { type: 'Utilization', averageUtilization: targetAverageUtilization }
  const named = metricName !== undefined && { metric: { name: metricName, selector: selector ?? metricSelector } }
  return { ...metric, [key]: { ...kept, ...(isRecord(describedObject) && { describedObject }), ...named, target } }
}

/** The behavior annotation has Go's field names: `ScaleUp`, `PeriodSeconds`. */
function lowerKeys(_: string, value: unknown): unknown {
  if (!isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key[0]?.toLowerCase() + key.slice(1), item]))
}

/** autoscaling/v1 holds one CPU target, and carries the rest in annotations as JSON. */
function upgradeV1(hpa: Json, { targetCPUUtilizationPercentage: cpu, ...spec }: Json): Json {
  const annotation = (name: string): string =>
    String(valueAt(hpa, pointer('metadata', 'annotations', `autoscaling.alpha.kubernetes.io/${name}`)) ?? null)
  const metrics = [
    ...[JSON.parse(annotation('metrics')) ?? []].flat(),
    ...(cpu === undefined || cpu === null
      ? []
      : [{ type: 'Resource', resource: { name: 'cpu', targetAverageUtilization: cpu } }]),
  ].map(upgradeMetric)
  return { ...(metrics.length > 0 && { metrics }), behavior: JSON.parse(annotation('behavior'), lowerKeys), ...spec }
}

/** The same HPA in the shape of autoscaling/v2. Throws a SyntaxError if a v1 annotation is not JSON. */
export function upgrade(hpa: Json): Json {
  const { apiVersion, spec } = hpa
  if (!isRecord(spec)) return hpa
  if (apiVersion === 'autoscaling/v1') return { ...hpa, apiVersion: 'autoscaling/v2', spec: upgradeV1(hpa, spec) }
  if (apiVersion !== 'autoscaling/v2beta1') return hpa
  const metrics = Array.isArray(spec.metrics) ? spec.metrics.map(upgradeMetric) : spec.metrics
  return { ...hpa, apiVersion: 'autoscaling/v2', spec: { ...spec, metrics } }
}
