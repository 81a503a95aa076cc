import type { AutoscalingRules } from '@/lib/core/features/autoscaling/owner-rules'
import { REPLICAS } from '@/lib/core/features/scaling/own-count'
import { findIn } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { LAST_APPLIED, requiredPermission } from '@/lib/core/model/fields'
import { nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { notice, type PatchStep } from '@/lib/core/model/plan'
import { isRecord, valueAt, withValues } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { AWX, AWX_COMPONENTS, awxAtLeast, awxHandsOff, awxOperatorVersion, operatorFailure } from './resource'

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

export const awxAutoscaling: AutoscalingRules = {
  handOver({ facts, chain, component, workload }) {
    const awx = findIn(chain, AWX)
    if (!awx) return undefined
    const part = AWX_COMPONENTS.find((name) => name === component)
    if (awxHandsOff(facts, awx, part)) return {}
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
    const when = forget.length > 0 ? 'If a run of the operator is under way now' : 'As the operator lets go'
    const dip = `${when}, ${part} drops to 1 pod once, until the autoscaler’s next check brings it back.`
    return {
      // The flag comes first: a run woken by the annotation, and still told to manage the count, would write it again.
      steps: [{ verb: 'patch', object: awx, edits: { [`/spec/${part}_manage_replicas`]: false } }, ...forget],
      warnings: [notice('hand-over-dip', dip)],
      effects: [`The operator ignores ${part}_replicas for as long as the autoscaler has the count.`],
    }
  },

  takeBack({ facts, chain, component, workload }) {
    const awx = findIn(chain, AWX)
    const part = AWX_COMPONENTS.find((name) => name === component)
    const flag = `${part}_manage_replicas`
    if (!awx || !part || awxHandsOff(facts, awx, part) !== flag) return undefined
    // The operator snaps to its own count, so that must be the present one, in the same patch.
    const replicas = workload.spec?.replicas ?? 1
    return {
      steps: [{ verb: 'patch', object: awx, edits: { [`/spec/${flag}`]: true, [`/spec/${part}_replicas`]: replicas } }],
      effects: [`The operator of ${nameOf(awx)} manages the count again.`],
      expect: [{ type: 'rollout', object: refOf(workload), replicas, blocked: [operatorFailure(awx)] }],
    }
  },
}
