import { findCondition, type Hpa } from '@/lib/core/model/objects'
import { parseQuantity } from '@/lib/core/model/quantity'
import { effectiveMetrics, effectiveRules } from './defaults'
import { formatValue, metricIdentity, metricLabel, metricSource, metricTargetType, metricTargetValue } from './metrics'
import type { WorkloadContext } from './mistakes'
import { effectiveTolerance } from './proposal'
import { compact, hpaSpec, type Metric, type MetricTarget, SOURCES, type Spec, TARGET_FIELDS } from './spec'
import { describeRules, pods, span } from './words'

export interface Reading {
  label: string
  /** Absent when the controller has no reading. */
  current?: string
  target: string
  /** Current over target. */
  ratio?: number
}

export interface Explanation {
  tone: 'ok' | 'progressing' | 'warning' | 'failing'
  /** Why the count is what it is. */
  why: string
  /** What holds it back, and what to do about it. */
  holds: { text: string; advice?: string }[]
  readings: Reading[]
}

/** Readings are matched by what they measure: a status may list fewer, in another order, or blanks for failures. */
export function currentValue(hpa: Hpa, metric: Metric): number | undefined {
  return compact((hpa.status?.currentMetrics ?? []) as unknown as Metric[])
    .filter((entry) => Object.hasOwn(SOURCES, entry.type) && metricSource(entry))
    .filter((entry) => metricIdentity(entry) === metricIdentity(metric))
    .map(
      (entry) => (metricSource(entry) as { current?: MetricTarget }).current?.[TARGET_FIELDS[metricTargetType(metric)]],
    )
    .map(parseQuantity)
    .find((reading) => reading !== undefined)
}

export function metricReadings(hpa: Hpa): Reading[] {
  return effectiveMetrics(hpaSpec(hpa)).map((metric) => {
    const value = currentValue(hpa, metric)
    const target = metricTargetValue(metric)
    return {
      label: metricLabel(metric),
      target: formatValue(metric, target),
      ...(value !== undefined && { current: formatValue(metric, value), ratio: value / target }),
    }
  })
}

function metricAdvice(message: string): string {
  if (/missing request/.test(message)) return 'Give every container a request, or use an average value as the target.'
  if (/did not receive metrics|no metrics returned/.test(message)) {
    return 'New pods take a minute to report. If this lasts, check that the pods are ready and that the metric exists.'
  }
  return /resource metrics API|pods\.metrics\.k8s\.io/.test(message)
    ? 'Check that metrics-server is installed and running.'
    : "Check the metric's name and selector, and that its adapter is running."
}

/** Why the controller is not working at all, if it is not. */
function explainFault(hpa: Hpa): Pick<Explanation, 'why' | 'holds'> | undefined {
  const able = findCondition(hpa, 'AbleToScale')
  if (able?.status === 'False') {
    const advice = 'Check that the workload exists and that nothing refuses changes to its count.'
    return { why: 'The autoscaler cannot set the count.', holds: [{ text: able.message ?? '', advice }] }
  }
  const { status, reason, message: text = '' } = findCondition(hpa, 'ScalingActive') ?? {}
  if (status !== 'False' || reason === 'ScalingDisabled') return undefined
  if (reason === 'AmbiguousSelector') {
    return { why: 'Two autoscalers cover these pods, so both stopped.', holds: [{ text, advice: 'Remove one.' }] }
  }
  if (reason === 'InvalidSelector') return { why: 'The workload has no usable selector.', holds: [{ text }] }
  return { why: 'The count is frozen, because a metric cannot be read.', holds: [{ text, advice: metricAdvice(text) }] }
}

