import type { Kind } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import type { OwnerFile } from '@/lib/core/owners/declared/owner-file'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { can } from '@/lib/engine/readers/kube/access'
import { listNamespaces } from '@/lib/engine/readers/kube/namespaces'

/** What one caller may see of a kind. A shared watch is read only through one of these. */
export interface Scope {
  kind: Kind
  /** Absent means all. */
  namespaces?: string[]
  /** So many namespaces that one watch of the whole cluster is cheaper. */
  wide?: boolean
  /** The owner file that describes the kind, which decides what its rows hold. */
  file?: OwnerFile
}

const MANY_NAMESPACES = 10

/** The one access check for shared rows. Undefined if the caller may list none; throws if RBAC cannot be asked. */
export async function listableScope(caller: Caller, kind: Kind, namespace?: string): Promise<Scope | undefined> {
  if (await can(caller, { verb: 'list', kind, namespace }))
    return { kind, namespaces: namespace ? [namespace] : undefined }
  if (namespace) return undefined
  const { names } = await listNamespaces(caller)
  const allowed = await Promise.all(names.map((name) => can(caller, { verb: 'list', kind, namespace: name })))
  const namespaces = names.filter((_, index) => allowed[index])
  const wide = namespaces.length > MANY_NAMESPACES && (await can(watcherFor(caller), { verb: 'list', kind }))
  return namespaces.length > 0 ? { kind, namespaces, wide } : undefined
}

/** The portal where it may watch the kind, else the caller. */
export async function chooseWatcher(caller: Caller, kind: Kind): Promise<Caller> {
  const portal = watcherFor(caller)
  return portal === caller || (await can(portal, { verb: 'watch', kind })) ? portal : caller
}

export function mayNotList(what: string, namespace?: string): Problem {
  const where = namespace ? `in ${namespace}` : 'across the cluster, or in any namespace that Trimtab knows of'
  const next = namespace ? 'Ask the cluster’s administrator for access.' : 'Type the name of a namespace that is yours.'
  return new Problem(403, 'forbidden', `You may not list ${what} ${where}. ${next}`)
}
