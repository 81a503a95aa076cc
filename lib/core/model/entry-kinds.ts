import type { V1LabelSelector } from '@kubernetes/client-node'
import type { Kind } from './kinds'
import type { Condition, KubeObject } from './objects'

/** In the shape of v1, or of the v1beta1 that Kubernetes 1.18 serves. */
export interface IngressBackend {
  service?: { name: string; port?: { name?: string; number?: number } }
  serviceName?: string
  servicePort?: string | number
}

export interface IngressPath {
  path?: string
  pathType?: string
  backend: IngressBackend
}

export interface IngressSpec {
  ingressClassName?: string
  defaultBackend?: IngressBackend
  backend?: IngressBackend
  rules?: { host?: string; http?: { paths: IngressPath[] } }[]
  tls?: { hosts?: string[]; secretName?: string }[]
}

export type Ingress = KubeObject<IngressSpec, { loadBalancer?: { ingress?: { ip?: string; hostname?: string }[] } }>

export interface RouteBackend {
  kind?: string
  name: string
  weight?: number
}

export interface RouteTls {
  termination: 'edge' | 'passthrough' | 'reencrypt'
  certificate?: string
  key?: string
  caCertificate?: string
  destinationCACertificate?: string
  externalCertificate?: { name: string }
  insecureEdgeTerminationPolicy?: 'Allow' | 'Redirect' | 'None' | ''
}

export interface RouteSpec {
  host?: string
  subdomain?: string
  path?: string
  wildcardPolicy?: string
  port?: { targetPort: string | number }
  to: RouteBackend
  alternateBackends?: RouteBackend[]
  tls?: RouteTls
  httpHeaders?: unknown
}

export type Route = KubeObject<RouteSpec, { ingress?: { host?: string; conditions?: Condition[] }[] }>

export interface Listener {
  name: string
  protocol: string
  port: number
  hostname?: string
  allowedRoutes?: { namespaces?: { from?: string; selector?: V1LabelSelector }; kinds?: { kind: string }[] }
  tls?: { mode?: string; certificateRefs?: { name: string; namespace?: string }[] }
}

export type Gateway = KubeObject<
  { gatewayClassName?: string; listeners?: Listener[] },
  { addresses?: { value: string }[]; listeners?: { name: string; conditions?: Condition[] }[] }
>

export interface ParentRef {
  kind?: string
  namespace?: string
  name: string
  sectionName?: string
  port?: number
}

export interface HttpRule {
  name?: string
  matches?: {
    path?: { type?: string; value?: string }
    headers?: unknown[]
    queryParams?: unknown[]
    method?: string
  }[]
  backendRefs?: {
    kind?: string
    namespace?: string
    name: string
    port?: number
    weight?: number
    filters?: { type: string }[]
  }[]
  filters?: { type: string }[]
}

export type HttpRoute = KubeObject<
  { parentRefs?: ParentRef[]; hostnames?: string[]; rules?: HttpRule[] },
  { parents?: { conditions?: Condition[] }[] }
>

export const INGRESS: Kind<Ingress> = { group: 'networking.k8s.io', kind: 'Ingress' }
export const ROUTE: Kind<Route> = { group: 'route.openshift.io', kind: 'Route' }
export const HTTP_ROUTE: Kind<HttpRoute> = { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute' }
export const GATEWAY: Kind<Gateway> = { group: 'gateway.networking.k8s.io', kind: 'Gateway' }

export const INGRESS_CLASS: Kind<KubeObject<{ controller?: string }>> = {
  group: 'networking.k8s.io',
  kind: 'IngressClass',
}
