import { readKeyPair } from '@/lib/core/features/exposure/certificates'
import { ANY_HOST } from '@/lib/core/features/exposure/ingress'
import type { EntryOptions } from '@/lib/core/features/exposure/inputs'
import type { ExposureRules, ManagedEntry, ManagedKind } from '@/lib/core/features/exposure/owner-rules'
import { keyCopied } from '@/lib/core/features/exposure/route'
import { addressOf, loss, servable, type Traffic } from '@/lib/core/features/exposure/traffic'
import { findIn } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { SECRET } from '@/lib/core/model/kinds'
import { refOf } from '@/lib/core/model/objects'
import type { Edits, Warning } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { matchWord } from '@/lib/core/model/words'
import { generatedHost, httpRule, notOffered, refuseOthers, runEnded } from './operator-entry'
import { AWX, type Awx, awxAtLeast, operatorFailure } from './resource'
import { awxServiceType, portMismatch } from './service-type'
import { awxFrozen } from './settings'

type Written = ReturnType<ManagedEntry['write']>

interface IngressHost {
  hostname?: string
  tls_secret?: string
}

const TERMINATION = '/spec/route_tls_termination_mechanism'
const OPTIONS: ManagedEntry['options'] = {
  Route: ['host', 'termination', 'tlsSecret'],
  Ingress: ['host', 'path', 'termination', 'tlsSecret', 'ingressClass'],
}

function text({ spec }: Awx, field: string): string | undefined {
  return (spec?.[field] as string | undefined) || undefined
}

function currentKind(awx: Awx): ManagedKind | 'None' {
  return matchWord(['Route', 'Ingress'], awx.spec?.ingress_type) ?? 'None'
}

function isPassthrough(awx: Awx): boolean {
  return text(awx, 'route_tls_termination_mechanism')?.toLowerCase() === 'passthrough'
}

function hostList({ spec }: Awx): IngressHost[] | undefined {
  return Array.isArray(spec?.ingress_hosts) && spec.ingress_hosts.length > 0 ? spec.ingress_hosts : undefined
}

function readTraffic(facts: Facts, awx: Awx, kind: ManagedKind, leaving: boolean): Traffic {
  const service = `${awx.metadata.name}-service`
  const ingressClass = text(awx, 'ingress_class_name')
  if (kind === 'Ingress') {
    const hosts = hostList(awx) ?? [{ hostname: text(awx, 'hostname'), tls_secret: text(awx, 'ingress_tls_secret') }]
    const path = {
      path: text(awx, 'ingress_path') ?? '/',
      match: awx.spec?.ingress_path_type === 'Exact' ? 'Exact' : 'Prefix',
    } as const
    const rules = hosts.map(({ hostname: host, tls_secret: secret }) =>
      httpRule(service, { host, ...path, tls: secret ? { termination: 'edge', secret } : undefined }),
    )
    return { rules, ingressClass, losses: [] }
  }
  const host = text(awx, 'route_host') ?? (leaving ? generatedHost(facts, awx) : undefined)
  const termination = isPassthrough(awx) && !leaving ? 'passthrough' : 'edge'
  const rule = httpRule(service, {
    host,
    tls: { termination, secret: text(awx, 'route_tls_secret'), plainHttp: 'Redirect' },
  })
  const ended = loss(
    'passthrough',
    'AWX does passthrough only on a Route. TLS will end at the entry point, which sends plain HTTP to the pods.',
  )
  return { rules: [rule], ingressClass, losses: leaving && isPassthrough(awx) ? [ended] : [] }
}

function writeRoute(facts: Facts, awx: Awx, { rules: [rule, ...others] }: Traffic, options: EntryOptions): Written {
  if (options.termination === 'none' || options.termination === 'reencrypt')
    throw notOffered(awx, 'termination', 'offers only edge and passthrough for its Route')
  const { namespace } = refOf(awx)
  const passthrough = rule?.tls?.termination === 'passthrough'
  const secret = rule?.tls?.secret
  if (passthrough && !secret)
    throw notOffered(awx, 'tlsSecret', 'needs a TLS Secret for passthrough: the web pods serve it themselves')
  // The operator's run fails on a missing or incomplete Secret.
  if (secret && facts.get(SECRET, namespace, secret).gap !== 'forbidden') readKeyPair(facts, namespace, secret)

  const isNew = currentKind(awx) !== 'Route' || secret !== text(awx, 'route_tls_secret')
  const losses: Warning[] = others.map((other) =>
    loss('host', `AWX has one Route, so ${addressOf(other)} is no longer served.`),
  )
  if (rule && (rule.path !== '/' || rule.match !== 'Prefix'))
    losses.push(loss('path', `AWX's Route has no path: it serves all of the host, not only ${rule.path}.`))
  if (secret && !passthrough && (isNew || isPassthrough(awx))) losses.push(keyCopied(secret))
  const edits: Edits = { '/spec/route_host': rule?.host, '/spec/route_tls_secret': secret }
  if (passthrough !== isPassthrough(awx)) edits[TERMINATION] = passthrough ? 'Passthrough' : 'Edge'
  return { edits, losses, effects: secret && isNew ? [RESTART] : [] }
}

