import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import type { Warning } from '@/lib/core/model/plan'
import { CLASS_ANNOTATION, DESTINATION_CA_ANNOTATION, TERMINATION_ANNOTATION } from './ingress'
import type { EntryKind } from './inputs'
import { loss } from './traffic'

// A copy that bore these would be claimed, and then pruned, by a tool that never made it.
const OWNERSHIP =
  /^(app\.kubernetes\.io\/(managed-by|instance|operator-version)$|(meta\.)?helm\.sh\/|argocd\.argoproj\.io\/|\w+\.toolkit\.fluxcd\.io\/|trimtab\.dev\/)/
const BOOKKEEPING = /^(kubectl\.kubernetes\.io\/|openshift\.io\/host\.generated$)/
const CONVERTED = [CLASS_ANNOTATION, TERMINATION_ANNOTATION, DESTINATION_CA_ANNOTATION]
const OPENSHIFT_ROUTER = /^(haproxy\.)?router\.openshift\.io\//
export const GUARD = /white-?list|allow-?list|deny-?list|source-range|inbound-cidrs|auth|middlewares/i

export function carriedLabels({ metadata }: KubeObject): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([key]) => !OWNERSHIP.test(key)))
}

/** Annotations speak to one controller. Only their names are reported, since values can hold credentials. */
export function carriedAnnotations(
  source: KubeObject,
  to: EntryKind,
  canCopy = true,
): { annotations: Record<string, string>; losses: Warning[] } {
  const all = Object.entries(source.metadata.annotations ?? {}).filter(
    ([key]) => !OWNERSHIP.test(key) && !BOOKKEEPING.test(key) && !CONVERTED.includes(key),
  )
  const copied = all.filter(([key]) => canCopy && to !== 'HTTPRoute' && OPENSHIFT_ROUTER.test(key))
  const dropped = all.filter((entry) => !copied.includes(entry)).map(([key]) => key)
  const doubtful = to === 'Ingress' ? copied.map(([key]) => key) : []
  const guards = [...dropped, ...doubtful].filter((key) => GUARD.test(key))
  const losses = [
    dropped.length > 0 &&
      loss('annotations', `These annotations of ${nameOf(source)} are lost: ${dropped.join(', ')}.`),
    doubtful.length > 0 &&
      loss(
        'annotations',
        `These annotations are copied, but only OpenShift's router reads them: ${doubtful.join(', ')}.`,
      ),
    guards.length > 0 &&
      loss(
        'access-control',
        `Access is restricted by ${guards.join(', ')}. Without that, the app is open to everyone who can reach the new ${to}.`,
      ),
  ]
  return { annotations: Object.fromEntries(copied), losses: losses.filter((warning) => warning !== false) }
}
