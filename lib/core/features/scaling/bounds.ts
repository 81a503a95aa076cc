import type { Facts, Read } from '@/lib/core/model/facts'
import { HPA } from '@/lib/core/model/kinds'
import { type Hpa, type KubeObject, nameOf } from '@/lib/core/model/objects'
import { ask, claimsOn } from '@/lib/core/model/owner'
import { type Edits, joinRedirects, type Redirect } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { countStep, currentCount, expectCount } from './own-count'
import type { Band, Scaled, ScaleQuestion } from './owner-rules'

export interface Bounds extends Band {
  /** The object that holds the bounds, and where. */
  holder: KubeObject
  minPath: string
  maxPath: string
  /** Where the holder keeps `idle`. */
  idlePath?: string
}

/** Turns a count into an autoscaler's bounds, once the person has chosen how. */
export function scaleBounds(question: ScaleQuestion, scaled: Scaled, bounds: Bounds, count: number): Redirect {
  const { facts, autoscaler } = question
  const keeps = `${nameOf(bounds.by)} keeps ${nameOf(scaled.object)} between ${bounds.min} and ${bounds.max} pods`
  if (count === 0) {
    throw new Problem(409, 'under-autoscaler', `${keeps}, and cannot hold it at 0. Use Stop instead.`)
  }
  if (!autoscaler) {
    const tracked = claimsOn(facts, scaled.object).map((claim) => ` ${nameOf(claim)} manages it too.`)
    const choice = 'Pin the count (autoscaler: "pin"), move the minimum (autoscaler: "min"), or edit the autoscaler.'
    const message = `${keeps}, and would undo a count of ${count}.${tracked.join('')} ${choice}`
    throw new Problem(409, 'under-autoscaler', message, { field: 'autoscaler' })
  }

  const max = autoscaler === 'pin' ? count : Math.max(bounds.max, count)
  // A pinned count must not idle, and an idle count must be below the minimum.
  const idle = autoscaler === 'min' && bounds.idle !== undefined && bounds.idle < count ? bounds.idle : undefined
  const edits: Edits = {
    [bounds.minPath]: count,
    ...(max !== bounds.max && { [bounds.maxPath]: max }),
    ...(bounds.idlePath && { [bounds.idlePath]: idle }),
  }
  const idling = `While no trigger is active, it still goes down to ${idle}.`
  const effect =
    count === max && idle === undefined
      ? `The count stays at ${count} whatever the load, until you undo this or edit the autoscaler.`
      : `The autoscaler will keep ${count} to ${max} pods.`
  // An autoscaler leaves a workload at 0 alone, so that needs a push.
  const wake = currentCount(scaled) === 0 ? [{ ...countStep(facts, scaled, count), transient: true }] : []
  return joinRedirects({
    steps: [{ verb: 'patch', object: bounds.holder, edits }, ...wake],
    effects: idle === undefined ? [effect] : [effect, idling],
    expect: [expectCount(scaled.object, { min: idle ?? count, max })],
  })
}

export function findScaledResource(facts: Facts, workload: KubeObject): KubeObject | undefined {
  return ask(facts, (owner) => owner.scaledThrough?.(facts, workload))
}

/** Nothing on a workload points at its HPAs, so they are found by their targets. */
export function findHpas(facts: Facts, object: KubeObject): Read<Hpa[]> {
  const read = facts.list(HPA, object.metadata.namespace ?? '')
  const targets = [object, findScaledResource(facts, object) ?? object]
  const aims = ({ spec }: Hpa): boolean =>
    targets.some(
      ({ kind, metadata }) => spec?.scaleTargetRef.kind === kind && spec.scaleTargetRef.name === metadata.name,
    )
  return read.gap ? read : { value: read.value.filter(aims) }
}
