import { coerce, gte, lt } from 'semver'
import type { KubeObject, Pod, Service } from '@/lib/core/model/objects'
import type { Manifest } from '@/sandbox/kube/api'
import { ROUTE, SERVICE } from '@/sandbox/kube/types'
import { childOf } from './operator'

export interface GatewaySettings {
  disableLoadBalancerService?: boolean
  disableRoutes?: boolean
  denyHTTP?: boolean
  endpoints?: { minCount?: number; maxCount?: number }
  autoscaler?: { autoscalerType?: 'hpav2' | 'keda'; prometheusNamespace?: string }
}

export type NooBaa = KubeObject<
  GatewaySettings & { image?: string; loadBalancerSourceSubnets?: Record<string, string[]> }
>

export const NOOBAA_LABELS = { app: 'noobaa' }

/** `since` is the release that added the Service. */
const APIS = [
  { api: 'mgmt', status: 'serviceMgmt', targetPort: 8443, since: '0.0.0' },
  { api: 's3', status: 'serviceS3', targetPort: 6443, since: '0.0.0' },
  { api: 'sts', status: 'serviceSts', targetPort: 7443, since: '5.11.0' },
  { api: 'iam', status: 'serviceIam', targetPort: 13443, since: '5.21.0' },
  { api: 'vectors', status: 'serviceVectors', targetPort: 14443, since: '5.22.0' },
]

export type NooBaaApi = (typeof APIS)[number]

/** The stand-in behaves as the release in the tag of `spec.image`. */
export function releaseOf({ spec }: NooBaa): string {
  return coerce(/:v?(5\.\d+[\d.]*)/.exec(spec?.image ?? '')?.[1])?.version ?? '5.22.0'
}

export function apisOf(noobaa: NooBaa): NooBaaApi[] {
  return APIS.filter(({ since }) => gte(releaseOf(noobaa), since))
}

export function serviceOf(noobaa: NooBaa, { api, targetPort }: NooBaaApi): Manifest {
  const { spec = {}, metadata } = noobaa
  const release = releaseOf(noobaa)
  const mgmt = api === 'mgmt'
  const internal = spec.disableLoadBalancerService && gte(release, '5.10.0')
  const ranges = spec.loadBalancerSourceSubnets?.[api]
  const exposure = {
    type: internal ? 'ClusterIP' : 'LoadBalancer',
    loadBalancerSourceRanges: !internal && ranges?.length ? ranges : null,
  }
  const labels = { ...NOOBAA_LABELS, ...(['s3', 'iam', 'mgmt'].includes(api) && { [`noobaa-${api}-svc`]: 'true' }) }
  const ports = [
    ...(api === 's3' ? [{ name: 's3', port: 80, targetPort: 6001 }] : []),
    { name: `${api}-https`, port: 443, targetPort },
  ]
  const selector = { [mgmt ? 'noobaa-mgmt' : 'noobaa-s3']: metadata.name }
  return {
    ...SERVICE,
    metadata: childOf(noobaa, mgmt ? `${metadata.name}-mgmt` : api, labels, true),
    spec: { selector, ports, ...((!mgmt || lt(release, '5.12.0')) && exposure) },
  }
}

export function routeOf(noobaa: NooBaa, { api }: NooBaaApi, name: string): Manifest {
  const plain = api === 's3' && !noobaa.spec?.denyHTTP ? 'Allow' : 'Redirect'
  const tls = { termination: 'reencrypt', insecureEdgeTerminationPolicy: plain }
  const spec = { to: { kind: 'Service', name }, port: { targetPort: `${api}-https` }, tls }
  return { ...ROUTE, metadata: childOf(noobaa, name, NOOBAA_LABELS, true), spec }
}

/** As the real operator, this never looks at the Service's type: on ClusterIP, node ports read `:0`. */
export function addressesOf(service: Service, routeHost: string | undefined, allPods: Pod[]): object {
  const { metadata, spec = {}, status } = service
  const { port, targetPort, nodePort = 0 } = spec.ports!.find(({ name }) => name?.endsWith('-https'))!
  const [label, value] = Object.entries(spec.selector!)[0]!
  // Nothing starts a run when a stopping pod is gone at last, so its address would stay for good.
  const pods = allPods.filter(
    ({ metadata, status }) =>
      metadata.labels?.[label] === value && status?.phase === 'Running' && !metadata.deletionTimestamp,
  )
  const balancers = status?.loadBalancer?.ingress ?? []
  const urls = (hosts: (string | undefined)[], at: unknown = port): string[] | null => {
    const known = hosts.filter(Boolean)
    return known.length > 0 ? known.map((host) => `https://${host}:${at}`) : null
  }
  return {
    nodePorts: urls(
      pods.map((pod) => pod.status?.hostIP),
      nodePort,
    ),
    podPorts: urls(
      pods.map((pod) => pod.status?.podIP),
      targetPort,
    ),
    internalIP: urls([spec.clusterIP]),
    internalDNS: urls([`${metadata.name}.${metadata.namespace}.svc`]),
    externalIP: urls([...balancers.map(({ ip }) => ip), ...(spec.externalIPs ?? [])]),
    externalDNS: urls([routeHost, ...balancers.map(({ hostname }) => hostname)]),
  }
}
