import { ROLLOUT } from '@/lib/core/model/workload-kinds'
import type { Facts } from '@/lib/core/model/facts'
import { DEPLOYMENT, isKind, kindOf, STATEFUL_SET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { type Check, consent, joinRedirects, notice, type PatchStep, type Redirect } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import type { Scaled, ScaleQuestion } from './owner-rules'
import { CLEAR_STOPPED_COUNTS, followCount, readStoppedCounts, saveStoppedCounts } from './stopped-counts'

export const REPLICAS = '/spec/replicas'

export function currentCount({ object, path }: Scaled): number {
  return Number(valueAt(object, path) ?? 1)
}

export function expectCount(object: KubeObject, replicas: number | { min: number; max: number }): Check {
  return { type: 'rollout', object: refOf(object), replicas }
}

export function canPatch(facts: Facts, object: KubeObject, subresource?: 'scale'): boolean {
  const { namespace, name } = object.metadata
  return facts.can({ verb: 'patch', kind: kindOf(object), namespace, name, ...(subresource && { subresource }) })
}

/** Goes through `/scale` where it may, since some roles allow only that. */
export function countStep(facts: Facts, { object, path }: Scaled, count: number): PatchStep {
  const saved = followCount(object, count || currentCount({ object, path }))
  if (Object.keys(saved).length > 0 && canPatch(facts, object)) {
    return { verb: 'patch', object, edits: { [path]: count, ...saved } }
  }
  const viaScale = path === REPLICAS && (canPatch(facts, object, 'scale') || !canPatch(facts, object))
  return { verb: 'patch', object, edits: { [path]: count }, ...(viaScale && { subresource: 'scale' }) }
}

export function volumeLoss({ object, path }: Scaled, to: number): Partial<Redirect> {
  const deletes = valueAt(object, '/spec/persistentVolumeClaimRetentionPolicy/whenScaled') === 'Delete'
  if (!deletes || to >= currentCount({ object, path })) return {}
  const message = `${nameOf(object)} deletes the volumes of the pods that go. Undo cannot bring their data back.`
  return { warnings: [consent('data-loss', message)] }
}

/** Writes the object's own field, whoever else may have a say. */
export function writeCount({ facts, wish }: ScaleQuestion, scaled: Scaled, leastOnStart = 1): Redirect {
  const { object, path } = scaled
  const now = currentCount(scaled)
  const settle = (to: number, step: PatchStep, more: Partial<Redirect> = {}): Redirect =>
    joinRedirects({ steps: to === now ? [] : [step], expect: [expectCount(object, to)] }, volumeLoss(scaled, to), more)

  if (typeof wish === 'number') return settle(wish, countStep(facts, scaled, wish))
  if (wish === 'inherit') {
    throw new Problem(409, 'no-override', `${nameOf(object)} has a count of its own, so there is nothing to inherit.`)
  }
  if (wish === 'stop') {
    return settle(0, { verb: 'patch', object, edits: { [path]: 0, ...saveStoppedCounts({ replicas: now }) } })
  }
  const remembered = readStoppedCounts(object)?.replicas
  const to = now || remembered || leastOnStart
  const guessed = notice('no-saved-count', `No stop left a count on ${nameOf(object)}, so it starts with ${to}.`)
  const step: PatchStep = { verb: 'patch', object, edits: { [path]: to, ...CLEAR_STOPPED_COUNTS } }
  return settle(to, step, { warnings: now || remembered ? [] : [guessed] })
}

/** For an object whose count no operator decides: its autoscaler has the say, else its own field. */
export function scaleItself(question: ScaleQuestion, object: KubeObject, path = REPLICAS): Redirect {
  const scaled = { object, path }
  return ask(question.facts, (owner) => owner.scaleUnder?.(question, scaled)) ?? writeCount(question, scaled)
}

export function isScalableWorkload(object: { apiVersion: string; kind: string }): boolean {
  return isKind(object, DEPLOYMENT, STATEFUL_SET, ROLLOUT)
}
