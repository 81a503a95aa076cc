import { type Facts, type Gap, ifReadable } from './facts'
import { isKind, type Kind, kindOf } from './kinds'
import { type KubeObject, type ObjectRef, refOf } from './objects'

export interface Link {
  ref: ObjectRef
  /** Absent when it could not be read; `gap` says why. */
  object?: KubeObject
  gap?: Gap
}

/** An object, then its owners, nearest first. */
export type Chain = [Link & { object: KubeObject }, ...Link[]]

const MAX_LINKS = 10

/** Follows every ownerReference, since some operators never mark theirs as the controller. */
export function readOwnerChain(facts: Facts, object: KubeObject): Chain {
  const chain: Chain = [{ ref: refOf(object), object }]
  const namespace = object.metadata.namespace ?? ''
  const seen = new Set([object.metadata.uid])
  for (const link of chain) {
    for (const { apiVersion, kind, name, uid } of link.object?.metadata.ownerReferences ?? []) {
      if (seen.has(uid) || chain.length >= MAX_LINKS) continue
      seen.add(uid)
      const read = facts.get(kindOf({ apiVersion, kind }), namespace, name)
      // An owner that was deleted, or deleted and made again, no longer owns anything.
      if (read.gap === 'missing' || (!read.gap && read.value.metadata.uid !== uid)) continue
      chain.push({ ref: { apiVersion, kind, namespace, name }, object: ifReadable(read), gap: read.gap })
    }
  }
  return chain
}

/** The nearest readable object of one of these kinds, the start of the chain included. */
export function findIn<T extends KubeObject = KubeObject>(chain: Chain, ...kinds: Kind<T>[]): T | undefined {
  return chain.find((link) => link.object && isKind(link.ref, ...kinds))?.object as T | undefined
}

export function isOwnedBy(object: KubeObject, owner: KubeObject): boolean {
  return object.metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false
}
