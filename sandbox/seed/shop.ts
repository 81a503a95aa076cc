import { dialKey, DIALS_CONFIG_MAP, type WorkloadDials } from '@/lib/core/features/sandbox/dials'
import type { Manifest } from '@/sandbox/kube/api'
import { CONFIG_MAP, DEPLOYMENT, hpaType, ingressBackend, ingressType, SERVICE } from '@/sandbox/kube/types'
import { container, statefulSet } from '@/sandbox/operators/workloads'
import { named, webApp, webService } from './example-app'

const namespace = 'shop'
export const SHOP_HOST = 'shop.example.com'
export const SHOP_CERTIFICATE = { namespace, name: 'storefront-tls' }

const DIALS: Record<string, WorkloadDials> = { checkout: { load: 120 }, recommender: { fault: 'crash-loop' } }

/** Apps without an operator, each of which shows one thing. */
export function shop(version: string): Manifest[] {
  const data = Object.entries(DIALS).map(([name, dials]) => [dialKey({ ...DEPLOYMENT, name }), JSON.stringify(dials)])
  const payments = named(namespace, 'payments')
  return [
    { ...CONFIG_MAP, metadata: { namespace, name: DIALS_CONFIG_MAP }, data: Object.fromEntries(data) },
    ...storefront(version),
    ...checkout(version),
    ...cache(),
    ...catalog(),
    webApp(named(namespace, 'recommender'), 1, '0.9.0'),
    webApp(payments, 2, '3.1.4'),
    webService(payments, {
      type: 'LoadBalancer',
      externalTrafficPolicy: 'Local',
      loadBalancerSourceRanges: ['192.0.2.0/24', '198.51.100.0/24'],
    }),
  ]
}

function storefront(version: string): Manifest[] {
  const metadata = named(namespace, 'storefront')
  const paths = [{ path: '/', pathType: 'Prefix', backend: ingressBackend(version, metadata.name, 80) }]
  const spec = {
    rules: [{ host: SHOP_HOST, http: { paths } }],
    tls: [{ hosts: [SHOP_HOST], secretName: SHOP_CERTIFICATE.name }],
  }
  return [webApp(metadata, 3, '2.4.1'), webService(metadata), { ...ingressType(version), metadata, spec }]
}

function checkout(version: string): Manifest[] {
  const metadata = named(namespace, 'checkout')
  const spec = {
    scaleTargetRef: { ...DEPLOYMENT, name: metadata.name },
    minReplicas: 2,
    maxReplicas: 10,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } } }],
    // Short enough to watch.
    behavior: { scaleDown: { stabilizationWindowSeconds: 30 } },
  }
  return [webApp(metadata, 2, '1.8.0'), webService(metadata), { ...hpaType(version), metadata, spec }]
}

function cache(): Manifest[] {
  const metadata = named(namespace, 'cache')
  const selector = metadata.labels!
  const redis = container('redis', 'redis:7', '100m', '256Mi', {
    ports: [{ name: 'redis', containerPort: 6379 }],
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  })
  return [
    statefulSet(metadata, { selector, replicas: 2, containers: [redis] }, 'data'),
    { ...SERVICE, metadata, spec: { clusterIP: 'None', selector, ports: [{ name: 'redis', port: 6379 }] } },
  ]
}

function catalog(): Manifest[] {
  const metadata = named(namespace, 'catalog')
  const tracked = (type: string): Manifest['metadata'] => {
    return { ...metadata, annotations: { 'argocd.argoproj.io/tracking-id': `catalog:${type}:${namespace}/catalog` } }
  }
  return [webApp(tracked('apps/Deployment'), 2, '5.0.2'), webService(tracked('/Service'))]
}
