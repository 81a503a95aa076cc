import { timeOf } from '@/lib/core/kube/duration'
import type { Pod } from '@/lib/core/kube/objects'
import { type Row, rowOf } from '@/lib/core/kube/row'
import { podColumns, type PodColumns } from './pod-columns'
import { type Health, podHealth } from './pod-health'

export interface PodRow extends Row, PodColumns {
  health: Health
  createdAt?: number
  node?: string
  /** `Deployment/shop`: the workload whose replica this is. */
  workload?: string
}

/** A Deployment names its ReplicaSets after itself, which saves watching them. */
function workloadOf({ metadata }: Pod): string | undefined {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller) ?? metadata.ownerReferences?.[0]
  if (!owner) return undefined
  const suffix = `-${metadata.labels?.['pod-template-hash']}`
  const deployed = owner.kind === 'ReplicaSet' && owner.name.endsWith(suffix)
  return deployed ? `Deployment/${owner.name.slice(0, -suffix.length)}` : `${owner.kind}/${owner.name}`
}

export function podRow(pod: Pod): PodRow {
  const { uid, namespace, name, labels } = rowOf(pod)
  const { ready, total, status, restarts, restartedAt } = podColumns(pod)
  // One literal gives every row the same compact shape in memory.
  return {
    uid,
    namespace,
    name,
    labels,
    ready,
    total,
    status,
    restarts,
    restartedAt,
    health: podHealth(pod),
    createdAt: timeOf(pod.metadata.creationTimestamp),
    node: pod.spec?.nodeName,
    workload: workloadOf(pod),
  }
}
