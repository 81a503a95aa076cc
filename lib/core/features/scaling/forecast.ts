import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { kindOf, QUOTA } from '@/lib/core/model/kinds'
import type { Workload } from '@/lib/core/model/objects'
import { type Check, notice, type Redirect, type Warning } from '@/lib/core/model/plan'
import { counted } from '@/lib/core/model/words'
import { addUsage, podUsage, roomFor, timesUsage, type Usage } from './quota'

export interface CountChange {
  workload: Workload
  from: number
  to: number
}

/** The workloads whose count these checks expect to move. */
export function expectedCountChanges(facts: Facts, checks: Check[]): CountChange[] {
  return checks.flatMap((check) => {
    if (check.type !== 'rollout' || check.replicas === undefined) return []
    const { object, replicas } = check
    const workload = ifReadable(facts.get<Workload>(kindOf(object), object.namespace, object.name))
    const from = workload?.spec?.replicas
    if (!workload || from === undefined) return []
    const to = typeof replicas === 'number' ? replicas : Math.min(Math.max(from, replicas.min), replicas.max)
    return { workload, from, to }
  })
}

/** Says whether the namespace's quota holds the pods that are to be added. */
export function forecastQuota(facts: Facts, moves: CountChange[]): Partial<Redirect> {
  const warnings: Warning[] = []
  const effects: string[] = []
  let taken: Usage = {}
  for (const { workload, to } of moves.filter((move) => move.to > move.from)) {
    const { namespace = '', name } = workload.metadata
    const template = workload.spec?.template
    if (facts.list(QUOTA, namespace).gap) {
      return {
        warnings: [
          notice('quota-unknown', `Trimtab cannot read the quota of ${namespace} as you; the pods may not fit.`),
        ],
      }
    }
    const room = template && roomFor(facts, namespace, template, taken)
    if (!room) continue
    // Pods that the quota has already refused are not in its `used`.
    const needed = to - Math.min(workload.status?.replicas ?? 0, to)
    const limit = `${room.resource} in ResourceQuota ${room.quota}`
    if (needed > room.pods) {
      const message = `${namespace}'s quota allows ${counted(room.pods, 'more pod')}; this needs ${needed}.`
      warnings.push(notice('quota', `${message} The limit is ${limit}.`))
    } else {
      effects.push(`The quota will have room for ${counted(room.pods - needed, 'more pod')} of ${name} (${limit}).`)
    }
    taken = addUsage(taken, timesUsage(podUsage(facts, namespace, template), needed))
  }
  return { warnings, effects }
}
