import { notice, type Warning } from '@/lib/core/model/plan'
import { listed } from '@/lib/core/model/words'
import { effectiveMetrics } from './defaults'
import { isMislabelled, metricLabel, metricName, metricSource, metricTargetType, metricTargetValue } from './metrics'
import type { Metric, MetricType, Spec } from './spec'
import { pods } from './words'

export const METRICS_APIS: Record<MetricType, string> = {
  Resource: 'metrics.k8s.io',
  ContainerResource: 'metrics.k8s.io',
  Pods: 'custom.metrics.k8s.io',
  Object: 'custom.metrics.k8s.io',
  External: 'external.metrics.k8s.io',
}

/** What a policy is checked against. Plain data, so that the form and the review give the same warnings. */
export interface WorkloadContext {
  containers: { name: string; requests: Record<string, number> }[]
  podRequests: string[]
  absentApis: string[]
  /** Other HPAs that cover the same pods. */
  rivals: string[]
  /** The most pods of this workload that the tightest quota holds. */
  quota?: { name: string; resource: string; pods: number }
  /** The caller may not read the quotas, or something that they count. */
  quotaUnknown?: boolean
}

function containerMistake(metric: Metric, { containers, podRequests }: WorkloadContext): Warning | false {
  const { container } = metricSource(metric)
  const measured = containers.filter(({ name }) => !container || name === container)
  if (container && containers.length > 0 && measured.length === 0) {
    const known = listed(containers.map(({ name }) => name))
    return notice('no-container', `The pods have no container "${container}". They have ${known}.`)
  }
  const resource = metricName(metric)
  if (metricTargetType(metric) !== 'Utilization' || (!container && podRequests.includes(resource))) return false
  const without = measured.filter(({ requests }) => requests[resource] === undefined).map(({ name }) => name)
  const message = `A percentage needs a ${resource} request, and there is none on ${listed(without)}, so the autoscaler could not read ${metricLabel(metric)}. Set one, or use an average value.`
  return without.length > 0 && notice('no-requests', message)
}

function labelMistake(metric: Metric): Warning | false {
  const type = metricTargetType(metric)
  const outcome = metric.type === 'Object' ? 'The controller cannot use that' : 'The controller goes by the value'
  const message = `The target of ${metricLabel(metric)} says ${metricSource(metric).target.type} but holds a value for ${type}. ${outcome}; set its type to ${type}.`
  return isMislabelled(metric) && notice('target-type', message)
}

/** `512m` of memory is half a byte, and `500` of CPU is 500 cores. */
function unitMistake(metric: Metric): Warning | false {
  const { name, target } = metricSource(metric)
  if (metricTargetType(metric) !== 'AverageValue') return false
  const [value, typed] = [metricTargetValue(metric), String(target.averageValue)]
  const lead = `A ${metricLabel(metric)} target of ${typed} is`
  if (name === 'memory' && value < 1e6)
    return notice(
      'target-unit',
      `${lead} ${value} bytes, which every pod exceeds, so the count would go to its maximum. Did you mean ${parseFloat(typed)}Mi?`,
    )
  return (
    name === 'cpu' &&
    value >= 100 &&
    notice(
      'target-unit',
      `${lead} ${value} cores for each pod, so it would never scale up. Did you mean ${parseFloat(typed)}m?`,
    )
  )
}

export function quotaMistake(
  maxReplicas: number,
  { quota, quotaUnknown }: Pick<WorkloadContext, 'quota' | 'quotaUnknown'>,
): Warning | false {
  if (quotaUnknown)
    return notice(
      'quota-unknown',
      `You may not read all that a quota counts, so whether it holds ${pods(maxReplicas)} is unknown.`,
    )
  if (!quota || quota.pods >= maxReplicas) return false
  return notice(
    'quota',
    `The quota holds ${pods(quota.pods)}, fewer than the maximum of ${maxReplicas}. The limit is ${quota.resource} in ResourceQuota ${quota.name}.`,
  )
}

/** What the API server accepts without a word, and the controller then trips over. */
export function mistakesIn(spec: Spec, context: WorkloadContext, { metricsFixed = false } = {}): Warning[] {
  const { absentApis, rivals } = context
  const metrics = metricsFixed ? [] : effectiveMetrics(spec)
  const mistakes = [
    !metricsFixed && !spec.metrics?.length && notice('default-metric', 'With no metric, Kubernetes uses 80% CPU.'),
    ...metrics.flatMap((metric) => [containerMistake(metric, context), labelMistake(metric), unitMistake(metric)]),
    ...absentApis.map((api) => {
      const unread = metrics.filter(({ type }) => METRICS_APIS[type] === api).map(metricLabel)
      const provider = api === METRICS_APIS.Resource ? 'metrics-server' : 'a metrics adapter'
      const message = `Nothing answers for ${api} on this cluster, so ${listed(unread)} cannot be read. It needs ${provider}.`
      return unread.length > 0 && notice('no-metrics-api', message)
    }),
    rivals.length > 0 &&
      notice(
        'second-autoscaler',
        `These pods are also covered by autoscaler ${listed(rivals)}. Kubernetes stops scaling pods that have two; keep one.`,
      ),
    quotaMistake(spec.maxReplicas, context),
  ]
  return mistakes.filter((mistake) => mistake !== false)
}
