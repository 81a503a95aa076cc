import { GATEWAY, type Gateway, type HttpRoute, type Ingress, type Route } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, refOf, type Secret } from '@/lib/core/model/objects'
import { notice, type Warning } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { listed } from '@/lib/core/model/words'
import type { CertificateInfo } from '@/lib/core/model/x509'
import { keyOf, secretText } from './certificates'
import { listenersFor } from './gateways'
import type { KeyPair, Rule } from './traffic'

const SOON_MS = 14 * 86_400_000

/** Only `valid` and `expiring` earn a padlock. */
export interface CertificateStatus extends Partial<
  Pick<CertificateInfo, 'hosts' | 'notAfter' | 'issuer' | 'selfSigned'>
> {
  state: 'valid' | 'expiring' | 'unknown' | 'missing' | 'invalid' | 'expired' | 'mismatch'
  /** Why it is not simply valid. */
  message?: string
}

function covers(name: string, host: string): boolean {
  return name === host || name === host.replace(/^[^.]+/, '*')
}

/** `what` starts a sentence: "The certificate in Secret shop-tls". */
export function judgePair(
  facts: Facts,
  what: string,
  { certificate, key }: KeyPair,
  served: string[],
): CertificateStatus {
  const info = facts.inspectCertificate(certificate, key)
  if (!info) return { state: 'invalid', message: `${what} is not a certificate in PEM.` }
  const { hosts, notAfter, notBefore, issuer, selfSigned } = info
  const uncovered = served.filter((host) => !hosts.some((name) => covers(name, host)))
  const left = Date.parse(notAfter) - facts.now
  const rules: [boolean, CertificateStatus['state'], string][] = [
    [info.key !== 'fits', 'invalid', 'does not go with its private key'],
    [left < 0, 'expired', `expired on ${notAfter.slice(0, 10)}`],
    [Date.parse(notBefore) > facts.now, 'invalid', `is not valid before ${notBefore.slice(0, 10)}`],
    [uncovered.length > 0, 'mismatch', `is for ${listed(hosts) || 'no DNS name'}, not ${listed(uncovered)}`],
    [left < SOON_MS, 'expiring', `expires on ${notAfter.slice(0, 10)}`],
  ]
  const [, state = 'valid', fault] = rules.find(([holds]) => holds) ?? []
  return { state, message: fault && `${what} ${fault}.`, hosts, notAfter, issuer, selfSigned }
}

export function judgeTlsSecret(facts: Facts, secret: Secret, served: string[]): CertificateStatus {
  const pair = { certificate: secretText(secret, 'tls.crt') ?? '', key: keyOf(secret) ?? '' }
  return judgePair(facts, `The certificate in Secret ${secret.metadata.name}`, pair, served)
}

export function judgeSecret(facts: Facts, namespace: string, name: string, served: string[]): CertificateStatus {
  const read = facts.get(SECRET, namespace, name)
  if (isUnknown(read))
    return { state: 'unknown', message: `You may not read Secret ${name}, so its certificate is unchecked.` }
  return read.gap
    ? { state: 'missing', message: `Secret ${name} does not exist.` }
    : judgeTlsSecret(facts, read.value, served)
}

export function servedHosts(rules: Rule[]): string[] {
  return [...new Set(rules.flatMap(({ host }) => host ?? []))]
}

/** What browsers will say of the Secret that these rules are being given. */
export function warnOfCertificate(
  facts: Facts,
  namespace: string,
  name: string | null | undefined,
  rules: Rule[],
): Warning[] {
  if (!name) return []
  const { state, message } = judgeSecret(
    facts,
    namespace,
    name,
    servedHosts(rules.filter(({ tls }) => tls?.secret === name)),
  )
  return state === 'expired' || state === 'mismatch'
    ? [notice(`certificate-${state}`, `${message} Browsers will refuse it.`)]
    : []
}

function readParents(facts: Facts, route: HttpRoute): { gateway: Gateway; sectionName?: string; port?: number }[] {
  return (route.spec?.parentRefs ?? []).flatMap(
    ({ kind = 'Gateway', namespace = refOf(route).namespace, name, ...rest }) => {
      const gateway = kind === 'Gateway' && ifReadable(facts.get(GATEWAY, namespace, name))
      return gateway ? { gateway, ...rest } : []
    },
  )
}

function judgeGateways(facts: Facts, route: HttpRoute, host: string | undefined): CertificateStatus[] {
  return readParents(facts, route).flatMap(({ gateway, sectionName, port }) => {
    // The listener with the narrowest host name takes the connection.
    const [listener] = listenersFor(gateway, refOf(route).namespace, host)
      .filter(
        (one) => one.protocol === 'HTTPS' && (sectionName ?? one.name) === one.name && (port ?? one.port) === one.port,
      )
      .sort(
        (a, b) =>
          Number(b.hostname === host) - Number(a.hostname === host) ||
          (b.hostname?.length ?? 0) - (a.hostname?.length ?? 0),
      )
    const all = (listener?.tls?.certificateRefs ?? []).map(({ name, namespace = refOf(gateway).namespace }) =>
      judgeSecret(facts, namespace, name, host ? [host] : []),
    )
    return all.find(({ state }) => state === 'valid') ?? all[0] ?? []
  })
}

/** Each distinct certificate that these rules of an entry point serve. */
export function judgeCertificates(facts: Facts, entry: KubeObject, rules: Rule[]): CertificateStatus[] {
  const unchecked = (whose: string): CertificateStatus => ({
    state: 'unknown',
    message: `Trimtab cannot check ${whose} certificate.`,
  })
  const all = rules.flatMap(({ host, tls }): CertificateStatus[] => {
    if (!tls) return []
    if (tls.termination === 'passthrough') return [unchecked('the pods’ own')]
    if (entry.kind === 'HTTPRoute') {
      const found = judgeGateways(facts, entry as HttpRoute, host)
      return found.length > 0 ? found : [unchecked('the Gateway’s')]
    }
    const served = host ? [host] : []
    if (tls.inline) return [judgePair(facts, 'Its certificate', tls.inline, served)]
    return [tls.secret ? judgeSecret(facts, refOf(entry).namespace, tls.secret, served) : unchecked('the default')]
  })
  return [...new Map(all.map((status) => [JSON.stringify(status), status])).values()]
}

/** The records that lead a host to this entry point, as its controller reports them. */
export function findDnsRecords(facts: Facts, entry: KubeObject): { type: 'A' | 'AAAA' | 'CNAME'; value: string }[] {
  const addresses =
    entry.kind === 'Ingress'
      ? (entry as Ingress).status?.loadBalancer?.ingress?.map(({ hostname, ip }) => hostname ?? ip)
      : entry.kind === 'Route'
        ? (entry as Route).status?.ingress?.map((report) => valueAt(report, '/routerCanonicalHostname'))
        : readParents(facts, entry as HttpRoute)
            .flatMap(({ gateway }) => valueAt(gateway, '/status/addresses'))
            .map((address) => valueAt(address, '/value'))
  return [...new Set(addresses)]
    .filter((value) => typeof value === 'string')
    .map((value) => ({ type: value.includes(':') ? 'AAAA' : /^[\d.]+$/.test(value) ? 'A' : 'CNAME', value }))
}
