import type { AutoscalingRules } from '@/lib/core/features/autoscaling/owner-rules'
import { REPLICAS } from '@/lib/core/features/scaling/own-count'
import { findIn } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { LAST_APPLIED, requiredPermission } from '@/lib/core/model/fields'
import { claimsOn } from '@/lib/core/model/owner'
import { findCondition, nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { type Check, type Edits, notice, type PatchStep, type Step } from '@/lib/core/model/plan'
import { isRecord, pointer, valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { AWX, type Awx, AWX_COMPONENTS, awxAtLeast, awxHandsOff, awxOperatorVersion, operatorFailure } from './resource'

/**
 * An apply deletes what the last one named and this one does not, which would send the count to 1. With the count
 * taken out of that record, the operator lets go and leaves it.
 */
function forgetCount(facts: Facts, workload: Workload): PatchStep[] {
  const applied: unknown = JSON.parse(String(valueAt(workload, LAST_APPLIED) ?? '{}'))
  if (!isRecord(applied) || valueAt(applied, REPLICAS) === undefined) return []
  const edits = { [LAST_APPLIED]: JSON.stringify(withValues(applied, { [REPLICAS]: undefined })) }
  const step: PatchStep = { verb: 'patch', object: workload, edits, ownersAgree: true, transient: true }
  return facts.can(requiredPermission(step)) ? [step] : []
}

const UPGRADES = '/spec/auto_upgrade'
/** Tells a hold that Trimtab must lift from an `auto_upgrade` that someone turned off. */
const HELD = pointer('metadata', 'annotations', 'trimtab.dev/hand-over')
const HOLD: Edits = { [UPGRADES]: false, [HELD]: 'true' }
const RELEASE: Edits = { [UPGRADES]: true, [HELD]: undefined }

function isHeld(awx: Awx): boolean {
  return valueAt(awx, HELD) !== undefined && valueAt(awx, UPGRADES) === false
}

/** A failing operator may never end a run well, and a sync from Git would lift the hold too soon. */
function canHold(facts: Facts, awx: Awx): boolean {
  const failing = findCondition(awx, 'Failure')?.status === 'True'
  return findCondition(awx, 'Running') !== undefined && !failing && claimsOn(facts, awx).length === 0
}

/**
 * A run keeps the spec that it began with, so one that is under way writes the count into the annotation again, and
 * the next run follows it at once. With `auto_upgrade` off, later runs touch nothing, which makes room for the edit.
 */
function whileHeld(awx: Awx, edits: Edits, steps: PatchStep[]): Step[] {
  const idle: Check = {
    type: 'holds',
    object: refOf(awx),
    holds: { status: { conditions: [{ type: 'Running', reason: 'Successful' }] } },
    waiting: `Waiting for the operator’s run to end. auto_upgrade is off on ${nameOf(awx)} until this change is finished or undone.`,
  }
  return [
    { verb: 'patch', object: awx, edits: { ...edits, ...HOLD }, transient: true },
    { verb: 'wait', until: idle },
    ...steps,
    { verb: 'patch', object: withValues(awx, HOLD), edits: RELEASE },
  ]
}

export const awxAutoscaling: AutoscalingRules = {
  handOver({ facts, chain, component, workload }) {
    const awx = findIn(chain, AWX)
    if (!awx) return undefined
    const part = AWX_COMPONENTS.find((name) => name === component)
    if (!isHeld(awx) && awxHandsOff(facts, awx, part)) return {}
    const fights = (why: string): Problem =>
      new Problem(409, 'operator-fights', `The operator of ${nameOf(awx)} would fight an autoscaler: ${why}.`)
    if (!part && component !== 'server') throw fights('it can hand over only the counts of web and task')
    if (!part || !awxAtLeast(facts, awx, '2.18.0')) {
      const version = awxOperatorVersion(facts, awx)
      throw fights(
        `${version ? `version ${version}` : 'it'} always sets the count itself. Upgrade it to 2.18.0 or later`,
      )
    }
    const forget = forgetCount(facts, workload)
    const edits = { [`/spec/${part}_manage_replicas`]: false }
    const ignores = `The operator ignores ${part}_replicas for as long as the autoscaler has the count.`
    if (isHeld(awx) || (forget.length > 0 && canHold(facts, awx))) {
      const held =
        'auto_upgrade is off until any present run of the operator has ended. That run may still set its own count once.'
      return { steps: whileHeld(awx, edits, forget), effects: [held, ignores] }
    }
    const when = forget.length > 0 ? 'If a run of the operator is under way now' : 'As the operator lets go'
    const dip = `${when}, ${part} drops to 1 pod once, until the autoscaler’s next check brings it back.`
    return {
      // The flag comes first: a run woken by the annotation, and still told to manage the count, would write it again.
      steps: [{ verb: 'patch', object: awx, edits }, ...forget],
      warnings: [notice('hand-over-dip', dip)],
      effects: [ignores],
    }
  },

  takeBack({ facts, chain, component, workload }) {
    const awx = findIn(chain, AWX)
    const part = AWX_COMPONENTS.find((name) => name === component)
    const flag = `${part}_manage_replicas`
    if (!awx || !part) return undefined
    const release = isHeld(awx) ? RELEASE : {}
    if (awxHandsOff(facts, withValues(awx, release), part) !== flag) return undefined
    // The operator snaps to its own count, so that must be the present one, in the same patch.
    const replicas = workload.spec?.replicas ?? 1
    return {
      steps: [
        {
          verb: 'patch',
          object: awx,
          edits: { [`/spec/${flag}`]: true, [`/spec/${part}_replicas`]: replicas, ...release },
        },
      ],
      effects: [`The operator of ${nameOf(awx)} manages the count again.`],
      expect: [{ type: 'rollout', object: refOf(workload), replicas, blocked: [operatorFailure(awx)] }],
    }
  },
}
