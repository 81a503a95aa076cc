import type { HttpRoute, Ingress, Route } from '@/lib/core/model/entry-kinds'
import type { Facts } from '@/lib/core/model/facts'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Edits, Warning } from '@/lib/core/model/plan'
import { pointer } from '@/lib/core/model/pointer'
import { ANNOTATIONS } from './annotations'
import { readTraffic } from './entry-points'
import { chooseGateway } from './gateways'
import { parentsFor } from './http-route'
import { CLASS_ANNOTATION, ingressBackend, ingressTlsLosses, TERMINATION_ANNOTATION, tlsEntry } from './ingress'
import type { EntryOptions } from './inputs'
import { withOptions } from './overrides'
import { portNumber, servicePort } from './ports'
import { keyCopied, routeHost, routeTargetPort, routeTls } from './route'
import { loss, type Rule } from './traffic'

interface Editing {
  facts: Facts
  namespace: string
  options: EntryOptions
  /** As they should become. */
  rules: Rule[]
  losses: Warning[]
}

const ROUTE_TLS_FIELDS = [
  'termination',
  'insecureEdgeTerminationPolicy',
  'certificate',
  'key',
  'caCertificate',
  'destinationCACertificate',
  'externalCertificate',
] as const

function annotation(key: string): string {
  return pointer('metadata', 'annotations', key)
}

function routeEdits(route: Route, { facts, namespace, options, rules, losses }: Editing): Edits {
  const { host, path, tls, backends } = rules[0]!
  const edits: Edits = {}
  if (options.host && !(host?.startsWith('*.') && readTraffic(facts, route).rules[0]?.host === host)) {
    const wanted = routeHost(host)
    edits['/spec/host'] = wanted.host
    if (wanted.wildcardPolicy || route.spec?.wildcardPolicy === 'Subdomain')
      edits['/spec/wildcardPolicy'] = wanted.wildcardPolicy ?? 'None'
  }
  if (options.path && options.path !== (route.spec?.path || '/')) edits['/spec/path'] = path === '/' ? undefined : path
  if (options.port !== undefined) edits['/spec/port'] = routeTargetPort(facts, namespace, backends[0]!)
  if (!options.termination && !options.tlsSecret) return edits
  if (!tls) return { ...edits, '/spec/tls': undefined }

  // A certificate by reference stays one, so that no key is copied needlessly.
  const byReference = route.spec?.tls?.externalCertificate && tls.termination !== 'passthrough' ? tls.secret : undefined
  const wanted = byReference
    ? { ...routeTls(facts, namespace, { ...tls, secret: undefined }), externalCertificate: { name: byReference } }
    : routeTls(facts, namespace, tls)
  if (tls.termination === 'passthrough' && route.spec?.path) {
    edits['/spec/path'] = undefined
    if (path !== '/') losses.push(loss('path', `A passthrough Route serves all of the host, not only ${path}.`))
  }
  if (options.tlsSecret && wanted.key && wanted.key !== route.spec?.tls?.key) {
    losses.push(keyCopied(options.tlsSecret))
    edits[annotation(ANNOTATIONS.tlsSecret)] = options.tlsSecret
  }
  if (!route.spec?.tls) return { ...edits, '/spec/tls': wanted }
  if (wanted.insecureEdgeTerminationPolicy === 'None')
    wanted.insecureEdgeTerminationPolicy = route.spec.tls.insecureEdgeTerminationPolicy
  return { ...edits, ...Object.fromEntries(ROUTE_TLS_FIELDS.map((field) => [`/spec/tls/${field}`, wanted[field]])) }
}

