import { canaryName, CRON_JOB, type CronJob, JOB, type Job, PRIMARY } from '@/lib/core/model/workload-kinds'
import { asRollout, isReleasing, namePlace, rolloutFailure } from '@/lib/core/features/rollouts/rollout'
import { judgeRun } from '@/lib/core/features/jobs/runs'
import { listContainers } from '@/lib/core/features/deploy/container-edits'
import { listUses } from '@/lib/core/features/deploy/references'
import { CONFIG_MAP, isKind } from '@/lib/core/model/kinds'
import { parseTime } from '@/lib/core/model/duration'
import { findCondition, type KubeObject, nameOf, type Workload } from '@/lib/core/model/objects'
import type { AppKind } from '@/lib/core/model/owner'
import { type Row, toRow } from '@/lib/core/model/row'
import type { Labels } from '@/lib/core/model/selector'

interface Counts {
  desired: number
  ready: number
}

/** A workload, or an operator's resource, as the list of apps needs it. */
export interface WorkloadRow extends Row, Counts {
  apiVersion: string
  kind: string
  createdAt?: number
  ownerUids?: string[]
  /** Those of its containers, then of its init containers. */
  images: string[]
  containers?: { name: string; image: string; init: boolean }[]
  /** The ConfigMaps that its pods need. */
  configMaps?: string[]
  /** What controls it in the cluster, and what deploys it from outside: "Argo CD shop". */
  owner?: string
  source?: string
  podLabels?: Labels
  rolling: boolean
  failure?: string
  /** To show in place of the image: a schedule, or the step of a release. */
  note?: string
  /** The Deployment whose template it runs, for an Argo Rollout or Flagger's primary. */
  templateFrom?: string
}

interface DaemonSetStatus {
  desiredNumberScheduled?: number
  numberReady?: number
  updatedNumberScheduled?: number
  currentNumberScheduled?: number
}

function statusOf(object: KubeObject): Workload['status'] & DaemonSetStatus {
  return (object.status ?? {}) as Workload['status'] & DaemonSetStatus
}

export function podCounts(object: KubeObject): Counts {
  const { desiredNumberScheduled, numberReady, readyReplicas } = statusOf(object)
  const desired = (object as Workload).spec?.replicas ?? desiredNumberScheduled ?? 0
  return { desired, ready: readyReplicas ?? numberReady ?? 0 }
}

/** True until the controller has seen the spec and exactly the wanted pods are up to date and ready. */
export function isRolling(object: KubeObject): boolean {
  const status = statusOf(object)
  const { desired, ready } = podCounts(object)
  const strategy = (object as Workload).spec?.updateStrategy
  // These keep old pods on purpose.
  const staged = strategy?.type === 'OnDelete' || Boolean(strategy?.rollingUpdate?.partition)
  const updated = status.updatedReplicas ?? status.updatedNumberScheduled ?? 0
  const present = status.replicas ?? status.currentNumberScheduled ?? 0
  const seen = Number(status.observedGeneration ?? 0) >= (object.metadata.generation ?? 0)
  return !seen || ready !== desired || present !== desired || (!staged && updated !== desired)
}

/** What the workload's own controller says is wrong. */
export function workloadFailure(object: KubeObject): string | undefined {
  const rollout = asRollout(object)
  if (rollout) return rolloutFailure(rollout)
  const refused = findCondition(object, 'ReplicaFailure')
  const progress = findCondition(object, 'Progressing')
  if (refused?.status === 'True') return refused.message
  return progress?.reason === 'ProgressDeadlineExceeded' ? progress.message : undefined
}

/** Where other kinds differ from a Deployment. A CronJob or Job wants 1 while it may run. */
function particulars(object: KubeObject): Partial<WorkloadRow> | undefined {
  if (isKind(object, CRON_JOB)) {
    const { schedule, suspend } = (object as CronJob).spec ?? {}
    return { desired: suspend ? 0 : 1, rolling: false, note: schedule }
  }
  if (isKind(object, JOB)) {
    const { state, failure } = judgeRun(object as Job)
    return { desired: state === 'suspended' ? 0 : 1, rolling: state === 'running', failure }
  }
  const rollout = asRollout(object)
  if (rollout) {
    const releasing = isReleasing(rollout)
    return {
      rolling: releasing || isRolling(object),
      note: releasing ? `${rollout.status?.phase} at ${namePlace(rollout)}` : undefined,
      templateFrom: rollout.spec?.workloadRef?.name,
    }
  }
  return canaryName(object) ? { templateFrom: object.metadata.name.slice(0, -PRIMARY.length) } : undefined
}

function describePods(object: KubeObject | undefined): Pick<WorkloadRow, 'images' | 'containers' | 'configMaps'> {
  const holder = object && isKind(object, CRON_JOB) ? (object as CronJob).spec?.jobTemplate : object
  if (!holder) return { images: [] }
  const containers = listContainers((holder as Workload).spec?.template).flatMap(
    ({ container: { name, image }, init }) => (image ? { name, image, init } : []),
  )
  return {
    images: [...new Set(containers.map(({ image }) => image))],
    containers,
    configMaps: listUses(holder as Workload).flatMap(({ kind, name }) => (kind === CONFIG_MAP && name) || []),
  }
}

export function workloadRow(object: KubeObject, appKind?: AppKind): WorkloadRow {
  const { uid, namespace, name, labels } = toRow(object)
  const described = appKind?.describe(object)
  const controller = object.metadata.ownerReferences?.find((owner) => owner.controller)
  return {
    uid,
    namespace,
    name,
    labels,
    apiVersion: object.apiVersion,
    kind: object.kind,
    createdAt: parseTime(object.metadata.creationTimestamp),
    ownerUids: object.metadata.ownerReferences?.map((owner) => owner.uid),
    ...describePods(described ? undefined : object),
    owner: controller && nameOf(controller),
    podLabels: described ? undefined : (object as Workload).spec?.template?.metadata?.labels,
    ...podCounts(object),
    rolling: !described && isRolling(object),
    failure: described ? described.failure : workloadFailure(object),
    ...particulars(object),
  }
}
