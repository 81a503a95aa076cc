import { setTimeout as sleep } from 'node:timers/promises'
import { valid } from 'semver'
import type { KubeObject, Workload } from '@/lib/core/model/objects'
import { converge, holds } from '@/sandbox/kube/converge'
import { AWX, DEPLOYMENT, ingressType, ROUTE, SERVICE, STATEFUL_SET } from '@/sandbox/kube/types'
import { paced, type World } from '@/sandbox/world'
import { type Awx, AwxInstall, CURRENT_AWX_OPERATOR } from './awx-install'
import { awxIngress, awxRoute, awxService } from './awx-networking'
import { awxDatabase, awxDeployments, awxMigration } from './awx-workloads'
import { runOperator } from './operator'
import { runPlaybook } from './playbook'

const VERSION_LABEL = 'app.kubernetes.io/operator-version'

export function startAwxOperator(world: World): void {
  runOperator<Awx>(world, {
    type: AWX,
    children: [DEPLOYMENT, STATEFUL_SET, SERVICE, ROUTE, ingressType(world.version)],
    childLabels: VERSION_LABEL,
    reconcile: (resource) => runPlaybook(world, resource, (current) => install(world, current)),
  })
}

async function install(world: World, resource: Awx): Promise<object> {
  const { api } = world
  const label = resource.metadata.labels?.[VERSION_LABEL] ?? (await installedVersion(world, resource))
  const awx = new AwxInstall(resource, valid(label) ?? CURRENT_AWX_OPERATOR, label)
  const deployments = awxDeployments(awx)
  const existing = await Promise.all(deployments.map((one) => api.find<Workload>(one)))
  if (awx.spec.auto_upgrade === false && existing.every(Boolean)) return {}

  if (awx.spec.set_self_labels !== false && !holds(resource.metadata.labels, awx.labels)) {
    await api.patch(resource, { metadata: { labels: awx.labels } })
  }
  for (const manifest of [...awxDatabase(awx), awxService(awx)]) await converge(api, manifest)
  // No entry point is ever deleted.
  if (awx.is('ingress_type', 'ingress')) await converge(api, awxIngress(awx, world.version))
  const route = awx.is('ingress_type', 'route') ? await awxRoute(awx, world) : undefined
  if (route) await converge(api, route)
  for (const manifest of deployments) await converge(api, manifest)
  if (awx.since('2.13.0') && !(await api.find(awxMigration(awx)))) await api.create(awxMigration(awx))

  if (awx.replicas('web') === 0 && existing[0]?.spec?.replicas && !awx.spec.idle_deployment) {
    // The real operator waits five minutes here. Its next run succeeds.
    await sleep(paced(world, 5000), undefined, { signal: world.signal })
    throw new Error('Timed out waiting for a running web pod.')
  }
  const host = route && (await api.get<KubeObject<{ host?: string }>>(route)).spec?.host
  return { version: awx.appVersion, image: awx.image, adminUser: 'admin', ...(host && { URL: `https://${host}` }) }
}

/** The image tag of an operator Deployment beside the resource. */
async function installedVersion({ api }: World, { metadata }: Awx): Promise<string | undefined> {
  const deployments = await api.list<Workload>(DEPLOYMENT, metadata.namespace)
  return deployments
    .flatMap(({ spec }) => spec?.template.spec?.containers ?? [])
    .map(({ image }) => /awx-operator:([\w.-]+)/.exec(image ?? '')?.[1])
    .find(Boolean)
}