function ingressEdits(ingress: Ingress, { facts, namespace, options, rules, losses }: Editing): Edits {
  const edits: Edits = {}
  const passthrough = options.termination === 'passthrough'
  ingress.spec?.rules?.forEach(({ http }, index) => {
    if (options.host) edits[`/spec/rules/${index}/host`] = options.host
    http?.paths.forEach(({ backend, path }, place) => {
      const at = `/spec/rules/${index}/http/paths/${place}`
      const service = backend.service?.name ?? backend.serviceName
      if (options.path) Object.assign(edits, { [`${at}/path`]: options.path, [`${at}/pathType`]: 'Prefix' })
      if (passthrough) Object.assign(edits, { [`${at}/path`]: undefined, [`${at}/pathType`]: 'ImplementationSpecific' })
      if (passthrough && path && path !== '/')
        losses.push(loss('path', `Passthrough serves all of the host, not only ${path}.`))
      if (service && options.port !== undefined)
        edits[`${at}/backend`] = ingressBackend(facts, namespace, {
          service,
          port: servicePort(facts, namespace, service, options.port),
          weight: 1,
        })
    })
  })
  if (options.ingressClass) {
    const legacy = ingress.metadata.annotations?.[CLASS_ANNOTATION]
    edits[legacy ? annotation(CLASS_ANNOTATION) : '/spec/ingressClassName'] = options.ingressClass
  }
  if (options.host || options.tlsSecret || options.termination) {
    const secured = new Map(
      rules.filter(({ tls }) => tls && tls.termination !== 'passthrough').map(({ host, tls }) => [host, tls!.secret]),
    )
    edits['/spec/tls'] =
      secured.size > 0 ? [...secured].map(([host, secret]) => tlsEntry(facts, host, secret)) : undefined
  }
  if (options.termination) {
    const special = passthrough || options.termination === 'reencrypt'
    edits[annotation(TERMINATION_ANNOTATION)] = special ? options.termination : undefined
    if (special) losses.push(...ingressTlsLosses(rules[0]!.tls!))
  }
  return edits
}

function httpRouteEdits(route: HttpRoute, { facts, namespace, options, rules, losses }: Editing): Edits {
  const edits: Edits = options.host ? { '/spec/hostnames': [options.host] } : {}
  route.spec?.rules?.forEach(({ matches, backendRefs }, index) => {
    matches?.forEach((_, place) => {
      if (options.path)
        edits[`/spec/rules/${index}/matches/${place}/path`] = { type: 'PathPrefix', value: options.path }
    })
    backendRefs?.forEach(({ name }, place) => {
      const backend = rules.flatMap((rule) => rule.backends).find(({ service }) => service === name)
      if (backend && options.port !== undefined)
        edits[`/spec/rules/${index}/backendRefs/${place}/port`] = portNumber(facts, namespace, backend)
    })
  })
  if (!options.gateway && !options.termination) return edits
  const old = route.spec?.parentRefs ?? []
  const gateway = chooseGateway(
    facts,
    namespace,
    options.gateway ?? (old[0] && { namespace: old[0].namespace ?? namespace, name: old[0].name }),
  )
  const all = rules.flatMap((rule) => parentsFor(gateway, namespace, rule, losses))
  const parents = new Map(
    all.map((parent) => [parent.sectionName, { group: 'gateway.networking.k8s.io', kind: 'Gateway', ...parent }]),
  )
  return { ...edits, '/spec/parentRefs': [...parents.values()] }
}

/** Sets options on an entry point that keeps its kind. It touches nothing else, so nothing else can be lost. */
export function entryEdits(
  facts: Facts,
  entry: KubeObject,
  options: EntryOptions,
): { edits: Edits; losses: Warning[] } {
  const namespace = entry.metadata.namespace!
  const { rules, losses } = withOptions(facts, namespace, { ...readTraffic(facts, entry), losses: [] }, options)
  if (rules.length === 0) return { edits: {}, losses }
  const editing = { facts, namespace, options, rules, losses }
  if (entry.kind === 'Route') return { edits: routeEdits(entry as Route, editing), losses }
  return {
    edits:
      entry.kind === 'Ingress' ? ingressEdits(entry as Ingress, editing) : httpRouteEdits(entry as HttpRoute, editing),
    losses,
  }
}
