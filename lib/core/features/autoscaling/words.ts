import { counted, listed } from '@/lib/core/model/words'
import { CONTROLLER, effectiveMetrics, effectiveRules } from './defaults'
import { formatValue, metricLabel, metricTargetType, metricTargetValue } from './metrics'
import type { Direction, Metric, Spec } from './spec'

export function pods(count: number): string {
  return counted(count, 'pod')
}

/** "45 s", "5 min", "1 h 30 min". */
export function span(seconds: number): string {
  const whole = Math.round(seconds)
  const parts = [
    [Math.floor(whole / 3600), 'h'],
    [Math.floor(whole / 60) % 60, 'min'],
    [whole < 3600 ? whole % 60 : 0, 's'],
  ].filter(([count]) => count)
  return parts.map((part) => part.join(' ')).join(' ') || '0 s'
}

export function describeTarget(metric: Metric): string {
  const perPod = metricTargetType(metric) === 'AverageValue' ? ' per pod' : ''
  return `${formatValue(metric, metricTargetValue(metric))} ${metricLabel(metric)}${perPod}`
}

export function describeBounds({ minReplicas = 1, maxReplicas }: Spec): string {
  return minReplicas === maxReplicas ? `exactly ${pods(maxReplicas)}` : `${minReplicas} to ${pods(maxReplicas)}`
}

/** "2 to 10 pods at 70% CPU". */
export function describeSpec(spec: Spec): string {
  return `${describeBounds(spec)} at ${listed(effectiveMetrics(spec).map(describeTarget))}`
}

/** "Adds up to 4 pods per 15 s or 100% per 15 s, whichever is more, at once." */
export function describeRules(spec: Pick<Spec, 'behavior'>, direction: Direction): string {
  const up = direction === 'scaleUp'
  if (!spec.behavior) {
    return up
      ? 'Grows at once, to at most double (or 4 pods) at each check.'
      : `Shrinks once load has stayed low for ${span(CONTROLLER.downWindowSeconds)}.`
  }
  const { selectPolicy, policies, stabilizationWindowSeconds: window } = effectiveRules(spec, direction)
  if (selectPolicy === 'Disabled') return up ? 'Never adds pods.' : 'Never removes pods.'
  const rates = policies.map(
    ({ type, value, periodSeconds }) => `${type === 'Pods' ? pods(value) : `${value}%`} per ${span(periodSeconds)}`,
  )
  const choice = rates.length > 1 ? `, whichever is ${selectPolicy === 'Max' ? 'more' : 'less'}` : ''
  const when = window ? `once load has stayed ${up ? 'high' : 'low'} for ${span(window)}` : 'without waiting'
  return `${up ? 'Adds' : 'Removes'} up to ${rates.join(' or ')}${choice}, ${when}.`
}
