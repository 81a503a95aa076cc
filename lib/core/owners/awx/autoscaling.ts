import type { AutoscalingRules } from '@/lib/core/features/autoscaling/owner-rules'
import { findIn } from '@/lib/core/model/chain'
import { nameOf, refOf } from '@/lib/core/model/objects'
import { notice } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { AWX, AWX_COMPONENTS, awxAtLeast, awxHandsOff, awxOperatorVersion, operatorFailure } from './resource'

export const awxAutoscaling: AutoscalingRules = {
  handOver({ facts, chain, component }) {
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
    const dip = `As the operator lets go, ${part} drops to 1 pod once, until the autoscaler’s next check brings it back.`
    return {
      steps: [{ verb: 'patch', object: awx, edits: { [`/spec/${part}_manage_replicas`]: false } }],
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
