import type { AutoscalingRules } from '@/lib/core/features/autoscaling/owner-rules'
import { compact, hpaSpec, type Spec } from '@/lib/core/features/autoscaling/spec'
import { editsBetween } from '@/lib/core/features/autoscaling/spec-edits'
import { scaleBounds } from '@/lib/core/features/scaling/bounds'
import { countStep, currentCount, expectCount, REPLICAS, writeCount } from '@/lib/core/features/scaling/own-count'
import type { Band, Scaled, ScaleQuestion, ScalingRules } from '@/lib/core/features/scaling/owner-rules'
import {
  CLEAR_STOPPED_COUNTS,
  followCount,
  readStoppedCounts,
  saveStoppedCounts,
} from '@/lib/core/features/scaling/stopped-counts'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import type { Kind } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { Owner } from '@/lib/core/model/owner'
import { type Edits, joinRedirects, notice, type Redirect } from '@/lib/core/model/plan'
import { pointer, valueAt } from '@/lib/core/model/pointer'

export const SCALED_OBJECT: Kind<ScaledObject> = { group: 'keda.sh', kind: 'ScaledObject' }

export type ScaledObject = KubeObject<{
  scaleTargetRef?: { kind?: string; name: string }
  minReplicaCount?: number
  maxReplicaCount?: number
  idleReplicaCount?: number
}>

const PAUSED = 'autoscaling.keda.sh/paused'
const PAUSED_AT = 'autoscaling.keda.sh/paused-replicas'
const PAUSED_AT_PATH = pointer('metadata', 'annotations', PAUSED_AT)

/** Found by its target, since a paused one has no HPA. */
export function findScaledObject(facts: Facts, { kind, metadata }: KubeObject): ScaledObject | undefined {
  return ifReadable(facts.list(SCALED_OBJECT, metadata.namespace ?? ''))?.find(({ spec }) => {
    return spec?.scaleTargetRef?.name === metadata.name && (spec.scaleTargetRef.kind ?? 'Deployment') === kind
  })
}

function toBand({ kind, metadata, spec }: ScaledObject): Band {
  return {
    by: { kind, name: metadata.name },
    min: spec?.minReplicaCount ?? 0,
    max: spec?.maxReplicaCount ?? 100,
    idle: spec?.idleReplicaCount,
  }
}

/** KEDA takes every value for true but those that Go parses as false. */
function isPaused(value: string | undefined): boolean {
  return value !== undefined && !['0', 'f', 'F', 'false', 'False', 'FALSE'].includes(value)
}

function pauseAt(holder: ScaledObject, scaled: Scaled, count: number, more: Edits = {}): Redirect {
  return joinRedirects({
    steps: [{ verb: 'patch', object: holder, edits: { [PAUSED_AT_PATH]: String(count), ...more } }],
    effects: [`${nameOf(holder)} is paused, and holds the count at ${count}.`],
    expect: [expectCount(scaled.object, count)],
  })
}

function resume({ facts }: ScaleQuestion, holder: ScaledObject, scaled: Scaled): Redirect {
  const { pausedAt, replicas } = readStoppedCounts(holder) ?? {}
  if (pausedAt) return pauseAt(holder, scaled, pausedAt, CLEAR_STOPPED_COUNTS)
  const { min, max, idle } = toBand(holder)
  const restore = replicas && currentCount(scaled) === 0 ? [countStep(facts, scaled, replicas)] : []
  return joinRedirects({
    steps: [
      { verb: 'patch', object: holder, edits: { [PAUSED_AT_PATH]: undefined, ...CLEAR_STOPPED_COUNTS } },
      ...restore.map((step) => ({ ...step, transient: true })),
    ],
    effects: [`${nameOf(holder)} takes over again, between ${min} and ${max} pods.`],
    expect: [expectCount(scaled.object, { min: idle ?? min, max })],
  })
}

