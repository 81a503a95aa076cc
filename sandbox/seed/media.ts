import { gte } from 'semver'
import type { Manifest } from '@/sandbox/kube/api'
import { CANARY, cronJobType, DEPLOYMENT, ingressType, ROLLOUT } from '@/sandbox/kube/types'
import { container } from '@/sandbox/operators/workloads'
import { named, webApp, webService } from './example-app'

const NAMESPACE = 'media'

function rewritingIngress(version: string): Manifest {
  const backend = { service: { name: 'player', port: { number: 80 } } }
  const paths = [{ path: '/play(/|$)(.*)', pathType: 'ImplementationSpecific', backend }]
  return {
    ...ingressType(version),
    metadata: { ...named(NAMESPACE, 'player'), annotations: { 'nginx.ingress.kubernetes.io/rewrite-target': '/$2' } },
    spec: { ingressClassName: 'nginx', rules: [{ host: 'media.example.com', http: { paths } }] },
  }
}

/** An Argo Rollout with an Ingress to move to a Gateway, an app under Flagger, and a CronJob. */
export function media(version: string): Manifest[] {
  const player = webApp(named(NAMESPACE, 'player'), 4, '3.1.0')
  const steps = [{ setWeight: 25 }, { pause: {} }, { setWeight: 50 }, { pause: { duration: '30s' } }]
  const search = named(NAMESPACE, 'search')
  const analysis = { interval: '30s', threshold: 2, iterations: 3 }
  const pod = { restartPolicy: 'Never', containers: [container('report', 'registry.example.com/media/report:1.4.0')] }
  return [
    { ...player, ...ROLLOUT, spec: { ...(player.spec as object), strategy: { canary: { steps } } } },
    webService(player.metadata),
    ...(gte(version, '1.19.0') ? [rewritingIngress(version)] : []),
    webApp(search, 2, '0.9.2'),
    {
      ...CANARY,
      metadata: search,
      spec: { targetRef: { ...DEPLOYMENT, name: search.name }, service: { port: 8080 }, analysis },
    },
    {
      ...cronJobType(version),
      metadata: named(NAMESPACE, 'nightly-report'),
      spec: {
        schedule: '30 2 * * *',
        timeZone: gte(version, '1.25.0') ? 'Europe/Berlin' : undefined,
        concurrencyPolicy: 'Forbid',
        jobTemplate: { spec: { backoffLimit: 1, template: { spec: pod } } },
      },
    },
  ]
}
