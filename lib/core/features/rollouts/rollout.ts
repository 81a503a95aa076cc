import { type Facts, ifReadable, type Read } from '@/lib/core/model/facts'
import { isKind, kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import type { Check } from '@/lib/core/model/plan'
import { ROLLOUT, type Rollout, type RolloutStep } from '@/lib/core/model/workload-kinds'

export const ROLLOUT_HASH = 'rollouts-pod-template-hash'

export function asRollout(object: KubeObject): Rollout | undefined {
  return isKind(object, ROLLOUT) ? (object as Rollout) : undefined
}

/** The workload that a Rollout takes its pod template from, if it names one. */
export function readWorkloadRef(facts: Facts, object: KubeObject): Read<Workload> | undefined {
  const { apiVersion = 'apps/v1', kind = 'Deployment', name } = asRollout(object)?.spec?.workloadRef ?? {}
  return name ? facts.get(kindOf<Workload>({ apiVersion, kind }), object.metadata.namespace ?? '', name) : undefined
}

/** A Rollout with the template and selector that its `workloadRef` lends it. Any other workload is left as it is. */
export function withTemplate(facts: Facts, workload: Workload): Workload {
  const read = readWorkloadRef(facts, workload)
  if (!read) return workload
  const lent = ifReadable(read)?.spec
  const selector = workload.spec?.selector ?? lent?.selector ?? {}
  return { ...workload, spec: { ...workload.spec, selector, template: lent?.template ?? {} } }
}

export function listSteps({ spec }: Rollout): RolloutStep[] {
  return spec?.strategy?.canary?.steps ?? []
}

/** A new version is on its way, or was aborted, beside a stable one. */
export function isReleasing({ status }: Rollout): boolean {
  return Boolean(status?.stableRS) && status?.stableRS !== status?.currentPodHash
}

/** After an abort. Where a router or a Service picks the version, pods of the new one may stay and get no traffic. */
export function isBackOnStable({ spec, status }: Rollout): boolean {
  const { replicas = 0, updatedReplicas = 0, canary } = status ?? {}
  if (spec?.strategy?.canary?.trafficRouting) return !canary?.weights?.canary?.weight
  return (
    replicas - updatedReplicas >= (spec?.replicas ?? 1) && (updatedReplicas === 0 || Boolean(spec?.strategy?.blueGreen))
  )
}

export function namePlace(rollout: Rollout): string {
  const [index = 0, { length }] = [rollout.status?.currentStepIndex, listSteps(rollout)]
  return index < length ? `step ${index + 1} of ${length}` : 'its last stage'
}

/** Only a person ends such a pause. */
export function awaitsPromotion(rollout: Rollout): boolean {
  const { pauseConditions = [], currentStepIndex = 0 } = rollout.status ?? {}
  const timed = listSteps(rollout)[currentStepIndex]?.pause?.duration !== undefined
  return Boolean(rollout.spec?.paused) || pauseConditions.some(({ reason }) => !timed || reason !== 'CanaryPauseStep')
}

export function describePause(rollout: Rollout): string {
  return `${nameOf(rollout)} is paused at ${namePlace(rollout)}. Promote it, or abort it.`
}

export function rolloutFailure({ status }: Rollout): string | undefined {
  return status?.phase === 'Degraded' ? (status.message ?? 'It is degraded.') : undefined
}

/** Its controller has seen the present pod template, wherever that is kept. Undefined if that cannot be read. */
export function hasSeenTemplate(facts: Facts, rollout: Rollout): boolean | undefined {
  const read = readWorkloadRef(facts, rollout)
  if (!read) return true
  const generation = ifReadable(read)?.metadata.generation
  return generation === undefined ? undefined : Number(rollout.status?.workloadObservedGeneration) >= generation
}

/** It has as many ready pods as it asks for, of whichever version: it may rest between two. */
export function expectSettled(rollout: KubeObject): Check {
  return { type: 'rollout', object: refOf(rollout), anyVersion: true }
}
