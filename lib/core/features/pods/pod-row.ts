import { ROLLOUT_HASH } from '@/lib/core/features/rollouts/rollout'
import { foreseeTrouble, type Trouble } from '@/lib/core/features/diagnosis/pod-causes'
import { parseTime } from '@/lib/core/model/duration'
import type { Pod } from '@/lib/core/model/objects'
import { type Row, toRow } from '@/lib/core/model/row'
import { podColumns, type PodColumns } from './pod-columns'
import { type Health, podHealth } from './pod-health'
import { podSizes, type PodSizes } from './pod-sizes'

export interface PodRow extends Row, PodColumns {
  health: Health
  trouble?: Trouble
  createdAt?: number
  node?: string
  ip?: string
  sizes?: PodSizes
  /** `Deployment/shop`: the workload whose replica this is. */
  workload?: string
}

/** A Deployment or Rollout names its ReplicaSets after itself, which saves watching them. */
function owningWorkload({ metadata }: Pod): string | undefined {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller) ?? metadata.ownerReferences?.[0]
  if (!owner) return undefined
  const rolloutHash = metadata.labels?.[ROLLOUT_HASH]
  const suffix = `-${rolloutHash ?? metadata.labels?.['pod-template-hash']}`
  const deployed = owner.kind === 'ReplicaSet' && owner.name.endsWith(suffix)
  return deployed
    ? `${rolloutHash ? 'Rollout' : 'Deployment'}/${owner.name.slice(0, -suffix.length)}`
    : `${owner.kind}/${owner.name}`
}

function hasRun({ status }: Pod): boolean {
  const { containerStatuses = [], initContainerStatuses = [] } = status ?? {}
  return [...initContainerStatuses, ...containerStatuses].some(
    ({ state, restartCount }) => restartCount > 0 || !state?.waiting,
  )
}

/** A field that decides any of this must be in `readers/kube/pod-list.ts` too. */
export function podRow(pod: Pod): PodRow {
  const { uid, namespace, name, labels } = toRow(pod)
  const { ready, total, status, restarts, restartedAt } = podColumns(pod)
  const plain = podHealth(pod)
  // Most pods of a big list are ready, or have run nothing yet, and skip the diagnosis.
  const trouble = plain === 'failing' || (plain === 'progressing' && hasRun(pod)) ? foreseeTrouble(pod) : undefined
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
    health: trouble && !trouble.dueAt ? 'failing' : plain,
    trouble,
    createdAt: parseTime(pod.metadata.creationTimestamp),
    node: pod.spec?.nodeName,
    ip: pod.status?.podIP,
    sizes: podSizes(pod),
    workload: owningWorkload(pod),
  }
}
