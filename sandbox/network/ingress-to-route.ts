import { createHash } from 'node:crypto'
import type { V1Ingress, V1IngressBackend, V1Secret } from '@kubernetes/client-node'
import type { Model, Service } from '@/lib/core/model/objects'
import type { Mirror } from '@/sandbox/kube/mirror'
import { ROUTE } from '@/sandbox/kube/types'
import { childOf } from '@/sandbox/operators/operator'
import type { Route, RouteSpec } from './routes'

export type Ingress = Model<V1Ingress>

export interface Lookups {
  services: Mirror<Service>
  certificates: Mirror<Model<V1Secret>>
}

/** Before 1.19 a backend has these two fields instead. */
type Backend = V1IngressBackend & { serviceName?: string; servicePort?: string | number }

/** The Routes that OpenShift makes for an Ingress. A rule that a Route cannot express yields none. */
export function routesOf(ingress: Ingress, lookups: Lookups): Route[] {
  const { name, labels, annotations } = ingress.metadata
  const { 'kubectl.kubernetes.io/last-applied-configuration': applied, ...copied } = annotations ?? {}
  return (ingress.spec?.rules ?? []).flatMap(({ host, http }) =>
    (http?.paths ?? []).flatMap(({ path, pathType, backend }) => {
      const target = targetOf(ingress, backend, lookups)
      const tls = host ? tlsOf(ingress, host, lookups) : undefined
      if (!host || !target || tls === undefined || pathType === 'Exact') return []
      const suffix = createHash('sha1').update(`${ingress.metadata.uid}${host}${path}`).digest('hex').slice(0, 5)
      const metadata = { ...childOf(ingress, `${name}-${suffix}`, labels, true), annotations: copied }
      const wildcardPolicy = host.startsWith('*.') ? 'Subdomain' : 'None'
      return { ...ROUTE, metadata, spec: { host: host.replace('*', 'wildcard'), path, wildcardPolicy, ...target, tls } }
    }),
  )
}

function targetOf(
  { metadata }: Ingress,
  backend: Backend,
  { services }: Lookups,
): Pick<RouteSpec, 'to' | 'port'> | undefined {
  const name = backend.service?.name ?? backend.serviceName
  const wanted = backend.service?.port?.name ?? backend.service?.port?.number ?? backend.servicePort
  const ports = services.get(`${metadata.namespace}/${name}`)?.spec?.ports
  const port = ports?.find((one) => one.name === wanted || one.port === wanted)
  return port && { to: { kind: 'Service', name: name! }, port: port.name ? { targetPort: port.name } : null }
}

/** Null is plain HTTP. Undefined means that the certificate is unusable. */
function tlsOf({ metadata, spec }: Ingress, host: string, { certificates }: Lookups): RouteSpec['tls'] {
  const termination = metadata.annotations?.['route.openshift.io/termination']
  if (termination === 'passthrough') return { termination }
  const entry = spec?.tls?.find(({ hosts }) => hosts?.includes(host))
  const edge = { termination: termination === 'reencrypt' ? termination : 'edge' }
  if (!entry) return termination || spec?.tls?.some((one) => !one.hosts && !one.secretName) ? edge : null
  const data = certificates.get(`${metadata.namespace}/${entry.secretName}`)?.data
  return data && { ...edge, certificate: atob(data['tls.crt']!), key: atob(data['tls.key']!) }
}
