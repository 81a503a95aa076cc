import type { KubeObject } from '@/lib/core/model/objects'
import type { Manifest } from '@/sandbox/kube/api'
import { converge } from '@/sandbox/kube/converge'
import { DEPLOYMENT, ingressBackend, ingressType, ROUTE, SERVICE, STATEFUL_SET, TOWER } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import { childOf, runOperator } from './operator'
import { runPlaybook } from './playbook'
import { container, deployment, postgres } from './workloads'

/** The CRD has no schema, so a value may be of any type. */
type Tower = KubeObject<Record<string, unknown>>

const IMAGE = 'registry.example.com/ansible-tower:3.6.4'

export function startTowerOperator(world: World): void {
  runOperator<Tower>(world, {
    type: TOWER,
    children: [DEPLOYMENT, STATEFUL_SET, SERVICE, ROUTE, ingressType(world.version)],
    childLabels: 'app in (tower,tower-task,tower-postgres)',
    reconcile: (resource) =>
      runPlaybook(world, resource, async (tower) => {
        for (const manifest of [...workloads(tower), ...networking(tower, world.version)])
          await converge(world.api, manifest)
        return {}
      }),
  })
}

function workloads(tower: Tower): Manifest[] {
  const { name } = tower.metadata
  const { tower_task_replicas = '1', tower_task_privileged, tower_postgres_data_path } = tower.spec ?? {}
  const [web, task, database] = [{ app: 'tower' }, { app: 'tower-task' }, { app: 'tower-postgres' }]
  const path = String(tower_postgres_data_path ?? '/var/lib/postgresql/data/pgdata')
  const securityContext = /^(true|yes)$/i.test(String(tower_task_privileged)) ? { privileged: true } : undefined
  const replicas = Number(tower_task_replicas)
  if (!Number.isInteger(replicas)) throw new Error(`tower_task_replicas is not a number: ${tower_task_replicas}`)
  return [
    ...postgres(childOf(tower, `${name}-postgres`, database), database, 'postgres:10', path),
    deployment(childOf(tower, `${name}-tower-web`, web), {
      selector: web,
      replicas: 1,
      containers: [container('tower', IMAGE, '1', '2Gi', { ports: [{ containerPort: 8052 }] })],
    }),
    deployment(childOf(tower, `${name}-tower-task`, task), {
      selector: task,
      replicas,
      containers: [container('tower-task', IMAGE, '500m', '1Gi', { securityContext })],
    }),
  ]
}

/** The type is compared with its case, and an entry point is never deleted. */
function networking(tower: Tower, version: string): Manifest[] {
  const { name } = tower.metadata
  const { tower_ingress_type: type = 'ingress', tower_hostname: host = 'example-tower.test' } = tower.spec ?? {}
  const labels = { app: 'tower' }
  const backend = `${name}-service`
  const ports = [{ name: 'http', protocol: 'TCP', port: 80, targetPort: 8052 }]
  const paths = [{ path: '/', pathType: 'ImplementationSpecific', backend: ingressBackend(version, backend, 80) }]
  const tls = { termination: 'edge', insecureEdgeTerminationPolicy: 'Redirect' }
  const ingress = {
    ...ingressType(version),
    metadata: childOf(tower, `${name}-ingress`, labels),
    spec: { rules: [{ host, http: { paths } }] },
  }
  const route = {
    ...ROUTE,
    metadata: childOf(tower, name, labels),
    spec: { to: { kind: 'Service', name: backend }, port: { targetPort: 'http' }, tls },
  }
  return [
    { ...SERVICE, metadata: childOf(tower, backend, labels), spec: { selector: labels, ports } },
    ...(type === 'ingress' ? [ingress] : []),
    ...(type === 'route' ? [route] : []),
  ]
}
