import type { Facts, Read } from './facts'
import type { Kind } from './kinds'
import type { KubeObject } from './objects'

const indexes = new WeakMap<KubeObject[], Map<string, KubeObject>>()

/**
 * Facts whose `get` looks in the list of its kind, so that what many objects refer to costs one
 * request a kind. Only a caller who may not list asks by name.
 */
export function fromLists(facts: Facts): Facts {
  function get<T extends KubeObject>(kind: Kind<T>, namespace: string, name: string): Read<T> {
    const all = facts.list(kind, namespace)
    if (all.gap) return all.gap === 'forbidden' ? facts.get(kind, namespace, name) : all
    if (!indexes.has(all.value)) indexes.set(all.value, new Map(all.value.map((one) => [one.metadata.name, one])))
    const value = indexes.get(all.value)?.get(name) as T | undefined
    return value ? { value } : { gap: 'missing' }
  }
  return { ...facts, get }
}