function explainHolds(hpa: Hpa, spec: Spec): Explanation['holds'] {
  const limited = findCondition(hpa, 'ScalingLimited')
  const window = (direction: 'scaleUp' | 'scaleDown'): string =>
    span(effectiveRules(spec, direction).stabilizationWindowSeconds)
  const table: Record<string, Explanation['holds'][number]> = {
    ScaleUpStabilized: {
      text: `It waits for load to stay high for ${window('scaleUp')} before adding pods.`,
      advice: 'Shorten the scale-up window to react sooner.',
    },
    ScaleDownStabilized: {
      text: `It waits for load to stay low for ${window('scaleDown')} before removing pods.`,
      advice: 'Shorten the scale-down window to free pods sooner.',
    },
    ScaleUpLimit: {
      text: `The scale-up rules hold it back. ${describeRules(spec, 'scaleUp')}`,
      advice: 'Allow bigger steps up to catch up sooner.',
    },
    ScaleDownLimit: {
      text: `The scale-down rules hold it back. ${describeRules(spec, 'scaleDown')}`,
      advice: 'Allow bigger steps down to free pods sooner.',
    },
    TooManyReplicas: {
      text: `It is at its maximum of ${pods(spec.maxReplicas)} and wants more.`,
      advice: 'Raise the maximum, or give each pod more resources.',
    },
    TooFewReplicas: { text: `It rests at its minimum of ${pods(spec.minReplicas ?? 1)}, which is normal when quiet.` },
  }
  const reasons = [limited?.status === 'True' && limited.reason, findCondition(hpa, 'AbleToScale')?.reason]
  return reasons.flatMap((reason) => (reason && table[reason]) || [])
}

/** `replicas` and `ready` are the workload's own: the HPA's `desiredReplicas` can be 0 while pods run. */
export function explain(
  hpa: Hpa,
  { replicas, ready }: { replicas: number; ready: number },
  quota?: WorkloadContext['quota'],
): Explanation {
  const spec = hpaSpec(hpa)
  const readings = metricReadings(hpa)
  if (replicas === 0 && spec.minReplicas !== 0) {
    const holds = [{ text: 'A workload at 0 switches its autoscaler off.', advice: 'Start the app to resume.' }]
    return { tone: 'warning', why: 'Autoscaling is paused.', holds, readings }
  }
  const fault = explainFault(hpa)
  if (fault) return { tone: 'failing', ...fault, readings }
  const [top] = readings.filter(({ ratio }) => ratio !== undefined).sort((a, b) => b.ratio! - a.ratio!)
  if (!top) return { tone: 'progressing', why: "Waiting for the controller's first reading.", holds: [], readings }

  const high = top.ratio! > 1 + effectiveTolerance(spec, 'scaleUp')
  const low = top.ratio! < 1 - effectiveTolerance(spec, 'scaleDown')
  // The reading was taken on the pods that ran at the last sync, which under a quota are fewer than were asked for.
  const measured = Math.min(hpa.status?.currentReplicas || replicas, ready || replicas)
  const wanted = high || low ? Math.ceil(top.ratio! * measured) : replicas
  const leads = readings.length > 1 ? ', the highest of the metrics,' : ''
  const against = `${top.label}${leads} is at ${top.current} against a target of ${top.target}`
  const why =
    high || low
      ? `${against}, which calls for ${pods(Math.max(wanted, Math.min(1, spec.minReplicas ?? 1)))}.`
      : `${against}: close enough to stay at ${pods(replicas)}.`

  const holds = explainHolds(hpa, spec)
  const unread = readings.filter(({ ratio }) => ratio === undefined)
  for (const { label } of unread) {
    holds.push({ text: `${label} has no reading, which blocks scaling down.`, advice: 'Fix or remove that metric.' })
  }
  const starved = quota !== undefined && quota.pods < replicas && ready < replicas
  if (starved)
    holds.push({
      text: `ResourceQuota ${quota.name} holds only ${quota.pods} of the ${pods(replicas)} asked for (${quota.resource}).`,
      advice: 'Have the quota raised, or lower what each pod requests.',
    })
  else if (ready < replicas)
    holds.push({ text: `${ready} of ${pods(replicas)} ${ready === 1 ? 'is' : 'are'} ready so far.` })
  const capped = high && replicas >= spec.maxReplicas
  const goal = Math.min(Math.max(wanted, spec.minReplicas ?? 1), spec.maxReplicas)
  const moving = goal !== replicas || ready < replicas
  return {
    tone: capped || starved || unread.length > 0 ? 'warning' : moving ? 'progressing' : 'ok',
    why,
    holds,
    readings,
  }
}
