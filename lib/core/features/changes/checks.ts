import { ROLLOUT, type Rollout } from '@/lib/core/model/workload-kinds'
import {
  asRollout,
  awaitsPromotion,
  describePause,
  hasSeenTemplate,
  isBackOnStable,
  isReleasing,
  namePlace,
  rolloutFailure,
  withTemplate,
} from '@/lib/core/features/rollouts/rollout'
import { ownPods, readPods } from '@/lib/core/features/apps/app'
import { isRolling, podCounts, workloadFailure } from '@/lib/core/features/apps/workload-row'
import { podTrouble } from '@/lib/core/features/pods/pod-health'
import { findHoldback } from '@/lib/core/features/scaling/replacement'
import { type Facts, ifReadable, isUnknown, type Read } from '@/lib/core/model/facts'
import { holds } from '@/lib/core/model/kept'
import { EVENT, isKind, kindOf, STATEFUL_SET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import type { Blocker, Check, RolloutCheck } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { readScale } from '@/lib/core/model/scale-subresource'
import { counted } from '@/lib/core/model/words'

/** Met; unmet, which is `waiting` or `blocked`; or `unknown`, when what would tell cannot be read. */
export interface Verdict {
  state: 'met' | 'waiting' | 'blocked' | 'unknown'
  message?: string
}

const MET: Verdict = { state: 'met' }

function waiting(message: string): Verdict {
  return { state: 'waiting', message }
}

function unknown(ref: ObjectRef, { gap }: Read<unknown>): Verdict {
  const cause = gap === 'forbidden' ? `You may not read ${nameOf(ref)}` : `${nameOf(ref)} cannot be read`
  return { state: 'unknown', message: `${cause}, so Trimtab cannot tell whether the change has taken effect.` }
}

function read(facts: Facts, ref: ObjectRef): ReturnType<Facts['get']> {
  return facts.get(kindOf(ref), ref.namespace, ref.name)
}

function isObserved(object: KubeObject): boolean {
  return Number(valueAt(object, '/status/observedGeneration')) === object.metadata.generation
}

/** A StatefulSet has no condition for a pod that was refused; only its events tell. */
function refusedPod(facts: Facts, workload: Workload, since: number): string | undefined {
  if (!isKind(workload, STATEFUL_SET) || (workload.status?.replicas ?? 0) >= podCounts(workload).desired)
    return undefined
  const fieldSelector = `involvedObject.uid=${workload.metadata.uid},reason=FailedCreate`
  const events = facts.list(EVENT, workload.metadata.namespace ?? '', { fieldSelector })
  // Timestamps are whole seconds.
  return ifReadable(events)?.findLast(({ lastTimestamp = '' }) => Date.parse(lastTimestamp) >= since - 2000)?.message
}

function whyStuck(facts: Facts, workload: Workload, since: number): string | undefined {
  // An abort is a failure of the release, which holds back no count.
  const aborted = asRollout(workload)?.status?.abort
  const failure = aborted ? undefined : (workloadFailure(workload) ?? refusedPod(facts, workload, since))
  if (failure) return `${nameOf(workload)}: ${failure}`
  const pod = readPods(facts, workload)?.find(
    (candidate) => candidate.status?.phase !== 'Failed' && podTrouble(candidate),
  )
  return pod && `${nameOf(pod)} is not ready: ${podTrouble(pod)}`
}

function countUpdated(workload: Workload): number {
  return Number(workload.status?.updatedReplicas ?? valueAt(workload, '/status/updatedNumberScheduled') ?? 0)
}

/** Why old pods will stay, once the controller has replaced all that it will. */
function whyHeldBack(workload: Workload): string | undefined {
  const held = findHoldback(workload)
  const { desired, ready } = podCounts(workload)
  const updated = countUpdated(workload)
  if (!held || !isObserved(workload) || updated >= desired) return undefined
  if (held.replaced > 0 && (updated < held.replaced || ready < desired)) return undefined
  return `The change has reached ${updated} of ${counted(desired, 'pod')}. ${held.message}`
}

/** A count is reached whichever version its pods run, where old ones are kept on purpose. */
function isSettled(workload: Workload, { replicas }: RolloutCheck): boolean {
  if (!findHoldback(workload)) return !isRolling(workload)
  const { desired, ready } = podCounts(workload)
  if (replicas === undefined) return !isRolling(workload) && countUpdated(workload) >= desired
  return isObserved(workload) && ready === desired && (workload.status?.replicas ?? 0) === desired
}

/** Undefined once an Argo Rollout has come as far as the check asks. */
function judgeRelease(facts: Facts, rollout: Rollout, { pastStep }: RolloutCheck, since: number): Verdict | undefined {
  const name = nameOf(rollout)
  const { phase, currentStepIndex = 0, controllerPause, pauseConditions, abort } = rollout.status ?? {}
  const seen = hasSeenTemplate(facts, rollout)
  if (seen === undefined) return { state: 'unknown', message: `The workload that ${name} names cannot be read.` }
  if (!seen || (controllerPause && !pauseConditions?.length))
    return waiting(`Waiting for ${name} to take up the change.`)
  const failure = rolloutFailure(rollout)
  if (failure) return { state: 'blocked', message: `${name}: ${failure}` }
  if (!abort && (isReleasing(rollout) ? currentStepIndex > (pastStep ?? Infinity) : phase === 'Healthy'))
    return undefined
  const cause = awaitsPromotion(rollout)
    ? describePause(rollout)
    : whyStuck(facts, withTemplate(facts, rollout as Workload), since)
  return cause ? { state: 'blocked', message: cause } : waiting(`${name} is at ${namePlace(rollout)}.`)
}

/** Between two versions a Rollout may keep more pods than its count. */
function hasItsPods(rollout: Rollout): boolean {
  const { desired, ready } = podCounts(rollout)
  if (desired > 0 && rollout.status?.abort && !isBackOnStable(rollout)) return false
  return isObserved(rollout) && (isReleasing(rollout) && desired > 0 ? ready >= desired : !isRolling(rollout))
}

function judgeRollout(facts: Facts, check: RolloutCheck, since: number): Verdict {
  const { replicas, afterGeneration = -1 } = check
  const found = read(facts, check.object)
  const isWorkload =
    (kindOf(check.object).group === 'apps' || isKind(check.object, ROLLOUT)) && found.gap !== 'forbidden'
  const summed = ask(facts, (owner) => owner.podSet?.(facts, check.object, replicas === undefined))
  const workload = isWorkload && !found.gap ? withTemplate(facts, found.value as Workload) : summed
  const scale = isWorkload || summed ? undefined : readScale(facts, check.object)
  const name = nameOf(check.object)
  if (found.gap && !isUnknown(found)) return waiting(`Waiting for ${name} to be made.`)
  // A Scale tells how many pods there are, and nothing of what they run.
  if (!workload && (!scale || replicas === undefined)) return unknown(check.object, found)

  const { desired, ready } = workload
    ? podCounts(workload)
    : { desired: scale?.spec?.replicas ?? 0, ready: scale?.status?.replicas ?? 0 }
  const { min, max } = typeof replicas === 'object' ? replicas : { min: replicas ?? 0, max: replicas ?? Infinity }
  if (desired < min || desired > max) {
    return waiting(`${name} still asks for ${counted(desired, 'pod')}, not ${min === max ? min : `${min} to ${max}`}.`)
  }
  const unseen = workload && (workload.metadata.generation ?? 0) <= afterGeneration
  if (unseen) return waiting(`Waiting for ${name} to take up the change.`)
  const argo = workload && asRollout(workload)
  if (argo && replicas === undefined && !check.anyVersion) {
    if (!isObserved(argo)) return waiting(`Waiting for ${name} to take up the change.`)
    const open = judgeRelease(facts, argo, check, since)
    if (open) return open
  }
  const held = workload && !argo && replicas === undefined && whyHeldBack(workload)
  if (held) return { state: 'blocked', message: held }
  if (argo ? !hasItsPods(argo) : workload ? !isSettled(workload, check) : ready !== desired) {
    const cause = workload && isObserved(workload) && whyStuck(facts, workload, since)
    if (cause) return { state: 'blocked', message: cause }
    return waiting(
      ready < desired
        ? `${name}: ${ready} of ${counted(desired, 'pod')} ready.`
        : `${name}: replacing or stopping pods.`,
    )
  }
  const leaving =
    workload &&
    (argo ? ownPods : readPods)(facts, workload)?.filter(({ metadata }) => metadata.deletionTimestamp).length
  if (leaving) return waiting(`${name}: ${counted(leaving, 'pod')} stopping.`)
  return check.shortfall ? { state: 'blocked', message: check.shortfall } : MET
}

function unlessBlocked(facts: Facts, verdict: Verdict, object: ObjectRef, blockers: Blocker[] = []): Verdict {
  if (verdict.state === 'met' || verdict.state === 'blocked') return verdict
  const blocker = blockers.find((candidate) => {
    const value = ifReadable(read(facts, candidate.object ?? object))
    return value && holds(value, candidate.holds)
  })
  return blocker ? { state: 'blocked', message: `${blocker.message} ${verdict.message}` } : verdict
}

/** `since` is when the change began. */
export function judgeCheck(facts: Facts, check: Check, since: number): Verdict {
  if (check.type === 'rollout')
    return unlessBlocked(facts, judgeRollout(facts, check, since), check.object, check.blocked)
  const found = read(facts, check.object)
  if (isUnknown(found)) return unknown(check.object, found)
  const value = ifReadable(found)
  if (check.type === 'gone') {
    const remains = value && (!check.uid || value.metadata.uid === check.uid)
    return remains ? waiting(`Waiting for ${nameOf(check.object)} to go.`) : MET
  }
  return value && holds(value, check.holds) && (!check.observed || isObserved(value))
    ? MET
    : unlessBlocked(facts, waiting(check.waiting), check.object, check.blocked)
}
