import type { Hpa } from '@/lib/core/model/objects'
import { timestamp } from '@/sandbox/kube/events'
import { hpaType } from '@/sandbox/kube/types'
import { type MetricsApi, type MetricsRequest, notFound } from './metrics-api'
import { matchesSelector } from './selector'
import { sample } from './usage'

// Discovery suggests a few names, but every name that does not start with "missing" is answered.
function listed(kind: string, ...names: string[]): MetricsApi['resources'] {
  return names.map((name) => ({ name, kind, namespaced: true, verbs: ['get'] }))
}

export const CUSTOM_METRICS: MetricsApi = {
  group: 'custom.metrics.k8s.io',
  versions: ['v1beta2', 'v1beta1'],
  resources: listed(
    'MetricValueList',
    'pods/requests_per_second',
    'pods/active_connections',
    'services/requests_per_second',
    'ingresses.networking.k8s.io/requests_per_second',
  ),
  async answer(request) {
    const { apiVersion, runs, namespace, selector, path } = request
    // A namespace's own metric is at namespaces/NAME/metrics/METRIC.
    const [resource, name] = path
    const metric = known(path.at(-1))
    const identity = apiVersion.endsWith('v1beta1') ? { metricName: metric } : { metric: { name: metric } }
    const item = (described: object, load: number): object => {
      return { describedObject: { namespace, ...described }, ...identity, timestamp: timestamp(), value: milli(load) }
    }
    const items =
      resource === 'pods'
        ? sample(runs, namespace)
            .filter(({ run: { pod } }) =>
              name === '*' ? matchesSelector(selector, pod.metadata.labels) : pod.metadata.name === name,
            )
            .map(({ run, load }) => item({ apiVersion: '/v1', kind: 'Pod', name: run.pod.metadata.name }, load))
        : [item({ name }, await loadBehind(request, metric))]
    return { apiVersion, kind: 'MetricValueList', metadata: {}, items }
  },
}

export const EXTERNAL_METRICS: MetricsApi = {
  group: 'external.metrics.k8s.io',
  versions: ['v1beta1'],
  resources: listed('ExternalMetricValueList', 'queue_length', 'queue_age_seconds'),
  async answer(request) {
    const metricName = known(request.path[0])
    const value = milli(await loadBehind(request, metricName))
    const items = [{ metricName, metricLabels: {}, timestamp: timestamp(), value }]
    return { apiVersion: request.apiVersion, kind: 'ExternalMetricValueList', metadata: {}, items }
  },
}

/** The load of the workloads whose HPAs ask this very question, or of the whole namespace if none does. */
async function loadBehind({ world, namespace = '', selector, path }: MetricsRequest, metric: string): Promise<number> {
  const hpas = await world.api.list<Hpa>(hpaType(world.version), namespace)
  const asking = hpas.filter(({ spec }) =>
    spec?.metrics?.some(({ object, external }) =>
      path.length > 1
        ? object?.metric.name === metric && object.describedObject.name === path[1]
        : external?.metric.name === metric && matchesSelector(selector, external.metric.selector?.matchLabels),
    ),
  )
  const targets = asking.map(({ spec }) => ({ ...spec!.scaleTargetRef, namespace }))
  const workloads = targets.length > 0 ? targets : world.dials.in(namespace)
  return workloads.reduce((sum, workload) => sum + (world.dials.of(workload).load ?? 0), 0)
}

function known(metric = ''): string {
  return metric && !metric.startsWith('missing') ? metric : notFound(`the metric ${metric}`)
}

function milli(value: number): string {
  return `${Math.round(value * 1000)}m`
}