const kedaScaling: ScalingRules = {
  band(facts, object) {
    const holder = findScaledObject(facts, object)
    return holder && toBand(holder)
  },

  scaleUnder(question, scaled) {
    const { facts, wish } = question
    const holder = findScaledObject(facts, scaled.object)
    if (!holder || wish === 'inherit') return undefined
    const { [PAUSED]: paused, [PAUSED_AT]: pausedText } = holder.metadata.annotations ?? {}
    const pausedAt = pausedText === undefined ? undefined : Number(pausedText)

    if (pausedAt === undefined && isPaused(paused)) {
      const message = `${nameOf(holder)} is paused. It takes the count back when it is resumed.`
      return joinRedirects(writeCount(question, scaled), { warnings: [notice('autoscaler-paused', message)] })
    }
    if (wish === 'stop') {
      return pauseAt(
        holder,
        scaled,
        0,
        pausedAt === 0 ? {} : saveStoppedCounts({ replicas: currentCount(scaled), pausedAt }),
      )
    }
    if (wish === 'start') return pausedAt ? pauseAt(holder, scaled, pausedAt) : resume(question, holder, scaled)
    if (pausedAt !== undefined) return pauseAt(holder, scaled, wish, wish === 0 ? followCount(holder, pausedAt) : {})
    const bounds = {
      ...toBand(holder),
      holder,
      minPath: '/spec/minReplicaCount',
      maxPath: '/spec/maxReplicaCount',
      idlePath: '/spec/idleReplicaCount',
    }
    return scaleBounds(question, scaled, bounds, wish)
  },
}

const BEHAVIOR = '/spec/advanced/horizontalPodAutoscalerConfig/behavior'

const kedaAutoscaling: AutoscalingRules = {
  keeper({ facts, workload, hpa }) {
    const object = findScaledObject(facts, workload)
    // An HPA of someone else's on the same workload is edited as itself.
    if (!object || (hpa && !hpa.metadata.ownerReferences?.some(({ kind }) => kind === object.kind))) return undefined
    const spec: Spec = compact({
      minReplicas: object.spec?.minReplicaCount ?? 0,
      maxReplicas: object.spec?.maxReplicaCount ?? 100,
      metrics: hpa && hpaSpec(hpa).metrics,
      behavior: valueAt(object, BEHAVIOR) as Spec['behavior'],
    })
    const { namespace, name } = object.metadata
    const idle = hpa
      ? undefined
      : `${nameOf(object)} has no HPA at present: it is paused, or KEDA has not made one yet.`
    return {
      object,
      spec,
      idle,
      scalesToZero: true,
      fixed: { metrics: `KEDA makes the metrics from the triggers of ${nameOf(object)}.` },
      unremovable: `${nameOf(object)} holds triggers that undo could not bring back. Remove it with: kubectl delete scaledobject ${name} -n ${namespace}`,
      write({ minReplicas = 1, maxReplicas, behavior }) {
        const edits = {
          ...editsBetween(spec.minReplicas, minReplicas, '/spec/minReplicaCount'),
          ...editsBetween(spec.maxReplicas, maxReplicas, '/spec/maxReplicaCount'),
          ...editsBetween(spec.behavior, behavior, BEHAVIOR),
        }
        const holds = { spec: { minReplicas: Math.max(minReplicas, 1), maxReplicas } }
        return joinRedirects({
          steps: [{ verb: 'patch', object, edits }],
          warnings: idle ? [notice('autoscaler-paused', `${idle} The policy applies once it runs.`)] : [],
          expect: hpa
            ? [{ type: 'holds', object: refOf(hpa), holds, waiting: 'Waiting for KEDA to update its HPA.' }]
            : [],
        })
      },
    }
  },
}

export const keda: Owner = {
  reads: [SCALED_OBJECT],
  contest(facts, { object, edits }) {
    if (!(REPLICAS in edits) || !isUnknown(facts.list(SCALED_OBJECT, object.metadata.namespace ?? ''))) return undefined
    return {
      effects: [`Trimtab cannot list ScaledObjects as you. One that targets ${nameOf(object)} would undo this.`],
    }
  },
  ...kedaScaling,
  ...kedaAutoscaling,
}
