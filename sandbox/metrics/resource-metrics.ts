import { timestamp } from '@/sandbox/kube/events'
import { NODES } from '@/sandbox/kubelet/nodes'
import { type MetricsApi, type MetricsRequest, notFound } from './metrics-api'
import { matchesSelector } from './selector'
import { sample, type Usage, usageOf } from './usage'

interface Item {
  metadata: { name: string; namespace?: string; labels?: Record<string, string> }
}

const KINDS: Record<string, { kind: string; items: (request: MetricsRequest) => Item[] }> = {
  pods: { kind: 'PodMetrics', items: podItems },
  nodes: { kind: 'NodeMetrics', items: nodeItems },
}

export const RESOURCE_METRICS: MetricsApi = {
  group: 'metrics.k8s.io',
  versions: ['v1beta1'],
  resources: Object.entries(KINDS).map(([name, { kind }]) => {
    return { name, kind, namespaced: name === 'pods', verbs: ['get', 'list'] }
  }),
  answer(request) {
    const { apiVersion, selector, path } = request
    const [resource = '', name] = path
    const { kind, items } = KINDS[resource] ?? notFound(resource)
    const all = items(request).map((item) => ({ ...item, timestamp: timestamp(), window: '1s' }))
    if (name) return { apiVersion, kind, ...(all.find((one) => one.metadata.name === name) ?? notFound(name)) }
    const selected = all.filter(({ metadata }) => matchesSelector(selector, metadata.labels))
    return { apiVersion, kind: `${kind}List`, metadata: {}, items: selected }
  },
}

function podItems({ runs, namespace }: MetricsRequest): Item[] {
  return sample(runs, namespace).map((one) => {
    const { name, namespace, labels } = one.run.pod.metadata
    const containers = usageOf(one).map((usage) => ({ name: usage.name, usage: quantities([usage]) }))
    return { metadata: { name, namespace, labels }, containers }
  })
}

function nodeItems({ runs }: MetricsRequest): Item[] {
  const samples = sample(runs)
  return NODES.map((name) => {
    const usages = samples.filter(({ run }) => run.pod.spec?.nodeName === name).flatMap(usageOf)
    return { metadata: { name }, usage: quantities(usages) }
  })
}

function quantities(usages: Usage[]): Record<keyof Usage, string> {
  const total = (resource: keyof Usage): number => usages.reduce((sum, usage) => sum + usage[resource], 0)
  return { cpu: `${Math.round(total('cpu') * 1e9)}n`, memory: `${Math.round(total('memory') / 1024)}Ki` }
}
