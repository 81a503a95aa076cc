import { ROUTE, type Route } from '@/lib/core/model/entry-kinds'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { toManifest } from '@/lib/core/model/fields'
import { isKind, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, refOf, type Secret } from '@/lib/core/model/objects'
import { pointer, valueAt, withValues } from '@/lib/core/model/pointer'
import { ANNOTATIONS, kindAndName } from './annotations'
import { holdsKey, keyOf, keyPairSecret } from './certificates'

export const KEY_PATH = '/spec/tls/key'
const LAST_APPLIED = pointer('metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration')

export function inlineKey(object: KubeObject): string | undefined {
  return (isKind(object, ROUTE) && (object as Route).spec?.tls?.key) || undefined
}

/** A manifest that may be stored. kubectl's copy of a Route repeats its key, even one that has since been replaced. */
export function withoutKey(object: KubeObject): KubeObject {
  const repeated = isKind(object, ROUTE) && /"key"|PRIVATE KEY/.test(String(valueAt(object, LAST_APPLIED)))
  return withValues(toManifest(object), { [KEY_PATH]: undefined, ...(repeated && { [LAST_APPLIED]: undefined }) })
}

/**
 * The Secret from which undo can give a Route its key back: one that holds it already, else a new one. So the key stays
 * in the cluster and out of the history. Undefined if the caller may not make one.
 */
export function keeperOf(facts: Facts, route: Route, planned: KubeObject[], known: string[]): Secret | undefined {
  const { namespace, name } = refOf(route)
  const { key = '', certificate, caCertificate: ca } = route.spec?.tls ?? {}
  const coming = planned.find((object) => isKind(object, SECRET) && keyOf(object)?.trim() === key.trim())
  if (coming) return coming

  const bases = [name, `${name}-${route.metadata.uid?.slice(0, 8)}`]
  const names = [
    route.metadata.annotations?.[ANNOTATIONS.tlsSecret] ?? [],
    known,
    bases.map((base) => `${base}-tls`),
  ].flat()
  const holder = names.find((candidate) => holdsKey(facts, namespace, candidate, key))
  if (holder) return ifReadable(facts.get(SECRET, namespace, holder))

  const free = bases.find((base) => facts.get(SECRET, namespace, `${base}-tls`).gap === 'missing')
  if (!free || !facts.can({ verb: 'create', kind: SECRET, namespace })) return undefined
  const blank = { namespace, name: free, annotations: { [ANNOTATIONS.madeFrom]: kindAndName(route) } }
  return keyPairSecret(blank, { key, certificate: certificate || '\n', ca })
}
