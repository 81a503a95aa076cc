import { type Edits, joinRedirects, notice, type Redirect } from '@/lib/core/changes/plan'
import type { Facts } from '@/lib/core/kube/facts'
import type { Kind } from '@/lib/core/kube/kinds'
import { type KubeObject, nameOf } from '@/lib/core/kube/objects'
import { pointer } from '@/lib/core/kube/pointer'
import type { Band, Scaled, ScaleQuestion } from '@/lib/core/scaling/answers'
import { scaleBounds } from '@/lib/core/scaling/bounds'
import { countOf, countStep, expectCount, writeCount } from '@/lib/core/scaling/own-count'
import { FORGET_COUNTS, rememberCounts, rememberedCounts } from '@/lib/core/scaling/stopped'
import type { Owner } from './owner'

export const SCALED_OBJECT: Kind = { group: 'keda.sh', kind: 'ScaledObject' }

export type ScaledObject = KubeObject<{
  scaleTargetRef?: { kind?: string; name: string }
  minReplicaCount?: number
  maxReplicaCount?: number
}>

const PAUSED = 'autoscaling.keda.sh/paused'
const PAUSED_AT = 'autoscaling.keda.sh/paused-replicas'
const PAUSED_AT_PATH = pointer('metadata', 'annotations', PAUSED_AT)

/** Found by its target, since a paused one has no HPA. */
export function scaledObjectOf(facts: Facts, { kind, metadata }: KubeObject): ScaledObject | undefined {
  return facts.list<ScaledObject>(SCALED_OBJECT, metadata.namespace ?? '').value?.find(({ spec }) => {
    return spec?.scaleTargetRef?.name === metadata.name && (spec.scaleTargetRef.kind ?? 'Deployment') === kind
  })
}

function bandOf({ kind, metadata, spec }: ScaledObject): Band {
  return { by: { kind, name: metadata.name }, min: spec?.minReplicaCount ?? 0, max: spec?.maxReplicaCount ?? 100 }
}

function pauseAt(holder: ScaledObject, scaled: Scaled, count: number, more: Edits = {}): Redirect {
  return joinRedirects({
    steps: [{ verb: 'patch', object: holder, edits: { [PAUSED_AT_PATH]: String(count), ...more } }],
    effects: [`${nameOf(holder)} is paused, and holds the count at ${count}.`],
    expect: [expectCount(scaled.object, count)],
  })
}

function resume({ facts }: ScaleQuestion, holder: ScaledObject, scaled: Scaled): Redirect {
  const { pausedAt, replicas } = rememberedCounts(holder) ?? {}
  if (pausedAt) return pauseAt(holder, scaled, pausedAt, FORGET_COUNTS)
  const { min, max } = bandOf(holder)
  const restore = replicas && countOf(scaled) === 0 ? [countStep(facts, scaled, replicas)] : []
  return joinRedirects({
    steps: [
      { verb: 'patch', object: holder, edits: { [PAUSED_AT_PATH]: undefined, ...FORGET_COUNTS } },
      ...restore.map((step) => ({ ...step, transient: true })),
    ],
    effects: [`${nameOf(holder)} takes over again, between ${min} and ${max} pods.`],
    expect: [expectCount(scaled.object, { min, max })],
  })
}

export const keda: Owner = {
  band(facts, object) {
    const holder = scaledObjectOf(facts, object)
    return holder && bandOf(holder)
  },

  scaleUnder(question, scaled) {
    const { facts, wish } = question
    const holder = scaledObjectOf(facts, scaled.object)
    if (!holder || wish === 'inherit') return undefined
    const { [PAUSED]: paused, [PAUSED_AT]: pausedText } = holder.metadata.annotations ?? {}
    const pausedAt = pausedText === undefined ? undefined : Number(pausedText)

    if (pausedAt === undefined && paused?.toLowerCase() === 'true') {
      const message = `${nameOf(holder)} is paused. It takes the count back when it is resumed.`
      return joinRedirects(writeCount(question, scaled), { warnings: [notice('autoscaler-paused', message)] })
    }
    if (wish === 'stop') {
      return pauseAt(holder, scaled, 0, pausedAt === 0 ? {} : rememberCounts({ replicas: countOf(scaled), pausedAt }))
    }
    if (wish === 'start') return pausedAt ? pauseAt(holder, scaled, pausedAt) : resume(question, holder, scaled)
    if (pausedAt !== undefined) return pauseAt(holder, scaled, wish)
    const bounds = { ...bandOf(holder), holder, minPath: '/spec/minReplicaCount', maxPath: '/spec/maxReplicaCount' }
    return scaleBounds(question, scaled, bounds, wish)
  },
}
