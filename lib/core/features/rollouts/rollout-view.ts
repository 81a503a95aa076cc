import { readApp } from '@/lib/core/features/apps/app'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { findCondition, type KubeObject } from '@/lib/core/model/objects'
import type { Target } from '@/lib/core/model/target'
import { capitalised } from '@/lib/core/model/words'
import { CANARY, canaryName, type Rollout, type RolloutStep } from '@/lib/core/model/workload-kinds'
import { abort, promote } from './intents'
import { asRollout, isReleasing, listSteps } from './rollout'

export interface RolloutView {
  /** Absent for an app that is no Rollout. */
  rollout?: {
    strategy: 'Canary' | 'Blue-green'
    phase?: string
    failure?: string
    releasing: boolean
    aborted: boolean
    steps: { label: string; state: 'done' | 'current' | 'ahead' }[]
    /** The percentage that goes to the new version. Without a router it is that version's share of the pods. */
    traffic?: { percent: number; routed: boolean }
    updated: number
    pods: number
    promote: Control
    promoteFully: Control
    abort: Control
  }
  /** For Flagger's primary. `weight` is the percentage that goes to the version under test. */
  canary?: { name: string; phase?: string; weight: number; message?: string }
}

function labelStep(step: RolloutStep, whole: number): string {
  if (step.setWeight !== undefined) return `${(100 * step.setWeight) / whole}%`
  if (!step.pause) return capitalised((Object.keys(step)[0] ?? 'step').replace(/[A-Z]/g, ' $&').toLowerCase())
  const { duration } = step.pause
  return duration === undefined ? 'Pause' : `Wait ${duration}${/\d$/.test(String(duration)) ? 's' : ''}`
}

function measureTraffic({ spec, status }: Rollout, whole: number): { percent: number; routed: boolean } | undefined {
  const { replicas = 0, updatedReplicas = 0, canary } = status ?? {}
  if (!spec?.strategy?.canary) return undefined
  const routed = Boolean(spec.strategy.canary.trafficRouting)
  const share = routed ? (canary?.weights?.canary?.weight ?? NaN) / whole : updatedReplicas / replicas
  return Number.isFinite(share) ? { percent: Math.round(100 * share), routed } : undefined
}

function viewCanary(facts: Facts, primary: KubeObject): RolloutView['canary'] {
  const name = canaryName(primary)
  if (!name) return undefined
  const canary = ifReadable(facts.get(CANARY, primary.metadata.namespace ?? '', name))
  const message = canary ? findCondition(canary, 'Promoted')?.message : 'It cannot be read.'
  return { name, phase: canary?.status?.phase, weight: canary?.status?.canaryWeight ?? 0, message }
}

export function rolloutView(facts: Facts, target: Target): RolloutView {
  const { root } = readApp(facts, target)
  const rollout = asRollout(root)
  if (!rollout) return { canary: viewCanary(facts, root) }
  const { phase, message, currentStepIndex = 0, abort: aborted = false } = rollout.status ?? {}
  const releasing = isReleasing(rollout)
  const whole = rollout.spec?.strategy?.canary?.trafficRouting?.maxTrafficWeight ?? 100
  const at = releasing && !aborted ? currentStepIndex : -1
  return {
    rollout: {
      strategy: rollout.spec?.strategy?.blueGreen ? 'Blue-green' : 'Canary',
      phase,
      failure: phase === 'Degraded' ? message : undefined,
      releasing,
      aborted,
      steps: listSteps(rollout).map((step, index) => ({
        label: labelStep(step, whole),
        state: index < at ? 'done' : index === at ? 'current' : 'ahead',
      })),
      traffic: releasing ? measureTraffic(rollout, whole) : undefined,
      updated: rollout.status?.updatedReplicas ?? 0,
      pods: rollout.status?.replicas ?? 0,
      promote: planControl(facts, () => promote.plan({ type: 'promote', target }, facts)),
      promoteFully: planControl(facts, () => promote.plan({ type: 'promote', target, full: true }, facts)),
      abort: planControl(facts, () => abort.plan({ type: 'abort', target }, facts)),
    },
  }
}
