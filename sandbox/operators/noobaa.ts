import type { KubeObject, Pod, Service, Workload } from '@/lib/core/model/objects'
import { ignoring, type Manifest } from '@/sandbox/kube/api'
import { converge, convergeStatus, holds } from '@/sandbox/kube/converge'
import { DEPLOYMENT, hpaType, NOOBAA, POD, ROUTE, SCALED_OBJECT, SERVICE, STATEFUL_SET } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import { addressesOf, apisOf, type NooBaa, NOOBAA_LABELS, releaseOf, routeOf, serviceOf } from './noobaa-services'
import { childOf, isToldToFail, runOperator } from './operator'
import { container, deployment, statefulSet } from './workloads'

const ENDPOINT = 'noobaa-endpoint'

export function startNooBaaOperator(world: World): void {
  runOperator<NooBaa>(world, {
    type: NOOBAA,
    // Its HPA is not watched, so an edit there lasts until the next pass.
    children: [SERVICE, ROUTE, DEPLOYMENT, STATEFUL_SET],
    childLabels: 'app=noobaa',
    followsStatus: true,
    async reconcile(noobaa) {
      const refusal = refusalOf(world, noobaa)
      const status = refusal ? phase('Rejected', refusal) : await install(world, noobaa)
      await convergeStatus(world.api, noobaa, { ...status, observedGeneration: noobaa.metadata.generation })
    },
  })
}

function boundsOf({ spec }: NooBaa): { min: number; max: number } {
  return { min: spec?.endpoints?.minCount || 1, max: spec?.endpoints?.maxCount || 2 }
}

function refusalOf(world: World, noobaa: NooBaa): string | undefined {
  const { min, max } = boundsOf(noobaa)
  const { autoscalerType, prometheusNamespace } = noobaa.spec?.autoscaler ?? {}
  if (isToldToFail(world, noobaa)) return 'The database cannot be reached.'
  // Up to 5.22, a bound that `endpoints` leaves out is 0 and not its default.
  const { endpoints } = noobaa.spec ?? {}
  const strict = endpoints && Number(releaseOf(noobaa).split('.')[1]) <= 22
  if (strict && !(endpoints.minCount && endpoints.maxCount))
    return 'The endpoints need a minCount and a maxCount above 0.'
  if (min > max) return `The endpoints' minCount (${min}) is above their maxCount (${max}).`
  if (autoscalerType && !prometheusNamespace) return `The autoscaler ${autoscalerType} needs a prometheusNamespace.`
}

function phase(name: string, message: string): object {
  const truths = { Available: name === 'Ready', Progressing: name === 'Creating', Degraded: name === 'Rejected' }
  const conditions = Object.entries(truths).map(([type, holds]) => {
    return { type, status: holds ? 'True' : 'False', reason: `SystemPhase${name}`, message }
  })
  return { phase: name, conditions }
}

async function install(world: World, noobaa: NooBaa): Promise<object> {
  const { api } = world
  const pods = await api.list<Pod>(POD, noobaa.metadata.namespace, { labelSelector: 'app=noobaa' })
  const services: Record<string, object> = {}
  let virtualHosts: (string | undefined)[] = []
  for (const one of apisOf(noobaa)) {
    const manifest = serviceOf(noobaa, one)
    const route = routeOf(noobaa, one, manifest.metadata.name)
    await converge(api, manifest)
    // The flag stops the writing of Routes, and deletes none.
    if (!noobaa.spec?.disableRoutes) await converge(api, route)
    const service = await api.get<Service>(manifest)
    const host = (await api.find<KubeObject<{ host?: string }>>(route))?.spec?.host
    services[one.status] = addressesOf(service, host, pods)
    if (one.api === 's3') virtualHosts = [host, service.status?.loadBalancer?.ingress?.[0]?.hostname]
  }

  const [database, core, endpoint] = workloads(noobaa, virtualHosts.filter(Boolean).join(' '))
  for (const manifest of [database, core]) await converge(api, manifest)
  if (!(await api.get<Workload>(core)).status?.readyReplicas) {
    return { ...phase('Creating', 'Waiting for the core pod.'), services: { serviceMgmt: services.serviceMgmt } }
  }
  // minCount sizes a new Deployment and lifts one that is at 0. Otherwise the count is the autoscaler's.
  const live = await api.find<Workload>(endpoint)
  await converge(api, endpoint)
  if (!live?.spec?.replicas) await api.patch(endpoint, { spec: { replicas: boundsOf(noobaa).min } })
  await keepAutoscaler(world, noobaa)
  return { ...phase('Ready', 'The system is ready.'), services }
}

function workloads(noobaa: NooBaa, virtualHosts: string): [Manifest, Manifest, Manifest] {
  const { name } = noobaa.metadata
  const image = noobaa.spec?.image ?? `noobaa/noobaa-core:${releaseOf(noobaa)}`
  const child = (childName: string): Manifest['metadata'] => childOf(noobaa, childName, NOOBAA_LABELS, true)
  const env = [{ name: 'VIRTUAL_HOSTS', value: virtualHosts || undefined }]
  return [
    statefulSet(
      child(`${name}-db-pg`),
      { selector: { 'noobaa-db': 'postgres' }, replicas: 1, containers: [container('db', 'postgres:15')] },
      'db',
    ),
    statefulSet(child(`${name}-core`), {
      selector: { 'noobaa-core': name, 'noobaa-mgmt': name },
      replicas: 1,
      containers: [container('core', image)],
    }),
    deployment(child(ENDPOINT), {
      selector: { 'noobaa-s3': name },
      containers: [container('endpoint', image, '500m', '1Gi', { env })],
    }),
  ]
}

/** Only the bounds are overwritten: other edits to the autoscaler survive. */
async function keepAutoscaler({ api, version }: World, noobaa: NooBaa): Promise<void> {
  const { name } = noobaa.metadata
  const { min, max } = boundsOf(noobaa)
  const scaleTargetRef = { ...DEPLOYMENT, name: ENDPOINT }
  const cpu = { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } }
  const triggers = [{ type: 'cpu', metricType: 'Utilization', metadata: { value: '80' } }]
  const kinds = {
    hpav2: {
      type: hpaType(version),
      name: `${name}-hpav2`,
      bounds: { minReplicas: min, maxReplicas: max },
      rest: { metrics: [cpu] },
    },
    keda: { type: SCALED_OBJECT, name, bounds: { minReplicaCount: min, maxReplicaCount: max }, rest: { triggers } },
  }
  for (const [kind, { type, name, bounds, rest }] of Object.entries(kinds)) {
    const manifest = {
      ...type,
      metadata: childOf(noobaa, name, NOOBAA_LABELS, true),
      spec: { scaleTargetRef, ...bounds, ...rest },
    }
    const live = await api.find(manifest)
    if (noobaa.spec?.autoscaler?.autoscalerType !== kind) {
      if (live?.metadata.labels?.app === 'noobaa') await api.delete(live)
    } else if (!live) await api.create(manifest).catch(ignoring(409))
    else if (!holds(live.spec, bounds)) await api.patch(live, { spec: bounds })
  }
}
