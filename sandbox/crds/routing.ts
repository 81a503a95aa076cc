import {
  BACKEND_TLS_POLICY,
  GATEWAY,
  GATEWAY_CLASS,
  GRPC_ROUTE,
  HTTP_ROUTE,
  REFERENCE_GRANT,
  ROUTE,
  TLS_ROUTE,
} from '@/sandbox/kube/types'
import { anything, crd, defaulted, each, fields, integer, listOf, oneOf, port, type Schema, text } from './schema'

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?'
const host = { ...text, maxLength: 253, pattern: `^${LABEL}(\\.${LABEL})*$` }
const wildcardHost = { ...host, pattern: `^(\\*\\.)?${LABEL}(\\.${LABEL})*$` }

function checked(schema: Schema, rule: string, message: string): Schema {
  return { ...schema, 'x-kubernetes-validations': [{ rule, message }] }
}

const routeBackend = fields(
  {
    kind: defaulted(oneOf('Service', ''), 'Service'),
    name: { ...text, minLength: 1 },
    weight: defaulted({ ...integer, minimum: 0, maximum: 256 }, 100),
  },
  'name',
)

const routeTls = fields(
  {
    termination: oneOf('edge', 'reencrypt', 'passthrough'),
    insecureEdgeTerminationPolicy: oneOf('Allow', 'None', 'Redirect', ''),
    ...each(text, 'certificate', 'key', 'caCertificate', 'destinationCACertificate'),
    externalCertificate: fields({ name: text }),
  },
  'termination',
)

const route = fields(
  {
    ...each(host, 'host', 'subdomain'),
    path: { ...text, pattern: '^/' },
    to: routeBackend,
    alternateBackends: { ...listOf(routeBackend), maxItems: 3 },
    port: fields({ targetPort: { 'x-kubernetes-int-or-string': true } }, 'targetPort'),
    tls: checked(
      routeTls,
      "self.termination != 'passthrough' || !has(self.insecureEdgeTerminationPolicy) || self.insecureEdgeTerminationPolicy != 'Allow'",
      'a passthrough Route cannot allow plain HTTP',
    ),
    wildcardPolicy: defaulted(oneOf('None', 'Subdomain', ''), 'None'),
    httpHeaders: anything,
  },
  'to',
)

function reference(group: string, kind: string, more: Record<string, Schema>): Schema {
  const type = { group: defaulted(text, group), kind: defaulted(text, kind) }
  return fields({ ...type, ...each(text, 'namespace', 'name'), port, ...more }, 'name')
}

const everyPath = { type: 'PathPrefix', value: '/' }
const pathMatch = fields({
  type: defaulted(oneOf('Exact', 'PathPrefix', 'RegularExpression'), everyPath.type),
  value: defaulted(text, everyPath.value),
})
const match = fields({
  path: defaulted(pathMatch, everyPath),
  method: text,
  ...each(listOf(anything), 'headers', 'queryParams'),
})
const backendRef = checked(
  reference('', 'Service', { weight: defaulted(integer, 1), filters: listOf(anything) }),
  "self.kind != 'Service' || has(self.port)",
  'a Service backend needs a port',
)
const rule = fields({
  name: text,
  matches: defaulted(listOf(match), [{ path: everyPath }]),
  backendRefs: { ...listOf(backendRef), maxItems: 16 },
  filters: listOf(anything),
  timeouts: anything,
})

const httpRoute = fields({
  parentRefs: listOf(reference('gateway.networking.k8s.io', 'Gateway', { sectionName: text })),
  hostnames: listOf(wildcardHost),
  rules: { ...listOf(rule), maxItems: 16 },
})

const listener = fields(
  {
    ...each(text, 'name', 'protocol'),
    port,
    hostname: wildcardHost,
    tls: anything,
    allowedRoutes: defaulted(anything, { namespaces: { from: 'Same' } }),
  },
  'name',
  'port',
  'protocol',
)

export const ROUTING_CRDS = [
  crd(ROUTE, {
    plural: 'routes',
    spec: checked(
      route,
      "!has(self.path) || !has(self.tls) || self.tls.termination != 'passthrough'",
      'a passthrough Route cannot have a path',
    ),
  }),
  crd(HTTP_ROUTE, { plural: 'httproutes', spec: httpRoute }),
  crd(GRPC_ROUTE, { plural: 'grpcroutes', spec: anything }),
  crd(TLS_ROUTE, { plural: 'tlsroutes', spec: anything }),
  crd(REFERENCE_GRANT, { plural: 'referencegrants', spec: anything }),
  crd(BACKEND_TLS_POLICY, { plural: 'backendtlspolicies', spec: anything }),
  crd(GATEWAY, {
    plural: 'gateways',
    spec: fields({ gatewayClassName: text, listeners: listOf(listener) }, 'gatewayClassName', 'listeners'),
  }),
  crd(GATEWAY_CLASS, {
    plural: 'gatewayclasses',
    scope: 'Cluster',
    spec: fields({ controllerName: text }, 'controllerName'),
  }),
]
