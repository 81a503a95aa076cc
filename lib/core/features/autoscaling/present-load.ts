import { type Facts, ifReadable } from '@/lib/core/model/facts'
import type { Hpa, Workload } from '@/lib/core/model/objects'
import { parseQuantity } from '@/lib/core/model/quantity'
import { formatSelector } from '@/lib/core/model/selector'
import { effectiveMetrics } from './defaults'
import { currentValue } from './explain'
import { loadKey, makeMetric, metricTargetType } from './metrics'
import type { WorkloadContext } from './mistakes'
import { hpaSpec } from './spec'

/** What each metric reads now, summed over the pods, by `loadKey`. A metric that cannot be read is absent. */
export interface PresentLoad {
  totals: Record<string, number>
  pods: number
}

interface PodMetrics {
  containers: { name: string; usage: Record<string, string> }[]
}

/** The autoscaler's own readings, and CPU and memory whether it follows them or not, since an edit may add them. */
export function readPresentLoad(
  facts: Facts,
  workload: Workload,
  { containers }: WorkloadContext,
  hpa?: Hpa,
): PresentLoad {
  const query = new URLSearchParams({ labelSelector: formatSelector(workload.spec?.selector) })
  const path = `/apis/metrics.k8s.io/v1beta1/namespaces/${workload.metadata.namespace}/pods?${query}`
  const samples = ifReadable(facts.path<{ items?: PodMetrics[] }>(path))?.items ?? []
  const pods = samples.length || workload.status?.readyReplicas || 1
  const totals: PresentLoad['totals'] = {}
  for (const metric of hpa ? effectiveMetrics(hpaSpec(hpa)) : []) {
    const value = hpa && currentValue(hpa, metric)
    if (value !== undefined) totals[loadKey(metric)] = metricTargetType(metric) === 'Value' ? value : value * pods
  }
  const sum = (values: (number | undefined)[]): number => values.reduce<number>((all, value) => all + (value ?? NaN), 0)
  for (const name of samples.length > 0 ? ['cpu', 'memory'] : []) {
    for (const container of [undefined, ...containers.map((one) => one.name)]) {
      const isMeasured = (one: { name: string }): boolean => !container || one.name === container
      const used = sum(
        samples.flatMap((pod) => pod.containers.filter(isMeasured)).map(({ usage }) => parseQuantity(usage[name])),
      )
      const requested = sum(containers.filter(isMeasured).map(({ requests }) => requests[name]))
      for (const [type, total] of [
        ['AverageValue', used],
        ['Utilization', (100 * used) / requested],
      ] as const) {
        const metric = makeMetric(container ? 'ContainerResource' : 'Resource', { name, container, target: { type } })
        if (Number.isFinite(total)) totals[loadKey(metric)] = Number(total.toPrecision(6))
      }
    }
  }
  return { totals, pods }
}
