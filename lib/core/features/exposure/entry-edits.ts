import { dequal } from 'dequal'
import {
  GATEWAY,
  type HttpRoute,
  type Ingress,
  type Listener,
  type ParentRef,
  type Route,
} from '@/lib/core/model/entry-kinds'
import { type Facts, isUnknown } from '@/lib/core/model/facts'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { consent, type Edits, type Warning } from '@/lib/core/model/plan'
import { pointer, withValues } from '@/lib/core/model/pointer'
import { ANNOTATIONS } from './annotations'
import { readTraffic } from './entry-points'
import { chooseGateway, listenersFor } from './gateways'
import { parentsFor } from './http-route'
import {
  CLASS_ANNOTATION,
  findTlsEntry,
  ingressBackend,
  ingressTlsLosses,
  TERMINATION_ANNOTATION,
  tlsEntry,
  type TlsEntry,
} from './ingress'
import type { EntryOptions, ScopedOptions } from './inputs'
import { isChosen, refuseOption, withOptions } from './overrides'
import { portNumber, servicePort } from './ports'
import { keyCopied, routeHost, routeTargetPort, routeTls } from './route'
import { addressOf, loss, type Rule, type Tls } from './traffic'

interface Editing {
  facts: Facts
  namespace: string
  options: ScopedOptions
  before: Rule[]
  /** As they should become, in the same order. */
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
  if (!options.termination && options.tlsSecret === undefined) return edits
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
  if (options.tlsSecret === null) edits[annotation(ANNOTATIONS.tlsSecret)] = undefined
  if (!route.spec?.tls) return { ...edits, '/spec/tls': wanted }
  if (wanted.insecureEdgeTerminationPolicy === 'None')
    wanted.insecureEdgeTerminationPolicy = route.spec.tls.insecureEdgeTerminationPolicy
  return { ...edits, ...Object.fromEntries(ROUTE_TLS_FIELDS.map((field) => [`/spec/tls/${field}`, wanted[field]])) }
}

function isSecured({ tls }: Rule): boolean {
  return tls !== undefined && tls.termination !== 'passthrough'
}

/** Moves only the hosts that change. The others stay, with or without a rule. */
function editTls(ingress: Ingress, { facts, before, rules }: Editing): TlsEntry[] {
  const state = (rule: Rule): unknown => [rule.host, isSecured(rule), rule.tls?.secret]
  const moved = rules.flatMap((rule, index) =>
    dequal(state(rule), state(before[index]!)) ? [] : { old: before[index]!, rule },
  )
  if (moved.length === 0) return ingress.spec?.tls ?? []
  const plain = moved.map(({ rule }) => rule).filter((rule) => !isSecured(rule))
  const coversPlain = (entry: TlsEntry): boolean => plain.some(({ host }) => findTlsEntry([entry], host))
  const isLeft = (host: string | undefined): boolean => moved.some(({ old }) => old.host === host)
  const entries = (ingress.spec?.tls ?? []).flatMap((entry): TlsEntry[] => {
    if (!entry.hosts?.length) return coversPlain(entry) || isLeft(undefined) ? [] : [entry]
    const hosts = entry.hosts.filter((host) => !isLeft(host) && !coversPlain({ hosts: [host] }))
    return hosts.length > 0 ? [{ ...entry, hosts }] : []
  })
  for (const { host, tls } of rules.filter(isSecured)) {
    const found = findTlsEntry(entries, host)
    if (found && found.secretName === tls?.secret) continue
    const same = entries.find(({ hosts, secretName }) => hosts?.length && secretName === tls?.secret)
    if (same?.hosts && host) same.hosts.push(host)
    else entries.push(tlsEntry(facts, host, tls?.secret))
  }
  return entries
}

