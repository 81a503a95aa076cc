import { parse } from 'yaml'
import type { Manifest } from '@/sandbox/kube/api'
import { ingressBackend, ingressType, ROUTE, SECRET, SERVICE } from '@/sandbox/kube/types'
import type { World } from '@/sandbox/world'
import type { AwxInstall } from './awx-install'
import type { Labels } from './workloads'

export function awxService(awx: AwxInstall): Manifest {
  const { spec } = awx
  const type = ['NodePort', 'LoadBalancer'].find((one) => awx.is('service_type', one.toLowerCase())) ?? 'ClusterIP'
  const loadBalancerClass = (type === 'LoadBalancer' && awx.since('2.13.0') && spec.loadbalancer_class) || undefined
  const metadata = awx.child(`${awx.name}-service`, yamlLines(spec.service_labels))
  return {
    ...SERVICE,
    metadata: { ...metadata, annotations: yamlLines(spec.service_annotations) },
    spec: { type, loadBalancerClass, selector: awx.selector('web'), ports: servicePorts(awx, type) },
  }
}

function servicePorts({ spec, passthrough }: AwxInstall, type: string): object[] {
  const protocol = spec.loadbalancer_protocol ?? 'http'
  const http = { name: 'http', protocol: 'TCP', port: 80, targetPort: 8052 }
  const https = passthrough ? [{ name: 'https', protocol: 'TCP', port: 443, targetPort: 8053 }] : []
  if (type === 'NodePort') return [{ ...http, nodePort: spec.nodeport_port }, ...https]
  if (type === 'LoadBalancer') return [{ ...http, name: protocol, port: spec.loadbalancer_port ?? 80 }, ...https]
  // With https left set, the template renders no port, and the API server refuses the Service.
  return [...(protocol === 'https' ? [] : [http]), ...https]
}

export function awxIngress(awx: AwxInstall, version: string): Manifest {
  const { spec } = awx
  const hosts =
    awx.since('2.11.0') && spec.ingress_hosts?.length
      ? spec.ingress_hosts
      : [{ hostname: spec.hostname, tls_secret: spec.ingress_tls_secret }]
  const contour = awx.since('2.0.1') && awx.is('ingress_controller', 'contour')
  const root = spec.ingress_path ?? '/'
  const websocket = `${root.replace(/\/$/, '')}/websocket`
  const backend = ingressBackend(version, `${awx.name}-service`, 80)
  const pathType = spec.ingress_path_type ?? 'Prefix'
  const paths = (contour ? [root, websocket] : [root]).map((path) => ({ path, pathType, backend }))
  // A secret without a hostname renders an empty host, which the API server refuses.
  const tls = hosts.flatMap((one) =>
    one.tls_secret ? { hosts: [one.hostname ?? ''], secretName: one.tls_secret } : [],
  )
  const annotations = {
    ...yamlLines(spec.ingress_annotations),
    ...(contour && { 'projectcontour.io/websocket-routes': websocket }),
  }
  return {
    ...ingressType(version),
    metadata: { ...awx.child(`${awx.name}-ingress`), annotations },
    spec: {
      ingressClassName: spec.ingress_class_name || undefined,
      rules: hosts.map(({ hostname }) => ({ host: hostname || undefined, http: { paths } })),
      tls: tls.length > 0 ? tls : undefined,
    },
  }
}

export async function awxRoute(awx: AwxInstall, { api }: World): Promise<Manifest> {
  const { spec, passthrough } = awx
  const metadata = awx.child(awx.name)
  const name = !passthrough && spec.route_tls_secret
  const secret = name ? await api.get<{ data?: Labels }>({ ...SECRET, namespace: metadata.namespace, name }) : {}
  const pem = (key: string): string | undefined => secret.data?.[key] && atob(secret.data[key])
  return {
    ...ROUTE,
    metadata,
    spec: {
      host: spec.route_host || undefined,
      to: { kind: 'Service', name: `${awx.name}-service`, weight: 100 },
      port: { targetPort: passthrough ? 'https' : 'http' },
      wildcardPolicy: 'None',
      tls: {
        termination: passthrough ? 'passthrough' : 'edge',
        insecureEdgeTerminationPolicy: 'Redirect',
        key: pem('tls.key'),
        certificate: pem('tls.crt'),
        caCertificate: pem('ca.crt'),
      },
    },
  }
}

/** These fields are text that the operator pastes into its YAML. */
function yamlLines(lines = ''): Labels {
  return { ...(parse(lines) as Labels | null) }
}
