import { namedPort } from '@/lib/core/features/exposure/ports'
import type { Ingress } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { CONFIG_MAP } from '@/lib/core/model/kinds'
import { nameOf } from '@/lib/core/model/objects'
import { annotationLosses, listGuards } from './annotation-losses'
import { backendTls, type PolicySpec } from './backend-tls'
import type { Draft, Header } from './kinds'
import { distinct, type Loss, lost } from './loss'
import { type Server, type Servers, serversOf } from './nginx-servers'
import { annotationOf } from './nginx-settings'
import { asPlain, guessPaths } from './patterns'
import type { Lacks } from './support'
import { throughGateway } from './through-gateway'
import type { PortOf } from './through-nginx'
import { TOKEN, type Work } from './translate-filters'
import { draftsFor } from './translate-routes'

export interface Translation {
  drafts: Draft[]
  policy?: PolicySpec
  losses: Loss[]
}

const MAX_HEADERS = 16

export function portsIn(facts: Facts): PortOf {
  return ({ namespace, service, port }) =>
    typeof port === 'number' ? port : namedPort(facts, namespace, service, port)?.number
}

/** The other Ingresses that have a host of this one. */
export function neighboursOf(servers: Servers, ingress: Ingress): Ingress[] {
  return [...new Set(serversOf(servers, ingress).flatMap(({ ingresses }) => ingresses))].filter(
    (one) => one !== ingress,
  )
}

function readResponseHeaders(facts: Facts, ingress: Ingress, losses: Loss[]): Header[] {
  const [name, namespace = ingress.metadata.namespace!] =
    annotationOf(ingress, 'custom-headers')?.split('/').reverse() ?? []
  if (!name) return []
  const isName = [name, namespace].every((part) => /^[a-z0-9][-.a-z0-9]*$/.test(part))
  const map = isName ? ifReadable(facts.get(CONFIG_MAP, namespace, name)) : undefined
  const all = Object.entries(map?.data ?? {}).map(([key, value]) => ({ name: key, value: value.trim() }))
  const kept = all.filter((one) => TOKEN.test(one.name) && /^[^$\r\n]{1,4096}$/.test(one.value)).slice(0, MAX_HEADERS)
  const dropped = all.filter((one) => !kept.includes(one)).map((one) => one.name)
  if (!map)
    losses.push(lost('headers', `The custom-headers are lost: ConfigMap ${name} cannot be read.`, 'custom-headers'))
  if (dropped.length > 0)
    losses.push(lost('headers', `A route cannot set ${dropped.join(', ')} of custom-headers.`, 'custom-headers'))
  return kept
}

/** A guarded path of another Ingress falls to this one's wider rule, which may lead to the same Service. */
function bypassedGuards(server: Server, ingress: Ingress, drafts: Draft[]): Loss[] {
  return server.locations.flatMap(({ source }) => {
    const [guard] = source.ingress === ingress || source.implied ? [] : listGuards(source.ingress)
    if (!guard || !source.upstream) return []
    const path = server.regexBy ? (asPlain(source.path)?.literal ?? guessPaths(source.path)[0]!) || '/' : source.path
    const { namespace, service } = source.upstream
    const reaches = drafts.some(({ scheme }) => {
      const outcome = throughGateway(drafts, { scheme, host: server.host, path, headers: {} })
      return outcome.type === 'forward' && outcome.backends.some(({ to }) => to.startsWith(`${namespace}/${service}:`))
    })
    const message = `${nameOf(source.ingress)} guards ${server.host}${source.path} with ${guard}. On the Gateway, this route leads there to the same Service, unguarded.`
    return reaches ? [{ ...lost('neighbour-guard', message, guard), guard: true }] : []
  })
}

/** Paths whose backend is not a Service. */
function unroutable({ spec }: Ingress): Loss[] {
  return (spec?.rules ?? []).flatMap(({ host, http }) =>
    (http?.paths ?? [])
      .filter(({ backend }) => !backend.service && !backend.serviceName)
      .map(({ path }) => lost('backend', `${host ?? '*'}${path ?? '/'} is left out: it leads to no Service.`)),
  )
}

/** What a Gateway needs in order to do for one Ingress, and its canaries, what nginx does. `servers` are built with it. */
export function translate(facts: Facts, servers: Servers, ingress: Ingress, lacks: Lacks): Translation {
  const losses = [...annotationLosses(ingress, neighboursOf(servers, ingress)), ...unroutable(ingress)]
  const work: Work = { lacks, losses, responseHeaders: readResponseHeaders(facts, ingress, losses) }
  const drafts = serversOf(servers, ingress).flatMap((server) => {
    const own = draftsFor(work, server, ingress, portsIn(facts))
    losses.push(...bypassedGuards(server, ingress, own))
    return own
  })
  const policy = backendTls(facts, work, ingress, drafts)
  return { drafts, policy, losses: distinct(losses) }
}
