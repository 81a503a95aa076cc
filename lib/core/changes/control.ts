import { definitionOf, type PlannedIntent } from '@/lib/core/intents/intents'
import type { Facts } from '@/lib/core/kube/facts'
import { nameOf } from '@/lib/core/kube/objects'
import { dotted } from '@/lib/core/kube/pointer'
import { isProblem } from '@/lib/core/problem'
import { accessFor, fieldsOf, isBookkeeping, isWrite, withoutIdleSteps } from './fields'
import type { Step } from './plan'

/** What a page needs to know of a control before it is used. */
export interface Control {
  /** For its chip: "AWX awx · spec.web_replicas". */
  writesTo?: string
  /** Why nobody can use it as things stand. */
  off?: string
  /** Why this caller may not; in team mode they can still request it. */
  denied?: string
}

/** Why the caller may not take these steps, if so. */
export function denialOf(facts: Facts, steps: Step[]): string | undefined {
  const [refused] = steps.filter(isWrite).filter((step) => !facts.can(accessFor(step)))
  if (!refused) return undefined
  const { verb, kind, namespace, subresource } = accessFor(refused)
  const resource = [facts.resource(kind)?.plural ?? kind.kind, subresource].filter(Boolean).join('/')
  return `You may not ${verb} ${nameOf(refused.object)}: that needs "${verb}" on ${resource} in ${namespace}.`
}

/** Plans a would-be intent, so that a control can never disagree with its planner. */
export function controlOf(facts: Facts, intent: PlannedIntent): Control {
  try {
    const steps = withoutIdleSteps(definitionOf(intent.type).plan(intent, facts).steps)
    const first = steps.find(isWrite)
    const field = first?.verb === 'patch' ? fieldsOf(first).find((changed) => !isBookkeeping(changed)) : undefined
    const writesTo = first && [nameOf(first.object), field && dotted(field.path)].filter(Boolean).join(' · ')
    return { writesTo, denied: denialOf(facts, steps) }
  } catch (error) {
    if (!isProblem(error)) throw error
    return { off: error.message }
  }
}
