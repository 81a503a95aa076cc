import { hostSchema } from '@/lib/core/features/exposure/inputs'
import { servicePort } from '@/lib/core/features/exposure/ports'
import type { Ingress } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { BACKEND_TLS_POLICY, type Draft } from './kinds'
import { lost } from './loss'
import { annotationOf, readSettings } from './nginx-settings'
import { uses, type Work } from './translate-filters'

export interface PolicySpec {
  targetRefs: { group: ''; kind: 'Service'; name: string; sectionName?: string }[]
  validation: { hostname: string; caCertificateRefs: { group: ''; kind: 'Secret'; name: string }[] }
}

/** The BackendTLSPolicy for an Ingress whose pods speak TLS, unless they all have one. */
export function backendTls(facts: Facts, work: Work, ingress: Ingress, drafts: Draft[]): PolicySpec | undefined {
  const namespace = ingress.metadata.namespace!
  const { protocol } = readSettings(ingress)
  const backends = drafts
    .filter(({ kind }) => kind !== 'TLSRoute')
    .flatMap(({ rules }) => rules.flatMap(({ backendRefs = [] }) => backendRefs))
  if (backends.length === 0 || protocol === 'HTTP' || protocol === 'GRPC') return undefined
  if (protocol !== 'HTTPS' && protocol !== 'GRPCS') {
    work.losses.push(
      lost('backend-protocol', `The Gateway speaks HTTP to the pods, not ${protocol}.`, 'backend-protocol'),
    )
    return undefined
  }
  const plain = "The Gateway will send plain HTTP to the pods' TLS port, which fails"
  if (!uses(work, 'BackendTLSPolicy', 'reencrypt', plain, 'backend-protocol')) return undefined

  const existing = (ifReadable(facts.list(BACKEND_TLS_POLICY, namespace)) ?? []).flatMap(
    ({ spec }) => spec?.targetRefs ?? [],
  )
  const targets = backends
    .map(({ name, port }) => ({ name, sectionName: servicePort(facts, namespace, name, port)?.name }))
    .filter(
      ({ name, sectionName }) =>
        !existing.some((ref) => ref.name === name && (ref.sectionName ?? sectionName) === sectionName),
    )
  if (targets.length === 0) return undefined

  const [name, home = namespace] = annotationOf(ingress, 'proxy-ssl-secret')?.split('/').reverse() ?? []
  const hostname = hostSchema.safeParse(annotationOf(ingress, 'proxy-ssl-name')).data
  if (!name || home !== namespace || !hostname || annotationOf(ingress, 'proxy-ssl-verify') !== 'on') {
    const message = `${plain} until you add a BackendTLSPolicy. That always verifies the pods' certificate, and the Ingress does not say how: it would take proxy-ssl-verify, proxy-ssl-name, and a proxy-ssl-secret in ${namespace}.`
    work.losses.push(lost('reencrypt', message, 'backend-protocol'))
    return undefined
  }
  const message = `The Gateway verifies the pods with the CA in Secret ${name}, if its implementation reads one from a Secret. It does not show them that Secret's client certificate.`
  work.losses.push(lost('backend-certificate', message, 'proxy-ssl-secret'))
  const unique = new Map(targets.map((target) => [`${target.name}/${target.sectionName}`, target]))
  return {
    targetRefs: [...unique.values()].map(({ name, sectionName }) => ({
      group: '',
      kind: 'Service',
      name,
      ...(sectionName && { sectionName }),
    })),
    validation: { hostname, caCertificateRefs: [{ group: '', kind: 'Secret', name }] },
  }
}
