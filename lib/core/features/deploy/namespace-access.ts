import type { V1RoleBinding } from '@kubernetes/client-node'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import type { Kind } from '@/lib/core/model/kinds'
import type { Model } from '@/lib/core/model/objects'
import { RBAC } from './team'

const ROLE_BINDING: Kind<Model<V1RoleBinding>> = { group: RBAC, kind: 'RoleBinding' }
const CLUSTER_BINDING: Kind<Model<V1RoleBinding>> = { group: RBAC, kind: 'ClusterRoleBinding' }

const ROLES = new Map([
  ['cluster-admin', 'Cluster administrators'],
  ['admin', 'Administrators'],
  ['edit', 'Developers'],
  ['view', 'Viewers'],
])

export interface Grant {
  role: string
  /** "Group oidc:shop". */
  members: string[]
}

/** Either list is absent where the caller may not read those bindings. */
export interface NamespaceAccess {
  own?: Grant[]
  /** Only Kubernetes' four roles for people, since a cluster has scores for its controllers. */
  everywhere?: Grant[]
}

function toGrants(bindings: Model<V1RoleBinding>[]): Grant[] {
  const members = new Map<string, Set<string>>()
  for (const { roleRef, subjects = [] } of bindings) {
    const role = (roleRef.kind === 'ClusterRole' && ROLES.get(roleRef.name)) || `${roleRef.kind} ${roleRef.name}`
    for (const { kind, namespace, name } of subjects)
      members.set(
        role,
        (members.get(role) ?? new Set<string>()).add(`${kind} ${namespace ? `${namespace}/` : ''}${name}`),
      )
  }
  return [...members].map(([role, names]) => ({ role, members: [...names] }))
}

export function readAccess(facts: Facts, namespace: string): NamespaceAccess {
  const own = ifReadable(facts.list(ROLE_BINDING, namespace))
  const wide = ifReadable(facts.list(CLUSTER_BINDING, ''))?.filter(({ roleRef }) => ROLES.has(roleRef.name))
  return { own: own && toGrants(own), everywhere: wide && toGrants(wide) }
}
