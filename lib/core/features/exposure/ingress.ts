import {
  INGRESS,
  type Ingress,
  type IngressBackend,
  type IngressPath,
  type IngressSpec,
  ROUTE,
} from '@/lib/core/model/entry-kinds'
import type { Facts } from '@/lib/core/model/facts'
import { SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { destinationCaSecret, holdsKey, keyPairSecret } from './certificates'
import { namedPort, portProblem } from './ports'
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

export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class'
export const TERMINATION_ANNOTATION = 'route.openshift.io/termination'
export const DESTINATION_CA_ANNOTATION = 'route.openshift.io/destination-ca-certificate-secret'

function readTermination({ metadata: { annotations = {} } }: Ingress): Tls['termination'] | undefined {
  const named = annotations[TERMINATION_ANNOTATION]?.toLowerCase()
  if (named === 'edge' || named === 'passthrough' || named === 'reencrypt') return named
  if (annotations['nginx.ingress.kubernetes.io/ssl-passthrough'] === 'true') return 'passthrough'
  if (annotations['nginx.ingress.kubernetes.io/backend-protocol']?.toUpperCase() === 'HTTPS') return 'reencrypt'
}

export type TlsEntry = NonNullable<IngressSpec['tls']>[number]

export function findTlsEntry(entries: TlsEntry[], host: string | undefined): TlsEntry | undefined {
  return (
    entries.find(({ hosts }) => host && hosts?.includes(host)) ??
    entries.find(({ hosts }) => host && hosts?.includes(host.replace(/^[^.]+/, '*'))) ??
    entries.find(({ hosts, secretName }) => !hosts?.length && (!secretName || !host))
  )
}

/** Either annotation makes ingress-nginx read every path as a pattern, whatever its type. */
function usesPatterns({ metadata: { annotations = {} } }: Ingress): boolean {
  const prefix = 'nginx.ingress.kubernetes.io'
  return (
    /^(1|t|true)$/i.test(annotations[`${prefix}/use-regex`] ?? '') || Boolean(annotations[`${prefix}/rewrite-target`])
  )
}

function readTls(ingress: Ingress, host: string | undefined): Tls | undefined {
  const entry = findTlsEntry(ingress.spec?.tls ?? [], host)
  const termination = readTermination(ingress) ?? (entry && 'edge')
  const trusted = ingress.metadata.annotations?.[DESTINATION_CA_ANNOTATION]
  return (
    termination && { termination, secret: entry?.secretName, destinationCa: trusted ? { secret: trusted } : undefined }
  )
}

export function readIngress(facts: Facts, ingress: Ingress): Traffic {
  const { spec = {}, metadata } = ingress
  const losses: Warning[] = []
  const ruleOf = (host: string | undefined, { path, pathType, backend }: Partial<IngressPath>): Rule => {
    const service = backend?.service?.name ?? backend?.serviceName
    const id = backend?.service?.port?.name ?? backend?.service?.port?.number ?? backend?.servicePort
    // Controllers read an ImplementationSpecific path as a pattern when it looks like one.
    const loose = pathType !== 'Prefix' && pathType !== 'Exact'
    const pattern = (loose || usesPatterns(ingress)) && /[*()[\]{}|$^?+\\]/.test(path ?? '')
    if (loose && path && !pattern)
      losses.push(
        loss(
          'path',
          `${addressOf({ host, path })} is ImplementationSpecific, which some controllers match exactly and others by its first letters. It becomes a prefix: that path and everything under it.`,
        ),
      )
    return {
      host,
      path: path || '/',
      match: pattern ? 'RegularExpression' : pathType === 'Exact' ? 'Exact' : 'Prefix',
      backends: service ? [{ service, port: namedPort(facts, metadata.namespace!, service, id), weight: 1 }] : [],
      tls: readTls(ingress, host),
    }
  }
  const fallback = spec.defaultBackend ?? spec.backend
  const rules = (spec.rules ?? []).flatMap(({ host, http }) =>
    (http?.paths ?? [{ backend: fallback }]).map((path) => ruleOf(host || undefined, path)),
  )
  if (fallback && rules.length === 0) rules.push(ruleOf(undefined, { backend: fallback }))
  else if (fallback)
    losses.push(
      loss('default-backend', `The default backend of ${nameOf(ingress)}, for requests that match no rule, is lost.`),
    )
  const hostless = spec.tls?.find(({ hosts, secretName }) => secretName && !hosts?.length)?.secretName
  if (hostless && rules.some(({ tls }) => !tls))
    losses.push(
      loss(
        'tls',
        `Secret ${hostless} is listed for no host, so it counts as unused. Name it as the TLS Secret to have TLS.`,
      ),
    )
  return { rules, ingressClass: metadata.annotations?.[CLASS_ANNOTATION] ?? spec.ingressClassName, losses }
}

export function ingressBackend(facts: Facts, namespace: string, { service, port }: Backend): IngressBackend {
  if (!port) throw portProblem(facts, namespace, service)
  if (facts.resource(INGRESS)?.apiVersion.endsWith('beta1'))
    return { serviceName: service, servicePort: port.name ?? port.number }
  return { service: { name: service, port: port.name ? { name: port.name } : { number: port.number } } }
}

/** What an Ingress cannot promise about a rule's TLS. */
export function ingressTlsLosses({ termination, plainHttp }: Tls): Warning[] {
  const losses: Warning[] = []
  if (termination !== 'edge')
    losses.push(
      loss(
        termination,
        `An Ingress has no field for ${termination}. It is kept in annotation ${TERMINATION_ANNOTATION}, which only OpenShift reads: any other controller will send plain HTTP to the pods' TLS port.`,
      ),
    )
  if (plainHttp === 'Allow' || plainHttp === 'None')
    losses.push(
      loss(
        'plain-http',
        `Plain HTTP is ${plainHttp === 'Allow' ? 'served' : 'refused'} today. An Ingress cannot say so: its controller decides, and most redirect to HTTPS.`,
      ),
    )
  return losses
}

export const ANY_HOST: Warning = {
  code: 'any-host',
  message: 'With no host, it answers requests for every host that nothing else claims. Give a host to narrow it.',
  needsConsent: true,
}

/** A Route's certificate is a copy, so the Secret that it came from wins while it exists: it may have been renewed. */
function namedSecret(facts: Facts, namespace: string, { secret, inline }: Tls, losses: Warning[]): string | undefined {
  if (!secret || !inline) return secret
  const { gap } = facts.get(SECRET, namespace, secret)
  if (gap === 'missing') return undefined
  if (gap)
    losses.push(
      loss(
        'certificate',
        `You may not read Secret ${secret}, so whether it still holds the Route's certificate is unknown.`,
      ),
    )
  else if (!holdsKey(facts, namespace, secret, inline.key))
    losses.push(
      notice(
        'certificate-differs',
        `Secret ${secret} has another certificate than the Route's copy. The Ingress serves the Secret's.`,
      ),
    )
  return secret
}

export function writeIngress(facts: Facts, traffic: Traffic, blank: Blank): Written {
  const { rules, losses } = servable(traffic.rules, 'an Ingress', ['Prefix', 'Exact'])
  if (rules.length === 0) return { objects: [], losses }
  const secrets = new Map<string, KubeObject>()
  const keep = (secret: KubeObject): string => secrets.set(secret.metadata.name, secret) && secret.metadata.name
  const annotations: Record<string, string | undefined> = {}
  const spec: IngressSpec = { ...(traffic.ingressClass && { ingressClassName: traffic.ingressClass }), rules: [] }

  for (const host of new Set(rules.map((rule) => rule.host))) {
    const own = rules.filter((rule) => rule.host === host)
    const paths = own.map((rule): IngressPath => {
      const [first, ...others] = heaviestFirst(rule.backends)
      if (others.length > 0) {
        const dropped = others.map(({ service }) => service).join(', ')
        losses.push(
          loss(
            'weights',
            `An Ingress cannot split traffic by weight: all of ${addressOf(rule)} goes to ${first!.service}, and none to ${dropped}.`,
          ),
        )
      }
      const backend = ingressBackend(facts, blank.namespace, first!)
      if (rule.tls?.termination === 'passthrough') return { path: '', pathType: 'ImplementationSpecific', backend }
      return { path: rule.path, pathType: rule.match, backend }
    })
    spec.rules!.push({ ...(host && { host }), http: { paths } })
    if (!host) losses.push(ANY_HOST)

    const { tls } = own[0]!
    if (!tls) continue
    losses.push(...ingressTlsLosses(tls))
    const secretName =
      namedSecret(facts, blank.namespace, tls, losses) ?? (tls.inline && keep(keyPairSecret(blank, tls.inline)))
    if (tls.inline?.ca && secretName !== tls.secret)
      losses.push(
        loss(
          'ca-certificate',
          `An Ingress has no field for the CA certificate. It is in Secret ${secretName} as ca.crt, which controllers do not send to clients.`,
        ),
      )
    if (tls.termination !== 'edge') annotations[TERMINATION_ANNOTATION] = tls.termination
    const { secret, text } = tls.destinationCa ?? {}
    annotations[DESTINATION_CA_ANNOTATION] ??= text ? keep(destinationCaSecret(blank, text)) : secret
    if (tls.termination !== 'passthrough') spec.tls = [...(spec.tls ?? []), tlsEntry(facts, host, secretName)]
  }
  const apiVersion = facts.resource(INGRESS)!.apiVersion
  const ingress: Ingress = { apiVersion, kind: 'Ingress', metadata: metadataFor(blank, 0, annotations), spec }
  return { objects: [...secrets.values(), ingress], losses }
}

/** OpenShift makes no Route for a listed host without a Secret; an empty entry asks for its default certificate. */
export function tlsEntry(facts: Facts, host: string | undefined, secretName?: string): TlsEntry {
  if (!secretName && facts.resource(ROUTE)) return {}
  return { ...(host && { hosts: [host] }), ...(secretName && { secretName }) }
}
