import type { Facts } from '@/lib/core/model/facts'
import { changedFields, isBookkeeping, isWrite, requiredPermission, withoutIdleSteps } from '@/lib/core/model/fields'
import { nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { claimsOn } from '@/lib/core/model/owner'
import type { Step } from '@/lib/core/model/plan'
import { dotted } from '@/lib/core/model/pointer'
import { isProblem } from '@/lib/core/model/problem'

/** What a page needs to know of a control before it is used. */
export interface Control {
  /** For its chip: "AWX awx · spec.web_replicas". */
  writesTo?: string
  /** Why nobody can use it as things stand. */
  off?: string
  /** Why this caller may not; in team mode they can still request it. */
  denied?: string
  /** Where Argo CD or Flux manages the object: the field, and an intent whose review finds its line in Git. */
  sourced?: { object: ObjectRef; path: string; probe: object }
}

/** Why the caller may not take these steps, if so. */
export function explainDenial(facts: Facts, steps: Step[]): string | undefined {
  const [refused] = steps.filter(isWrite).filter((step) => !facts.can(requiredPermission(step)))
  if (!refused) return undefined
  const { verb, kind, namespace, subresource } = requiredPermission(refused)
  const resource = [facts.resource(kind)?.plural ?? kind.kind, subresource].filter(Boolean).join('/')
  return `You may not ${verb} ${nameOf(refused.object)}: that needs "${verb}" on ${resource} in ${namespace ?? 'the cluster'}.`
}

/** Plans a would-be change, so that a control can never disagree with its planner. `probe` is that change as an intent. */
export function planControl(facts: Facts, plan: () => { steps?: Step[] } | undefined, probe?: object): Control {
  try {
    const steps = withoutIdleSteps(plan()?.steps ?? [])
    const first = steps.find(isWrite)
    const field = first?.verb === 'patch' ? changedFields(first).find((changed) => !isBookkeeping(changed)) : undefined
    const writesTo = first && [nameOf(first.object), field && dotted(field.path)].filter(Boolean).join(' · ')
    const isSourced =
      probe && field && claimsOn(facts, first!.object).some(({ code }) => code === 'argo-cd' || code === 'flux')
    const sourced = isSourced ? { object: refOf(first!.object), path: field.path, probe } : undefined
    return { writesTo, denied: explainDenial(facts, steps), sourced }
  } catch (error) {
    if (!isProblem(error)) throw error
    return { off: error.message }
  }
}
