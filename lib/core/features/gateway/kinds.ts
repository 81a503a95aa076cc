import type { Kind } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'

const group = 'gateway.networking.k8s.io'

/** Ingresses in one review. */
export const MOST_TOGETHER = 50

export const GRPC_ROUTE: Kind = { group, kind: 'GRPCRoute' }
export const TLS_ROUTE: Kind = { group, kind: 'TLSRoute' }
export const REFERENCE_GRANT: Kind<ReferenceGrant> = { group, kind: 'ReferenceGrant' }
export const BACKEND_TLS_POLICY: Kind<KubeObject<{ targetRefs?: { name: string; sectionName?: string }[] }>> = {
  group,
  kind: 'BackendTLSPolicy',
}
/** Before v1.2 of the API, a feature was a bare name. */
export const GATEWAY_CLASS: Kind<KubeObject<unknown, { supportedFeatures?: (string | { name: string })[] }>> = {
  group,
  kind: 'GatewayClass',
}

export type ReferenceGrant = KubeObject<{
  from: { group: string; kind: string; namespace: string }[]
  to: { group: string; kind: string; name?: string }[]
}>

export interface PathMatch {
  type: 'Exact' | 'PathPrefix' | 'RegularExpression'
  value: string
}

export interface Header {
  name: string
  value: string
}

export interface Match {
  path?: PathMatch
  /** In a GRPCRoute, in place of the path. */
  method?: { service: string; method?: string }
  headers?: (Header & { type: 'Exact' | 'RegularExpression' })[]
}

export type PathChange =
  { type: 'ReplaceFullPath'; replaceFullPath: string } | { type: 'ReplacePrefixMatch'; replacePrefixMatch: string }

export interface RequestRedirect {
  scheme?: string
  hostname?: string
  port?: number
  path?: PathChange
  statusCode: number
}

export interface Cors {
  allowOrigins: string[]
  allowMethods: string[]
  allowHeaders: string[]
  exposeHeaders?: string[]
  allowCredentials?: true
  maxAge: number
}

export interface Filter {
  type: 'RequestRedirect' | 'URLRewrite' | 'RequestHeaderModifier' | 'ResponseHeaderModifier' | 'CORS'
  requestRedirect?: RequestRedirect
  urlRewrite?: { hostname?: string; path?: PathChange }
  requestHeaderModifier?: { set: Header[] }
  responseHeaderModifier?: { set: Header[] }
  cors?: Cors
}

export interface RouteRule {
  matches?: Match[]
  filters?: Filter[]
  backendRefs?: { name: string; port: number; weight?: number }[]
  timeouts?: { request: string }
}

export type Scheme = 'http' | 'https'

/** The rules for one host and scheme, before they have a name or a listener. */
export interface Draft {
  kind: 'HTTPRoute' | 'GRPCRoute' | 'TLSRoute'
  namespace: string
  /** Empty means any host. */
  host: string
  scheme: Scheme
  rules: RouteRule[]
  /** What nginx serves the host with, unless that is its default certificate. */
  certificate?: SecretRef
}

export interface SecretRef {
  namespace: string
  name: string
}
