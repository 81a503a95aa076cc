import { dequal } from 'dequal'
import {
  GATEWAY,
  type Gateway,
  HTTP_ROUTE,
  type HttpRoute,
  type HttpRule,
  type Listener,
  type ParentRef,
} from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { nameOf } from '@/lib/core/model/objects'
import type { Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { ANNOTATIONS } from './annotations'
import { fromLists } from '@/lib/core/model/from-lists'
import { chooseGateway, gatewayId, listenersFor, localSecret } from './gateways'
import { ANY_HOST } from './ingress'
import type { EntryOptions } from './inputs'
import { namedPort, portNumber } from './ports'
import {
  type Blank,
  heaviestFirst,
  loss,
  metadataFor,
  type Rule,
  servable,
  type Tls,
  type Traffic,
  type Written,
} from './traffic'

interface Attachment {
  gateway: Gateway
  listener: Listener
}

function attachments(facts: Facts, route: HttpRoute, host: string | undefined): Attachment[] {
  const namespace = route.metadata.namespace!
  return (route.spec?.parentRefs ?? []).flatMap(({ kind = 'Gateway', name, sectionName, port, ...parent }) => {
    const gateway = kind === 'Gateway' && ifReadable(fromLists(facts).get(GATEWAY, parent.namespace ?? namespace, name))
    if (!gateway) return []
    return listenersFor(gateway, namespace, host)
      .filter(
        (listener) => (sectionName ?? listener.name) === listener.name && (port ?? listener.port) === listener.port,
      )
      .map((listener) => ({ gateway, listener }))
  })
}

function readTls(facts: Facts, route: HttpRoute, host: string | undefined, losses: Warning[]): Tls | undefined {
  const attached = attachments(facts, route, host)
  const secure = attached.find(({ listener }) => listener.protocol === 'HTTPS')
  if (attached.length === 0)
    losses.push(
      loss(
        'tls',
        `No Gateway listener that you can read serves ${nameOf(route)}, so any TLS that it has does not carry over.`,
      ),
    )
  if (!secure) return undefined
  const secret =
    route.metadata.annotations?.[ANNOTATIONS.tlsSecret] ??
    localSecret(secure.gateway, secure.listener, route.metadata.namespace!)
  if (!secret)
    losses.push(
      loss(
        'certificate',
        `The certificate of Gateway ${gatewayId(secure.gateway)} is in another namespace and stays there. Without a TLS Secret, the controller's default is served.`,
      ),
    )
  const plain = attached.some(({ listener }) => listener.protocol === 'HTTP')
  return { termination: 'edge', secret, plainHttp: plain ? 'Allow' : undefined }
}

function listRuleExtras({ name, matches, backendRefs = [], filters = [], ...rest }: HttpRule): string[] {
  const all = [...filters, ...backendRefs.flatMap((ref) => ref.filters ?? [])]
  return [...all.map(({ type }) => `filter ${type}`), ...Object.keys(rest)]
}

export function readHttpRoute(facts: Facts, route: HttpRoute): Traffic {
  const { spec = {}, metadata } = route
  const namespace = metadata.namespace!
  const losses: Warning[] = []
  const extras = new Set(spec.rules?.flatMap(listRuleExtras))
  if (extras.size > 0)
    losses.push(loss('filters', `Only an HTTPRoute has these, so they are lost: ${[...extras].join(', ')}.`))

  const paths = (spec.rules ?? []).flatMap(({ matches, backendRefs = [] }) => {
    const local = backendRefs.filter(
      (ref) => (ref.kind ?? 'Service') === 'Service' && (ref.namespace ?? namespace) === namespace,
    )
    for (const { name } of backendRefs.filter((ref) => !local.includes(ref)))
      losses.push(loss('backend', `Backend ${name} is not a Service in ${namespace}, so it gets no more traffic.`))
    const backends = local.map(({ name, port, weight = 1 }) => ({
      service: name,
      port: namedPort(facts, namespace, name, port),
      weight,
    }))
    return (matches?.length ? matches : [{}]).map(({ path, headers, queryParams, method }): Rule => ({
      path: path?.value ?? '/',
      match: path?.type === 'Exact' || path?.type === 'RegularExpression' ? path.type : 'Prefix',
      backends,
      peculiar:
        headers?.length || queryParams?.length || method ? 'also matches on a header, query or method' : undefined,
    }))
  })
  // Without hostnames of its own, a route serves those of its listeners.
  const inherited = [...new Set(attachments(facts, route, undefined).map(({ listener }) => listener.hostname))]
  const hosts = spec.hostnames?.length ? spec.hostnames : inherited.length > 0 ? inherited : [undefined]
  const rules = hosts.flatMap((host) => {
    if (host?.startsWith('*.')) losses.push(loss('wildcard', `${host} will match one label only, no longer any depth.`))
    const tls = readTls(facts, route, host, losses)
    return paths.map((rule) => ({ ...rule, host, tls }))
  })
  return { rules, ingressClass: metadata.annotations?.[ANNOTATIONS.ingressClass], losses }
}

/** Attaches to listeners of one protocol only, so that an HTTPS host is not served in plain as well. */
export function parentsFor(
  gateway: Gateway,
  namespace: string,
  { host, tls }: Pick<Rule, 'host' | 'tls'>,
  losses: Warning[],
): ParentRef[] {
  const id = gatewayId(gateway)
  const parent = {
    name: gateway.metadata.name,
    ...(gateway.metadata.namespace !== namespace && { namespace: gateway.metadata.namespace }),
  }
  if (tls && tls.termination !== 'edge')
    losses.push(
      loss(
        tls.termination,
        `An HTTPRoute cannot do ${tls.termination}: the Gateway will send plain HTTP to the pods' TLS port, which fails until you add a ${tls.termination === 'passthrough' ? 'TLSRoute' : 'BackendTLSPolicy'} or choose a plain port.`,
      ),
    )
  if (!gateway.spec) {
    if (tls)
      losses.push(
        loss(
          'tls',
          `You may not read Gateway ${id}, so whether it serves HTTPS, and with which certificate, is unknown.`,
        ),
      )
    return [parent]
  }
  const listeners = listenersFor(gateway, namespace, host)
  if (listeners.length === 0)
    throw new Problem(
      409,
      'no-listener',
      `No listener of Gateway ${id} takes ${host ?? 'a route'} from ${namespace}. Choose another Gateway or host.`,
      { field: 'gateway' },
    )
  const secure = listeners.filter(({ protocol }) => protocol === 'HTTPS')
  const plain = listeners.filter(({ protocol }) => protocol === 'HTTP')
  if (tls && secure.length === 0)
    losses.push(
      loss('tls', `Gateway ${id} has no HTTPS listener for ${host ?? 'this route'}, so it is served in plain HTTP.`),
    )
  if (!tls && plain.length === 0)
    losses.push(
      loss('plain-http', `Gateway ${id} has no HTTP listener for ${host ?? 'this route'}, so only HTTPS is served.`),
    )
  if (tls && secure.length > 0) {
    const own = tls.secret ? `the one in Secret ${tls.secret}` : tls.inline && "the Route's"
    if (own && !secure.some((listener) => tls.secret && localSecret(gateway, listener, namespace) === tls.secret))
      losses.push(loss('certificate', `Gateway ${id} serves its own certificate, not ${own}.`))
    if (tls.plainHttp === 'Redirect')
      losses.push(loss('plain-http', 'Plain HTTP is no longer redirected to HTTPS, unless the Gateway does so.'))
  }
  const wanted = tls?.plainHttp === 'Allow' ? listeners : tls ? secure : plain
  return (wanted.length > 0 ? wanted : listeners).map(({ name }) => ({ ...parent, sectionName: name }))
}

/** Hosts that share their rules and listeners share an HTTPRoute. */
export function writeHttpRoutes(facts: Facts, traffic: Traffic, blank: Blank, options: EntryOptions): Written {
  const { rules, losses } = servable(traffic.rules, 'an HTTPRoute', ['Prefix', 'Exact'])
  const gateway = chooseGateway(facts, blank.namespace, options.gateway)
  const groups: {
    shared: { parentRefs: ParentRef[]; rules: HttpRule[]; secret?: string; anyHost: boolean }
    hostnames: string[]
  }[] = []
  for (const host of new Set(rules.map((rule) => rule.host))) {
    const own = rules.filter((rule) => rule.host === host)
    if (!host) losses.push(ANY_HOST)
    if (host?.startsWith('*.'))
      losses.push(loss('wildcard', `In an HTTPRoute, ${host} matches names of any depth, not just one label.`))
    const shared = {
      parentRefs: parentsFor(gateway, blank.namespace, own[0]!, losses),
      rules: own.map(({ path, match, backends }) => ({
        matches: [{ path: { type: match === 'Exact' ? match : 'PathPrefix', value: path } }],
        backendRefs: heaviestFirst(backends).map((backend, _, all) => ({
          name: backend.service,
          port: portNumber(facts, blank.namespace, backend),
          ...(all.length > 1 && { weight: backend.weight }),
        })),
      })),
      secret: own[0]!.tls?.secret,
      anyHost: !host,
    }
    const group = groups.find((other) => dequal(other.shared, shared))
    if (group) group.hostnames.push(host!)
    else groups.push({ shared, hostnames: host ? [host] : [] })
  }
  const objects = groups.map(({ shared: { parentRefs, rules, secret }, hostnames }, index): HttpRoute => ({
    apiVersion: facts.resource(HTTP_ROUTE)!.apiVersion,
    kind: 'HTTPRoute',
    metadata: metadataFor(blank, index, {
      [ANNOTATIONS.tlsSecret]: secret,
      [ANNOTATIONS.ingressClass]: traffic.ingressClass,
    }),
    spec: { parentRefs, ...(hostnames.length > 0 && { hostnames }), rules },
  }))
  return { objects, losses }
}
