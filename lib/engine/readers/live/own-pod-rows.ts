import { type WorkloadRow, workloadRow } from '@/lib/core/features/apps/workload-row'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { KubeObject } from '@/lib/core/model/objects'
import { selects, toRequirements } from '@/lib/core/model/selector'
import { declareApp, describeOwnPods, type OwnPods } from '@/lib/core/owners/declared/declared-owner'
import type { OwnerFile } from '@/lib/core/owners/declared/owner-file'

/** An operator's resource in the list of apps. */
export interface ResourceRow extends WorkloadRow {
  ownPods?: OwnPods
}

export function resourceRow(file: OwnerFile, resource: KubeObject): ResourceRow {
  return { ...workloadRow(resource, declareApp(file)), ownPods: describeOwnPods(file, resource) }
}

export function findOwnPods({ namespace, ownPods }: ResourceRow, pods: PodRow[]): PodRow[] {
  const wanted = toRequirements({ matchLabels: ownPods?.labels })
  return pods.filter((pod) => pod.namespace === namespace && pod.health !== 'done' && selects(wanted, pod.labels))
}

/** Stands where a workload would, for an operator that makes its pods itself. */
export function ownPodsRow(resource: ResourceRow, pods: PodRow[]): WorkloadRow {
  const { uid, namespace, name, labels, ownPods } = resource
  const ready = pods.filter((pod) => pod.status === 'Running' && pod.ready === pod.total).length
  const desired = ownPods?.desired ?? pods.length
  const counts = { desired, ready, rolling: ready !== desired }
  return {
    uid: `${uid}/pods`,
    apiVersion: 'v1',
    kind: 'Pod',
    namespace,
    name,
    labels,
    ownerUids: [uid],
    images: [],
    ...counts,
  }
}
