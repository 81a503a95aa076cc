import type * as k8s from '@kubernetes/client-node'

/** A client-node model as raw JSON has it: timestamps are text. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T

export type Metadata = Wire<k8s.V1ObjectMeta> & { name: string }

export interface KubeObject<Spec = unknown, Status = unknown> {
  apiVersion: string
  kind: string
  metadata: Metadata
  spec?: Spec
  status?: Status
}

/** `Model<V1Service>` is a Service as the API server sends it. */
export type Model<T> = Omit<Wire<T>, 'apiVersion' | 'kind' | 'metadata'> & Omit<KubeObject, 'spec' | 'status'>

export type Node = Model<k8s.V1Node>
export type Pod = Model<k8s.V1Pod>
export type PodTemplate = Wire<k8s.V1PodTemplateSpec>
export type Service = Model<k8s.V1Service>
export type Hpa = Model<k8s.V2HorizontalPodAutoscaler>
export type Quota = Model<k8s.V1ResourceQuota>
export type LimitRange = Model<k8s.V1LimitRange>
export type VolumeClaim = Model<k8s.V1PersistentVolumeClaim>
export type Endpoints = Model<k8s.V1Endpoints>
export type KubeEvent = Model<k8s.CoreV1Event>
export type ConfigMap = Model<k8s.V1ConfigMap>
export type Secret = Model<k8s.V1Secret>

/** A Deployment or a StatefulSet. */
export type Workload = KubeObject<
  Wire<
    Omit<k8s.V1DeploymentSpec, 'strategy'> & Partial<k8s.V1StatefulSetSpec> & Pick<k8s.V1DeploymentSpec, 'strategy'>
  >,
  Wire<k8s.V1DeploymentStatus & Partial<Omit<k8s.V1StatefulSetStatus, 'conditions'>>>
>

export interface Condition {
  type: string
  status: string
  reason?: string
  message?: string
  lastTransitionTime?: string
}

export interface ObjectRef {
  apiVersion: string
  kind: string
  namespace: string
  name: string
}

export function refOf(object: KubeObject): ObjectRef {
  const { apiVersion, kind, metadata } = object
  return { apiVersion, kind, namespace: metadata.namespace ?? '', name: metadata.name }
}

/** "Deployment shop": how every message names an object. */
export function nameOf(object: KubeObject | { kind: string; name: string }): string {
  return `${object.kind} ${'metadata' in object ? object.metadata.name : object.name}`
}

export function findCondition(object: KubeObject, type: string): Condition | undefined {
  const conditions = (object.status as { conditions?: Condition[] } | undefined)?.conditions
  return Array.isArray(conditions) ? conditions.find((condition) => condition.type === type) : undefined
}
