import { readSchema, type Schema } from '@/lib/core/model/crd-schema'
import { type Gateway, HTTP_ROUTE } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import type { Kind } from '@/lib/core/model/kinds'
import { BACKEND_TLS_POLICY, GATEWAY_CLASS, GRPC_ROUTE, TLS_ROUTE } from './kinds'

/** Why a feature, by its name in Gateway API's conformance tests, cannot be used. Undefined if it can. */
export type Lacks = (feature: string) => string | undefined

const KINDS: Record<string, Kind> = { GRPCRoute: GRPC_ROUTE, TLSRoute: TLS_ROUTE, BackendTLSPolicy: BACKEND_TLS_POLICY }

/** Where a rule's schema shows a feature that older releases of the API lack. */
const FIELDS: Record<string, { keys: string[]; value?: number }> = {
  HTTPRouteCORS: { keys: ['filters', 'cors'] },
  HTTPRouteRequestTimeout: { keys: ['timeouts'] },
  ...Object.fromEntries(
    [303, 307, 308].map((value) => [
      `HTTPRoute${value}RedirectStatusCode`,
      { keys: ['filters', 'requestRedirect', 'statusCode'], value },
    ]),
  ),
}

function allows(schema: Schema | undefined, [key, ...rest]: string[], value?: number): boolean {
  const own = schema?.items ?? schema
  if (!own) return false
  if (key === undefined) return value === undefined || (own.enum?.includes(value) ?? true)
  return own['x-kubernetes-preserve-unknown-fields'] || allows(own.properties?.[key], rest, value)
}

/** Undefined if the Gateway's class cannot be read, or publishes no list. */
export function readFeatures(facts: Facts, gateway: Gateway | undefined): string[] | undefined {
  const name = gateway?.spec?.gatewayClassName
  const listed = name ? ifReadable(facts.get(GATEWAY_CLASS, '', name))?.status?.supportedFeatures : undefined
  return listed?.length ? listed.map((feature) => (typeof feature === 'string' ? feature : feature.name)) : undefined
}

/** What is not known to be lacking is tried: the dry run and the route's conditions then tell. */
export function readLacks(facts: Facts, gateway: Gateway | undefined): Lacks {
  const known = new Map<string, string | undefined>()
  const find: Lacks = (feature) => {
    const [kind, field, routes] = [KINDS[feature], FIELDS[feature], facts.resource(HTTP_ROUTE)]
    if (kind && routes && !facts.resource(kind)) return `this cluster does not serve ${feature}`
    const schema = field && routes && readSchema(facts, routes)
    if (schema && !allows(schema, ['spec', 'rules', ...field.keys], field.value))
      return "this cluster's HTTPRoute CRD is too old for that"
    if (readFeatures(facts, gateway)?.includes(feature) === false)
      return `GatewayClass ${gateway!.spec!.gatewayClassName} does not support ${feature}`
  }
  return (feature) => (known.has(feature) ? known : known.set(feature, find(feature))).get(feature)
}
