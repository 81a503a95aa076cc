import type { Route, RouteSpec, RouteTls } from '@/lib/core/model/entry-kinds'
import type { Facts } from '@/lib/core/model/facts'
import { nameOf } from '@/lib/core/model/objects'
import { consent, type Warning } from '@/lib/core/model/plan'
import { ANNOTATIONS } from './annotations'
import { readCertificate, readKeyPair } from './certificates'
import { portProblem, routePort, servicePort } from './ports'
import {
  addressOf,
  type Backend,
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

const MAX_BACKENDS = 4
const MAX_WEIGHT = 256

function readTls(route: Route): Tls | undefined {
  if (!route.spec?.tls) return undefined
  const { termination, certificate, key, caCertificate: ca, destinationCACertificate: text, ...tls } = route.spec.tls
  const inline = certificate && key ? { certificate, key, ca } : undefined
  return {
    termination,
    inline,
    secret: tls.externalCertificate?.name ?? (inline && route.metadata.annotations?.[ANNOTATIONS.tlsSecret]),
    destinationCa: text ? { text } : undefined,
    plainHttp: tls.insecureEdgeTerminationPolicy || 'None',
  }
}

export function readRoute(facts: Facts, route: Route): Traffic {
  const { spec, metadata } = route
  if (!spec) return { rules: [], losses: [] }
  const host = spec.host || route.status?.ingress?.[0]?.host
  const backends = [spec.to, ...(spec.alternateBackends ?? [])].map(({ name, weight = 100 }) => ({
    service: name,
    port: routePort(facts, metadata.namespace!, name, spec.port?.targetPort),
    weight,
  }))
  const rule: Rule = {
    host: spec.wildcardPolicy === 'Subdomain' ? host?.replace(/^[^.]+/, '*') : host,
    path: spec.path || '/',
    match: 'Prefix',
    backends,
    tls: readTls(route),
  }
  const losses: Warning[] = []
  if (spec.httpHeaders)
    losses.push(loss('headers', `The header rules of ${nameOf(route)} (spec.httpHeaders) are lost.`))
  if (spec.subdomain && !spec.host)
    losses.push(loss('host', `Subdomain ${spec.subdomain} follows each router's domain; the new host is fixed.`))
  return { rules: [rule], ingressClass: metadata.annotations?.[ANNOTATIONS.ingressClass], losses }
}

export function routeTls(facts: Facts, namespace: string, tls: Tls): RouteTls {
  const { termination, plainHttp = 'Redirect', destinationCa } = tls
  if (termination === 'passthrough')
    return { termination, insecureEdgeTerminationPolicy: plainHttp === 'Allow' ? 'Redirect' : plainHttp }
  const pair = tls.inline ?? (tls.secret ? readKeyPair(facts, namespace, tls.secret) : undefined)
  const trusted = destinationCa?.secret ? readCertificate(facts, namespace, destinationCa.secret) : destinationCa?.text
  return {
    termination,
    insecureEdgeTerminationPolicy: plainHttp,
    ...(pair && { certificate: pair.certificate, key: pair.key }),
    ...(pair?.ca && { caCertificate: pair.ca }),
    ...(termination === 'reencrypt' && trusted && { destinationCACertificate: trusted }),
  }
}

export function keyCopied(secret: string): Warning {
  const message = `The private key in Secret ${secret} is copied into the Route, where anyone who may read Routes can see it. Renewing the Secret will not renew the Route.`
  return consent('key-in-route', message)
}

export function routeHost(host: string | undefined): Pick<RouteSpec, 'host' | 'wildcardPolicy'> {
  if (!host) return {}
  return host.startsWith('*.') ? { host: host.replace('*', 'wildcard'), wildcardPolicy: 'Subdomain' } : { host }
}

/** A Route matches endpoint ports, which share only their name with the Service's. An unnamed port is the only one. */
export function routeTargetPort(facts: Facts, namespace: string, { service, port }: Backend): RouteSpec['port'] {
  if (port?.name) return { targetPort: port.name }
  if (port && servicePort(facts, namespace, service, port.number)) return undefined
  throw portProblem(facts, namespace, service, port?.number)
}

function split(rule: Rule, losses: Warning[]): Pick<RouteSpec, 'to' | 'alternateBackends'> {
  const all = heaviestFirst(rule.backends)
  const kept = all.filter(({ port }) => port?.name === all[0]!.port?.name).slice(0, MAX_BACKENDS)
  const scale = kept.length === 1 ? 100 / kept[0]!.weight : Math.min(1, MAX_WEIGHT / kept[0]!.weight)
  const [to, ...others] = kept.map(({ service, weight }) => ({
    kind: 'Service',
    name: service,
    weight: Math.max(1, Math.round(weight * scale)),
  }))
  if (kept.length < all.length || (others.length > 0 && scale < 1)) {
    const shares = [to!, ...others].map(({ name, weight }) => `${name} ${weight}`).join(', ')
    losses.push(
      loss(
        'weights',
        `A Route splits among up to 4 Services, on one port name, in weights up to 256: ${addressOf(rule)} becomes ${shares}.`,
      ),
    )
  }
  return { to: to!, ...(others.length > 0 && { alternateBackends: others }) }
}

/** One Route for each host and path. */
export function writeRoutes(facts: Facts, traffic: Traffic, blank: Blank): Written {
  const { rules, losses } = servable(traffic.rules, 'a Route', ['Prefix'])
  const objects = rules.map((rule, index): Route => {
    const { tls, host } = rule
    const passthrough = tls?.termination === 'passthrough'
    const port = routeTargetPort(facts, blank.namespace, heaviestFirst(rule.backends)[0]!)
    const secret = passthrough ? undefined : tls?.secret
    if (secret) losses.push(keyCopied(secret))
    if (passthrough && rule.path !== '/')
      losses.push(
        loss('path', `A passthrough Route cannot see paths, so it serves all of the host, not only ${rule.path}.`),
      )
    return {
      apiVersion: 'route.openshift.io/v1',
      kind: 'Route',
      metadata: metadataFor(blank, index, {
        [ANNOTATIONS.tlsSecret]: secret,
        [ANNOTATIONS.ingressClass]: traffic.ingressClass,
      }),
      spec: {
        ...routeHost(host),
        ...(rule.path !== '/' && !passthrough && { path: rule.path }),
        ...split(rule, losses),
        ...(port && { port }),
        ...(tls && { tls: routeTls(facts, blank.namespace, tls) }),
      },
    }
  })
  return { objects, losses }
}
