/** A kind, whichever version the cluster serves it in. The core group is ''. */
export interface Kind {
  group: string
  kind: string
}

/** A kind as discovery lists it. */
export interface Resource extends Kind {
  apiVersion: string
  plural: string
  namespaced: boolean
  subresources: string[]
}

export const POD: Kind = { group: '', kind: 'Pod' }
export const SERVICE: Kind = { group: '', kind: 'Service' }
export const SECRET: Kind = { group: '', kind: 'Secret' }
export const CONFIG_MAP: Kind = { group: '', kind: 'ConfigMap' }
export const EVENT: Kind = { group: '', kind: 'Event' }
export const NAMESPACE: Kind = { group: '', kind: 'Namespace' }
export const QUOTA: Kind = { group: '', kind: 'ResourceQuota' }
export const LIMIT_RANGE: Kind = { group: '', kind: 'LimitRange' }
export const VOLUME_CLAIM: Kind = { group: '', kind: 'PersistentVolumeClaim' }
export const DEPLOYMENT: Kind = { group: 'apps', kind: 'Deployment' }
export const STATEFUL_SET: Kind = { group: 'apps', kind: 'StatefulSet' }
export const DAEMON_SET: Kind = { group: 'apps', kind: 'DaemonSet' }
export const REPLICA_SET: Kind = { group: 'apps', kind: 'ReplicaSet' }
export const HPA: Kind = { group: 'autoscaling', kind: 'HorizontalPodAutoscaler' }
export const INGRESS: Kind = { group: 'networking.k8s.io', kind: 'Ingress' }
export const ROUTE: Kind = { group: 'route.openshift.io', kind: 'Route' }
export const HTTP_ROUTE: Kind = { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute' }
export const GATEWAY: Kind = { group: 'gateway.networking.k8s.io', kind: 'Gateway' }

export function kindOf({ apiVersion, kind }: { apiVersion: string; kind: string }): Kind {
  return { group: apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '', kind }
}

export function isKind(object: { apiVersion: string; kind: string }, ...kinds: Kind[]): boolean {
  const { group, kind } = kindOf(object)
  return kinds.some((other) => other.kind === kind && other.group === group)
}

/** `deployment.apps`, as kubectl writes it. */
export function qualifiedName({ group, kind }: Kind): string {
  return group ? `${kind.toLowerCase()}.${group}` : kind.toLowerCase()
}

/** One question to RBAC. */
export interface Access {
  verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete'
  kind: Kind
  /** Absent means the whole cluster. */
  namespace?: string
  name?: string
  subresource?: string
}
