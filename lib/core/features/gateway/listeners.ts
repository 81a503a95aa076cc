import { gatewayId } from '@/lib/core/features/exposure/gateways'
import type { Gateway, Listener } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { NAMESPACE } from '@/lib/core/model/kinds'
import { selects, toRequirements } from '@/lib/core/model/selector'
import type { Draft } from './kinds'
import { type Loss, lost } from './loss'

const NAME_LABEL = 'kubernetes.io/metadata.name'

/** Where a draft attaches. `listener` is absent where the Gateway cannot be read. */
export interface Attachment {
  draft: Draft
  listener?: Listener
  /** The Gateway lacks the listener, or has it and takes no routes from this namespace. */
  needs?: 'adding' | 'opening'
}

function protocolOf({ kind, scheme }: Draft): string {
  return kind === 'TLSRoute' ? 'TLS' : scheme.toUpperCase()
}

function covers({ hostname }: Listener, host: string): boolean {
  return !hostname || hostname === host || (hostname.startsWith('*.') && host.endsWith(hostname.slice(1)))
}

/** Where the namespace's labels cannot be read, the Gateway's verdict on the route will tell. */
function admits(facts: Facts, gateway: Gateway, { allowedRoutes }: Listener, { namespace, kind }: Draft): boolean {
  const { from = 'Same', selector } = allowedRoutes?.namespaces ?? {}
  if (allowedRoutes?.kinds?.length && !allowedRoutes.kinds.some((one) => one.kind === kind)) return false
  if (from !== 'Selector') return from === 'All' || gateway.metadata.namespace === namespace
  const { labels } = ifReadable(facts.get(NAMESPACE, '', namespace))?.metadata ?? {}
  return selects(
    toRequirements(selector).filter(({ key }) => labels || key === NAME_LABEL),
    { ...labels, [NAME_LABEL]: namespace },
  )
}

/** It takes routes only from the namespaces that need it. */
function newListener({ metadata }: Gateway, draft: Draft, all: Draft[]): Listener {
  const { host, scheme, certificate } = draft
  const protocol = protocolOf(draft)
  const values = [
    ...new Set(
      all.filter((one) => one.host === host && protocolOf(one) === protocol).map(({ namespace }) => namespace),
    ),
  ].sort()
  const selector = { matchExpressions: [{ key: NAME_LABEL, operator: 'In', values }] }
  const ref = certificate && {
    name: certificate.name,
    ...(certificate.namespace !== metadata.namespace && { namespace: certificate.namespace }),
  }
  return {
    name: `${protocol.toLowerCase()}-${host.replace('*', 'any') || 'any'}`.slice(0, 253),
    protocol,
    port: scheme === 'http' ? 80 : 443,
    ...(host && { hostname: host }),
    ...(protocol === 'TLS' && { tls: { mode: 'Passthrough' } }),
    ...(protocol === 'HTTPS' && { tls: { mode: 'Terminate', certificateRefs: ref ? [ref] : [] } }),
    allowedRoutes: {
      namespaces: values.every((one) => one === metadata.namespace) ? { from: 'Same' } : { from: 'Selector', selector },
    },
  }
}

/** A request meets only the listener that names its host most closely. */
export function attach(facts: Facts, gateway: Gateway, drafts: Draft[]): Attachment[] {
  return drafts.map((draft): Attachment => {
    if (!gateway.spec) return { draft }
    const closeness = ({ hostname = '' }: Listener): number =>
      hostname && hostname === draft.host ? 1000 : hostname.length
    const fitting = (gateway.spec.listeners ?? [])
      .filter((one) => one.protocol === protocolOf(draft) && covers(one, draft.host))
      .sort(
        (a, b) =>
          closeness(b) - closeness(a) || Number([80, 443].includes(b.port)) - Number([80, 443].includes(a.port)),
      )
    const closest = fitting.filter(({ hostname }) => hostname === fitting[0]!.hostname)
    const listener = closest.find((one) => admits(facts, gateway, one, draft))
    if (listener) return { draft, listener }
    if (closest[0] && (closest[0].hostname ?? '') === draft.host)
      return { draft, listener: closest[0], needs: 'opening' }
    return { draft, listener: newListener(gateway, draft, drafts), needs: 'adding' }
  })
}

export function certificateLosses(gateway: Gateway, attachments: Attachment[]): Loss[] {
  const id = gatewayId(gateway)
  return attachments.flatMap(({ draft: { certificate, scheme, kind, host }, listener }) => {
    if (scheme === 'http' || kind === 'TLSRoute') return []
    if (!listener)
      return lost(
        'tls',
        `You may not read Gateway ${id}, so whether it serves HTTPS, and with which certificate, is unknown.`,
      )
    const isOwn = listener.tls?.certificateRefs?.some(
      ({ name, namespace = gateway.metadata.namespace }) =>
        name === certificate?.name && namespace === certificate.namespace,
    )
    return !certificate || isOwn
      ? []
      : lost(
          'certificate',
          `For ${host || 'any host'}, Gateway ${id} serves its own certificate, not the one in Secret ${certificate.name}.`,
        )
  })
}
