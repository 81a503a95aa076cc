import { isKind, kindOf, NAMESPACE, qualifiedName, QUOTA } from '@/lib/core/model/kinds'
import type { ObjectRef } from '@/lib/core/model/objects'

/** A kind that is built in, or named in its own group as AWX is in awx.ansible.com, needs no group to be told apart. */
export function kindInPath(object: Pick<ObjectRef, 'apiVersion' | 'kind'>): string {
  const { group, kind } = kindOf(object)
  const plain = !group.includes('.') || group.startsWith(`${kind.toLowerCase()}.`)
  return plain ? kind.toLowerCase() : qualifiedName({ group, kind })
}

export function appPath(app: ObjectRef): string {
  if (isKind(app, NAMESPACE, QUOTA)) return `/namespaces/${encodeURIComponent(app.namespace)}`
  return `/apps/${[app.namespace, kindInPath(app), app.name].map(encodeURIComponent).join('/')}`
}
