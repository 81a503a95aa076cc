import { carriedAnnotations, GUARD } from '@/lib/core/features/exposure/carried-metadata'
import type { Ingress } from '@/lib/core/model/entry-kinds'
import { nameOf } from '@/lib/core/model/objects'
import { type Loss, NGINX } from './loss'

// The annotations that speak to others than nginx.

const EXTERNAL_DNS = 'external-dns.alpha.kubernetes.io/'
/** external-dns reads this one from the Gateway, and not from a route. */
const DNS_TARGET = `${EXTERNAL_DNS}target`
const CERT_MANAGER = /^((acme\.)?cert-manager\.io\/|kubernetes\.io\/tls-acme$)/

function annotationsOf({ metadata }: Ingress, keeps: (key: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.annotations ?? {}).filter(([key]) => keeps(key)))
}

export function carriedToRoute(ingress: Ingress): Record<string, string> {
  return annotationsOf(ingress, (key) => key.startsWith(EXTERNAL_DNS) && key !== DNS_TARGET)
}

export function dnsNotes(ingress: Ingress): string[] {
  const uses = Object.keys(ingress.metadata.annotations ?? {}).some((key) => key.startsWith(EXTERNAL_DNS))
  return uses
    ? [
        'The routes get its external-dns annotations. If external-dns reads routes, it may move DNS to the Gateway by itself. If it does not, it may delete the records once the Ingress goes.',
      ]
    : []
}

/** cert-manager's Certificate belongs to the Ingress, and goes with it. */
export function renewalLosses(ingress: Ingress): Loss[] {
  const [annotation] = Object.keys(annotationsOf(ingress, (key) => CERT_MANAGER.test(key)))
  if (!annotation) return []
  const message = `cert-manager renews the certificate only while ${nameOf(ingress)} exists. Before that goes, put ${annotation} on the Gateway if it is in this namespace, or write a Certificate. An issuer that solves HTTP-01 through nginx needs a Gateway solver once DNS has moved.`
  return [{ code: 'loses-annotations', annotation, message }]
}

export function otherLosses(ingress: Ingress): Loss[] {
  const carried = carriedToRoute(ingress)
  const rest = annotationsOf(ingress, (key) => !key.startsWith(NGINX) && !CERT_MANAGER.test(key) && !(key in carried))
  return Object.entries(rest).flatMap(([annotation, value]) => {
    const { losses } = carriedAnnotations(
      { ...ingress, metadata: { ...ingress.metadata, annotations: { [annotation]: value } } },
      'HTTPRoute',
    )
    const advice = annotation === DNS_TARGET ? ' Put it on the Gateway.' : ''
    return losses
      .slice(-1)
      .map(({ code, message }) => ({ code, message: message + advice, annotation, guard: GUARD.test(annotation) }))
  })
}
