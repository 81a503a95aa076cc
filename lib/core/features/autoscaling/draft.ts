import type { z } from 'zod'
import { pointer, withValues } from '@/lib/core/model/pointer'
import { parseSelector } from '@/lib/core/model/selector'
import { DEFAULT_METRIC, effectiveRules } from './defaults'
import { isResource, makeMetric, metricSource, metricTargetType, type Source } from './metrics'
import {
  compact,
  type Direction,
  type Metric,
  type MetricType,
  type RatePolicy,
  SOURCES,
  type Spec,
  TARGET_FIELDS,
  type TargetType,
} from './spec'

/**
 * What the form edits: the spec itself, changed one path at a time, so that nothing else can change.
 * Until it is read, a field may be blank or hold the text that was typed in place of a number or a selector.
 */
export type Draft = Spec

export type FieldKind = 'number' | 'text' | 'selector'

/** Plain equalities become `matchLabels`, which every metrics adapter and Terraform module understands. */
function typedSelector(text: string): unknown {
  try {
    const terms = parseSelector(text)
    const labels = terms.filter(
      (term) =>
        term.operator === 'In' && term.values?.length === 1 && terms.find(({ key }) => key === term.key) === term,
    )
    const expressions = terms.filter((term) => !labels.includes(term))
    return {
      ...(labels.length > 0 && { matchLabels: Object.fromEntries(labels.map(({ key, values }) => [key, values![0]])) }),
      ...(expressions.length > 0 && { matchExpressions: expressions }),
    }
  } catch {
    return text
  }
}

/** The value to put in a draft for what was typed. Blank is absent, which is not zero. */
export function typedValue(kind: FieldKind, typed: string): unknown {
  const text = typed.trim()
  if (text === '') return undefined
  if (kind === 'selector') return typedSelector(text)
  return kind === 'number' && /^-?\d+$/.test(text) ? Number(text) : text
}

/** A CPU or memory row whose target is blank is simply not used. */
export function isUnused(metric: Metric): boolean {
  const { target } = metricSource(metric)
  return metric.type === 'Resource' && Object.values(TARGET_FIELDS).every((field) => target[field] === undefined)
}

export interface DraftReading {
  /** Absent while there are errors. */
  spec?: Spec
  /** Messages by JSON Pointer into the draft. */
  errors: Record<string, string>
}

export function readDraft(draft: Draft, schema: z.ZodType<Spec>): DraftReading {
  const used = (draft.metrics ?? []).flatMap((metric, index) => (isUnused(metric) ? [] : [index]))
  const result = schema.safeParse({ ...draft, metrics: draft.metrics && used.map((index) => draft.metrics![index]) })
  if (result.success) return { spec: compact(result.data), errors: {} }
  const errors = result.error.issues.toReversed().map(({ path, message }) => {
    const keys = path.map((key, depth) => (path[0] === 'metrics' && depth === 1 ? used[Number(key)]! : String(key)))
    return [pointer(...keys), message] as const
  })
  return { errors: Object.fromEntries(errors) }
}

/** A metric of another type, keeping what the two types share. */
export function asType(metric: Metric, type: MetricType, container = ''): Metric {
  const old = metricSource(metric)
  const related = isResource(type) === isResource(metric.type)
  const allowed: readonly TargetType[] = SOURCES[type].targets
  const fresh: Source['target'] = isResource(type) ? metricSource(DEFAULT_METRIC).target : { type: 'AverageValue' }
  const target = related && allowed.includes(metricTargetType(metric)) ? old.target : fresh
  if (isResource(type)) {
    return makeMetric(type, { name: old.name ?? 'cpu', ...(type === 'ContainerResource' && { container }), target })
  }
  const described = type === 'Object' && { describedObject: { apiVersion: 'v1', kind: 'Service', name: '' } }
  return makeMetric(type, { ...described, metric: old.metric ?? { name: '' }, target })
}

/** Leaves exactly one target field. A percentage is no quantity, so it does not carry over. */
export function asTargetType(metric: Metric, type: TargetType): Metric {
  const source = metricSource(metric)
  const before = metricTargetType(metric)
  const carried = (type === 'Utilization') === (before === 'Utilization')
  const usual = type === 'Utilization' ? 70 : source.name === 'cpu' ? '500m' : '512Mi'
  const value = carried ? source.target[TARGET_FIELDS[before]] : usual
  return makeMetric(metric.type, { ...source, target: compact({ type, [TARGET_FIELDS[type]]: value }) })
}

/** Adds CPU, then memory, then a metric to be named. */
export function withNewMetric(draft: Draft): Draft {
  const metrics = draft.metrics ?? []
  const name = ['cpu', 'memory'].find((resource) => !metrics.some((metric) => metricSource(metric).name === resource))
  const added = name
    ? makeMetric('Resource', { name, target: { type: 'Utilization', averageUtilization: 70 } })
    : asType(DEFAULT_METRIC, 'Pods')
  return { ...draft, metrics: [...metrics, added] }
}

/** The form shows the default policies of a direction that has none; editing one makes them the draft's own. */
export function withPolicies(draft: Draft, direction: Direction, change: (old: RatePolicy[]) => RatePolicy[]): Draft {
  const policies = draft.behavior?.[direction]?.policies ?? effectiveRules({}, direction).policies
  return withValues(draft, { [pointer('behavior', direction, 'policies')]: change(policies) })
}
