import { createHash } from 'node:crypto'
import type { Manifest } from '@/sandbox/kube/api'
import { appLabels, type AwxInstall, type Tier } from './awx-install'
import { container, deployment, postgres } from './workloads'

const EE_IMAGE = 'quay.io/ansible/awx-ee:24.6.1'

export function awxDatabase(awx: AwxInstall): Manifest[] {
  const major = awx.since('2.13.0') ? 15 : 13
  const selector = appLabels({
    name: `postgres-${major}`,
    instance: `postgres-${major}-${awx.name}`,
    component: 'database',
  })
  const path = awx.since('2.15.0')
    ? '/var/lib/pgsql/data/userdata'
    : (awx.spec.postgres_data_path ?? '/var/lib/postgresql/data/pgdata')
  const metadata = awx.child(`${awx.name}-postgres-${major}`, selector)
  return postgres(metadata, selector, `postgres:${major}`, path, awx.spec.idle_deployment ? 0 : 1)
}

export function awxDeployments(awx: AwxInstall): Manifest[] {
  const { name, spec, image } = awx
  const sized = (tier: Tier): object => {
    const resources = spec[`${tier}_resource_requirements`]
    return resources ? { resources } : {}
  }
  const redis = container('redis', 'redis:7', '50m', '64Mi')
  const rsyslog = container(`${name}-rsyslog`, image)
  const ports = [{ containerPort: 8052 }, ...(awx.passthrough ? [{ containerPort: 8053 }] : [])]
  const web = container(`${name}-web`, image, '100m', '128Mi', { ports, ...sized('web') })
  const securityContext = spec.task_privileged ? { privileged: true } : undefined
  const task = container(`${name}-task`, image, '100m', '128Mi', { securityContext, ...sized('task') })
  const ee = container(`${name}-ee`, EE_IMAGE, '100m', '64Mi')
  const initContainers = [container('init-database', image), container('init-receptor', EE_IMAGE)]
  const certificate = { name: `${name}-nginx-certs`, secret: { secretName: spec.route_tls_secret } }
  const volumes = awx.passthrough ? [certificate] : undefined

  if (!awx.since('2.0.0')) return [tierDeployment(awx, 'web', { containers: [redis, web, task, ee], volumes })]
  return [
    tierDeployment(awx, 'web', { containers: [redis, web, rsyslog], volumes }),
    tierDeployment(awx, 'task', { containers: [redis, task, ee, rsyslog], initContainers }),
  ]
}

export function awxMigration(awx: AwxInstall): Manifest {
  const metadata = awx.child(`${awx.name}-migration-${awx.appVersion}`, appLabels({ version: awx.appVersion }))
  const spec = { restartPolicy: 'Never', containers: [container('migration-job', awx.image)] }
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata,
    spec: { template: { metadata: { labels: metadata.labels }, spec } },
  }
}

function tierDeployment(
  awx: AwxInstall,
  tier: Tier,
  pods: { containers: object[]; initContainers?: object[]; volumes?: object[] },
): Manifest {
  const name = awx.deploymentName(tier)
  // The task Deployment has its name label on the pods and the selector only.
  const labels = appLabels({ version: awx.appVersion, ...(tier === 'web' && { name }) })
  const secret = awx.is('ingress_type', 'route') && awx.spec.route_tls_secret
  const annotations = secret
    ? { 'checksum-secret-route_tls': createHash('sha1').update(secret).digest('hex') }
    : undefined
  return deployment(awx.child(name, labels), {
    ...pods,
    annotations,
    selector: awx.selector(tier),
    replicas: awx.replicas(tier),
  })
}
