import type { Target } from '@/lib/core/model/target'

/** A view's target is an object in a namespace; this stands for the namespace itself. */
export function namespaceTarget(namespace: string): Target {
  return { kind: 'namespace', namespace, name: namespace }
}

/** Where the deploy page starts: the namespace in its URL, else one of the caller's own. */
export function startingNamespace(inQuery: string | undefined, names: string[]): string {
  return inQuery ?? (names.includes('default') ? 'default' : (names[0] ?? 'default'))
}
