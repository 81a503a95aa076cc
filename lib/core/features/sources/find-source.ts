import { type Facts, isUnknown, type Read } from '@/lib/core/model/facts'
import { type KubeObject, nameOf, type ObjectRef } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { type IgnoredField, objectKey, refusal, type Source } from '@/lib/core/model/source'

/** The edit of a generator that makes it generate an object as wanted. */
export interface Regeneration {
  before: KubeObject
  after: KubeObject
  /** The other generated objects that change with it. */
  siblings: KubeObject[]
}

declare module '@/lib/core/model/owner' {
  interface Owner {
    /** The source that the object's marks point at. `findSource` checks that it lists the object. */
    source?(object: KubeObject, facts: Facts): Source | undefined
    /** Every source of this reconciler in the cluster. */
    sources?(facts: Facts): Read<Source[]>[]
    /** Throws if the reconciler would not act on this source, whatever its status says. */
    checkSource?(source: Source, facts: Facts): void
    ignoredFields?(source: Source, object: KubeObject): IgnoredField[] | undefined
    regenerate?(before: KubeObject, after: KubeObject, facts: Facts): Regeneration | undefined
  }
}

/** Undefined if no reconciler claims the object. Throws if one does, and that cannot be confirmed. */
export function findSource(facts: Facts, object: KubeObject): Source | undefined {
  const source = ask(facts, (owner) => owner.source?.(object, facts))
  if (source) for (const owner of facts.owners) owner.checkSource?.(source, facts)
  if (!source?.inventory || source.inventory.includes(objectKey(object))) return source
  throw refusal('not-listed', `${nameOf(object)} is marked as part of ${source.name}, which does not list it.`)
}

export function findIgnoredFields(facts: Facts, source: Source, object: KubeObject): IgnoredField[] {
  return ask(facts, (owner) => owner.ignoredFields?.(source, object)) ?? []
}

/** Every app that a reconciler builds. `complete` is false if some could not be listed. */
export function listSources(facts: Facts): { sources: Source[]; complete: boolean } {
  const reads = facts.owners.flatMap((owner) => owner.sources?.(facts) ?? [])
  return { sources: reads.flatMap((read) => (read.gap ? [] : read.value)), complete: !reads.some(isUnknown) }
}

/** Whether a source already deploys to a namespace, and so may take a new app for it. */
export function deploysTo(source: Source, namespace: string): boolean {
  return source.namespace === namespace || Boolean(source.inventory?.some((key) => key.split('/')[2] === namespace))
}

/** The source that a person chose for a new app. */
export function findWatchedSource(facts: Facts, holder: ObjectRef, namespace: string): Source {
  const key = objectKey({ ...holder, metadata: holder })
  const source = listSources(facts).sources.find((one) => objectKey(one.holder) === key)
  if (!source || !deploysTo(source, namespace))
    throw refusal('not-listed', `${nameOf(holder)} is not known to deploy to ${namespace}.`)
  for (const owner of facts.owners) owner.checkSource?.(source, facts)
  return source
}