function ingressEdits(ingress: Ingress, editing: Editing): Edits {
  const { facts, namespace, options, before, rules, losses } = editing
  const edits: Edits = {}
  const passthrough = options.termination === 'passthrough'
  ingress.spec?.rules?.forEach(({ host, http }, index) => {
    if (options.host)
      edits[`/spec/rules/${index}/host`] = rules[before.findIndex((old) => old.host === (host || undefined))]?.host
    http?.paths.forEach(({ backend, path }, place) => {
      const at = `/spec/rules/${index}/http/paths/${place}`
      const service = backend.service?.name ?? backend.serviceName
      if (!isChosen(options.only, host, [service])) return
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
  if (options.ingressClass === null)
    Object.assign(edits, { [annotation(CLASS_ANNOTATION)]: undefined, '/spec/ingressClassName': undefined })
  if (options.ingressClass) {
    const legacy = ingress.metadata.annotations?.[CLASS_ANNOTATION]
    edits[legacy ? annotation(CLASS_ANNOTATION) : '/spec/ingressClassName'] = options.ingressClass
  }
  const tls = editTls(ingress, editing)
  edits['/spec/tls'] = tls.length > 0 ? tls : undefined
  if (options.termination) {
    const special = passthrough || options.termination === 'reencrypt'
    edits[annotation(TERMINATION_ANNOTATION)] = special ? options.termination : undefined
    if (special) losses.push(...rules.flatMap((rule) => (rule.tls ? ingressTlsLosses(rule.tls) : [])))
  }
  refuseUnwritten(facts, withValues(ingress, edits), editing)
  return edits
}

/** Annotations and default backends hold for a whole Ingress, so the result is read back and compared. */
function refuseUnwritten(facts: Facts, edited: Ingress, { rules }: Editing): void {
  const written = readTraffic(facts, edited).rules
  const fields: [keyof EntryOptions, (rule: Rule) => unknown][] = [
    ['host', ({ host }) => host],
    ['termination', ({ tls }) => tls?.termination],
    ['tlsSecret', (rule) => isSecured(rule) && rule.tls?.secret],
    ['path', (rule) => rule.tls?.termination === 'passthrough' || rule.path],
    ['port', ({ backends }) => backends[0]?.port?.number],
  ]
  for (const [field, value] of fields) {
    const other = rules.find((rule, index) => !written[index] || value(rule) !== value(written[index]))
    if (other)
      refuseOption(
        field,
        `${nameOf(edited)} would not serve ${addressOf(other)} as asked: an annotation, a TLS entry or its default backend decides that for all of it. Edit its manifest.`,
      )
  }
}

/** A parent that names a listener for another host would leave the route unserved, so it moves to one that fits. */
function parentsForHost(route: HttpRoute, host: string, { facts, namespace, rules, losses }: Editing): ParentRef[] {
  const parents = (route.spec?.parentRefs ?? []).flatMap((parent): ParentRef[] => {
    if ((parent.kind ?? 'Gateway') !== 'Gateway') return [parent]
    const found = facts.get(GATEWAY, parent.namespace ?? namespace, parent.name)
    if (isUnknown(found))
      losses.push(
        consent(
          'unknown-listener',
          `You may not read Gateway ${parent.name}, so whether it takes ${host} is unknown. If it does not, neither host is served.`,
        ),
      )
    if (found.gap) return [parent]
    const isNamed = ({ name, port }: Listener): boolean =>
      (parent.sectionName ?? name) === name && (parent.port ?? port) === port
    if (listenersFor(found.value, namespace, host).some(isNamed)) return [parent]
    const secure = found.value.spec?.listeners?.find(isNamed)?.protocol === 'HTTPS'
    const tls: Tls | undefined = secure ? { termination: 'edge', secret: rules[0]?.tls?.secret } : undefined
    const { port, ...rest } = parent
    return parentsFor(found.value, namespace, { host, tls }, losses).map(({ sectionName }) => ({
      ...rest,
      sectionName,
    }))
  })
  return parents.filter((parent, index) => parents.findIndex((other) => dequal(other, parent)) === index)
}

function httpRouteEdits(route: HttpRoute, editing: Editing): Edits {
  const { facts, namespace, options, rules, losses } = editing
  const edits: Edits = options.host ? { '/spec/hostnames': [options.host] } : {}
  route.spec?.rules?.forEach(({ matches, backendRefs = [] }, index) => {
    if (
      !isChosen(
        options.only,
        undefined,
        backendRefs.map(({ name }) => name),
      )
    )
      return
    const path = { type: 'PathPrefix', value: options.path }
    if (options.path)
      edits[`/spec/rules/${index}/matches`] = (matches?.length ? matches : [{}]).map((match) => ({ ...match, path }))
    backendRefs.forEach(({ name: service, kind = 'Service', namespace: home = namespace }, place) => {
      if (options.port === undefined || kind !== 'Service' || home !== namespace) return
      const port = servicePort(facts, namespace, service, options.port)
      edits[`/spec/rules/${index}/backendRefs/${place}/port`] = portNumber(facts, namespace, {
        service,
        port,
        weight: 1,
      })
    })
  })
  if (!options.gateway && !options.termination)
    return options.host ? { ...edits, '/spec/parentRefs': parentsForHost(route, options.host, editing) } : edits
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
  options: ScopedOptions,
): { edits: Edits; losses: Warning[] } {
  const namespace = entry.metadata.namespace!
  const traffic = readTraffic(facts, entry)
  const { rules, losses } = withOptions(facts, namespace, { ...traffic, losses: [] }, options)
  if (rules.length === 0) return { edits: {}, losses }
  const editing = { facts, namespace, options, before: traffic.rules, rules, losses }
  if (entry.kind === 'Route') return { edits: routeEdits(entry as Route, editing), losses }
  return {
    edits:
      entry.kind === 'Ingress' ? ingressEdits(entry as Ingress, editing) : httpRouteEdits(entry as HttpRoute, editing),
    losses,
  }
}
