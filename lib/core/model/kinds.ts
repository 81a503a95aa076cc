import type {
  ConfigMap,
  Endpoints,
  Hpa,
  KubeEvent,
  KubeObject,
  LimitRange,
  Node,
  Pod,
  Quota,
  Secret,
  Service,
  VolumeClaim,
  Workload,
} from './objects'

/** A kind, whichever version the cluster serves it in. The core group is ''. */
export interface Kind<T extends KubeObject = KubeObject> {
  group: string
  kind: string
  /** Never set. It carries the objects' type, so that a read needs no cast. */
  readonly shape?: T
}

/** A kind as discovery lists it. */
export interface Resource extends Kind {
  apiVersion: string
  plural: string
  namespaced: boolean
  subresources: string[]
}

export const POD: Kind<Pod> = { group: '', kind: 'Pod' }
export const SERVICE: Kind<Service> = { group: '', kind: 'Service' }
export const ENDPOINTS: Kind<Endpoints> = { group: '', kind: 'Endpoints' }
export const SECRET: Kind<Secret> = { group: '', kind: 'Secret' }
export const CONFIG_MAP: Kind<ConfigMap> = { group: '', kind: 'ConfigMap' }
export const EVENT: Kind<KubeEvent> = { group: '', kind: 'Event' }
export const NAMESPACE: Kind = { group: '', kind: 'Namespace' }
export const NODE: Kind<Node> = { group: '', kind: 'Node' }
export const QUOTA: Kind<Quota> = { group: '', kind: 'ResourceQuota' }
export const LIMIT_RANGE: Kind<LimitRange> = { group: '', kind: 'LimitRange' }
export const VOLUME_CLAIM: Kind<VolumeClaim> = { group: '', kind: 'PersistentVolumeClaim' }
export const DEPLOYMENT: Kind<Workload> = { group: 'apps', kind: 'Deployment' }
export const STATEFUL_SET: Kind<Workload> = { group: 'apps', kind: 'StatefulSet' }
export const DAEMON_SET: Kind<Workload> = { group: 'apps', kind: 'DaemonSet' }
export const REPLICA_SET: Kind<Workload> = { group: 'apps', kind: 'ReplicaSet' }
export const HPA: Kind<Hpa> = { group: 'autoscaling', kind: 'HorizontalPodAutoscaler' }

export function kindOf<T extends KubeObject = KubeObject>({
  apiVersion,
  kind,
}: {
  apiVersion: string
  kind: string
}): Kind<T> {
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