function writeIngress(facts: Facts, awx: Awx, traffic: Traffic, options: EntryOptions): Written {
  if (options.termination === 'passthrough' || options.termination === 'reencrypt')
    throw notOffered(awx, 'termination', 'offers only edge TLS for its Ingress')
  const { rules, losses } = servable(traffic.rules, "AWX's Ingress", ['Prefix', 'Exact'])
  const hosts = [
    ...new Map(
      rules.map(({ host, tls }) => [host, { hostname: host, ...(tls?.secret && { tls_secret: tls.secret }) }]),
    ).values(),
  ]
  const [first] = hosts
  if (first?.tls_secret && !first.hostname) throw notOffered(awx, 'host', 'needs a host to go with the TLS Secret')
  if (options.termination === 'edge' && rules.some(({ tls }) => !tls?.secret))
    throw notOffered(awx, 'tlsSecret', 'gives its Ingress TLS only with a Secret. Name one, or choose plain HTTP')
  if (!first?.hostname) losses.push(ANY_HOST)
  if (rules.some(({ tls }) => tls && !tls.secret))
    losses.push(
      loss('tls', "AWX's Ingress has TLS only with a Secret of its own. Without one, sign-ins travel in plain HTTP."),
    )
  if (new Set(rules.map(({ path }) => path)).size > 1)
    losses.push(loss('path', `AWX's Ingress has one path, so only ${rules[0]!.path} is served.`))

  const listed = first?.hostname && (hostList(awx) || (!text(awx, 'hostname') && awxAtLeast(facts, awx, '2.11.0')))
  if (!listed) losses.push(...hosts.slice(1).map(({ hostname }) => loss('host', `${hostname} is no longer served.`)))
  const edits: Edits = listed
    ? { '/spec/ingress_hosts': hosts }
    : {
        '/spec/ingress_hosts': undefined,
        '/spec/hostname': first?.hostname,
        '/spec/ingress_tls_secret': first?.tls_secret,
      }
  // The resource still holds the path of its last Ingress, which must not come back unasked.
  const { path = '/', match = 'Prefix' } = rules[0] ?? {}
  if (path !== (text(awx, 'ingress_path') ?? '/')) edits['/spec/ingress_path'] = path
  if (
    (match === 'Exact') !== (awx.spec?.ingress_path_type === 'Exact') ||
    (options.path && awx.spec?.ingress_path_type)
  )
    edits['/spec/ingress_path_type'] = match
  if (traffic.ingressClass || options.ingressClass === null) edits['/spec/ingress_class_name'] = traffic.ingressClass
  return { edits, losses }
}

const RESTART = "The operator restarts the web and task pods whenever the Route's certificate comes or goes."

function write(facts: Facts, awx: Awx, to: ManagedKind | 'None', traffic: Traffic, options: EntryOptions): Written {
  const frozen = awxFrozen(awx)
  if (frozen) throw new Problem(409, 'operator-hands-off', frozen)
  if (to !== 'None') refuseOthers(awx, to, OPTIONS[to], options)
  const from = currentKind(awx)
  const {
    edits,
    losses,
    effects = [],
  }: Written = to === 'None'
    ? { edits: {}, losses: [] }
    : (to === 'Route' ? writeRoute : writeIngress)(facts, awx, traffic, options)
  const balanced = matchWord(['LoadBalancer'], awx.spec?.service_type)
  return {
    edits: {
      ...(from !== to && { '/spec/ingress_type': to === 'None' ? 'none' : to }),
      ...edits,
      // Left at passthrough, nginx would expect a certificate that is no longer mounted.
      ...(to !== 'Route' && isPassthrough(awx) && { [TERMINATION]: 'Edge' }),
    },
    losses: [...losses, ...(balanced ? portMismatch(awx, to) : [])],
    effects: from === 'Route' && to !== from && text(awx, 'route_tls_secret') ? [RESTART] : effects,
  }
}

export const awxExposure: ExposureRules = {
  serviceType(question) {
    const awx = findIn(question.chain, AWX)
    if (!awx) return undefined
    // With auto_upgrade off, the operator neither follows its resource nor reverts a direct edit.
    if (awx.spec?.auto_upgrade === false) return 'direct'
    const frozen = awxFrozen(awx)
    if (frozen) throw new Problem(409, 'operator-hands-off', frozen)
    return awxServiceType(question, awx)
  },

  managedEntry({ facts, chain }) {
    const awx = findIn(chain, AWX)
    if (!awx) return undefined
    const { name } = awx.metadata
    return {
      resource: awx,
      service: `${name}-service`,
      path: '/spec/ingress_type',
      current: currentKind(awx),
      names: { Route: name, Ingress: `${name}-ingress` },
      options: OPTIONS,
      idle: runEnded(awx),
      blocked: [operatorFailure(awx)],
      traffic: (kind, leaving) => readTraffic(facts, awx, kind, leaving),
      write: (to, traffic, options) => write(facts, awx, to, traffic, options),
    }
  },
}
