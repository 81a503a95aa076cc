import { SANDBOX_NAMESPACE } from '@/lib/core/features/sandbox/dials'
import { findCondition } from '@/lib/core/model/objects'
import type { Manifest } from '@/sandbox/kube/api'
import { SERVICE } from '@/sandbox/kube/types'
import type { Runs } from '@/sandbox/kubelet/pod-run'
import { serve } from '@/sandbox/serve'
import { until } from '@/sandbox/until'
import type { World } from '@/sandbox/world'
import { CUSTOM_METRICS, EXTERNAL_METRICS } from './adapter-metrics'
import { notFound } from './metrics-api'
import { RESOURCE_METRICS } from './resource-metrics'

const APIS = [RESOURCE_METRICS, CUSTOM_METRICS, EXTERNAL_METRICS]
const BACKEND = { namespace: SANDBOX_NAMESPACE, name: 'metrics' }

/** Serves the three metrics APIs behind the API server, where the real HPA controller reads them. */
export async function startMetrics(world: World, runs: Runs): Promise<void> {
  const { api, signal } = world
  const port = await serve(world, async (url, response) => {
    const body = JSON.stringify(await answer(world, runs, url))
    response.writeHead(200, { 'content-type': 'application/json' }).end(body)
  })
  await api.create({ ...SERVICE, metadata: BACKEND, spec: { type: 'ExternalName', externalName: 'localhost' } })
  const services = APIS.flatMap(({ group, versions }) => versions.map((one) => apiService(group, one, port)))
  await Promise.all(services.map((service) => api.create(service)))
  for (const service of services) {
    const available = async (): Promise<boolean> =>
      findCondition(await api.get(service), 'Available')?.status === 'True'
    await until(service.metadata.name, signal, available)
  }
}

async function answer(world: World, runs: Runs, url: URL): Promise<object> {
  const [, root, group, version, ...rest] = url.pathname.split('/').map(decodeURIComponent)
  const served = APIS.find((one) => root === 'apis' && one.group === group && one.versions.includes(version!))
  if (!served) notFound(url.pathname)
  const apiVersion = `${group}/${version}`
  if (!rest[0]) {
    const resources = served.resources.map((resource) => ({ ...resource, singularName: '' }))
    return { apiVersion: 'v1', kind: 'APIResourceList', groupVersion: apiVersion, resources }
  }
  const scope = rest[0] === 'namespaces' ? { namespace: rest[1], path: rest.slice(2) } : { path: rest }
  return served.answer({ world, runs, apiVersion, selector: url.searchParams.get('labelSelector') ?? '', ...scope })
}

function apiService(group: string, version: string, port: number): Manifest {
  const priorities = { groupPriorityMinimum: 100, versionPriority: 100 }
  return {
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: `${version}.${group}` },
    spec: { group, version, service: { ...BACKEND, port }, insecureSkipTLSVerify: true, ...priorities },
  }
}
