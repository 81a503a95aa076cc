import { LONE_APP_KINDS, readApp } from '@/lib/core/features/apps/app'
import { podCounts } from '@/lib/core/features/apps/workload-row'
import { explainDenial } from '@/lib/core/features/changes/control'
import { planUndo } from '@/lib/core/features/changes/undo'
import { expectedCountChanges } from '@/lib/core/features/scaling/forecast'
import { planScaling, type Scaling } from '@/lib/core/features/scaling/plan-scaling'
import { podUsage } from '@/lib/core/features/scaling/quota'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable, required } from '@/lib/core/model/facts'
import { changedFields, isBookkeeping, withoutIdleSteps } from '@/lib/core/model/fields'
import { DAEMON_SET, DEPLOYMENT, isKind } from '@/lib/core/model/kinds'
import { type KubeObject, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { appKinds, ask } from '@/lib/core/model/owner'
import type { Plan } from '@/lib/core/model/plan'
import { isProblem } from '@/lib/core/model/problem'
import { JOB } from '@/lib/core/model/workload-kinds'
import type { Definition, Layer, Saving } from './schedule'

// What sleeping and waking amount to for one app, through whichever owners it has.

/** A Job would lose its work, and Trimtab could not wake itself. */
function canSleep(app: KubeObject): boolean {
  return !isKind(app, DAEMON_SET, JOB) && app.metadata.labels?.['app.kubernetes.io/name'] !== 'trimtab'
}

function orIfGone<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (isProblem(error) && error.status === 404) return undefined
    throw error
  }
}

/** The apps that a schedule covers today. */
export function listCovered(facts: Facts, { namespace, targets }: Definition): KubeObject[] {
  const kinds = [...LONE_APP_KINDS, ...appKinds(facts).map(({ kind }) => kind)]
  const named = targets ?? kinds.flatMap((kind) => ifReadable(facts.list(kind, namespace)) ?? []).map(refOf)
  if (!targets) required(facts.list(DEPLOYMENT, namespace), `the Deployments of ${namespace}`)
  // All are tried before any failure is thrown, so that their reads go out together.
  const outcomes = named.map((target) => {
    try {
      return orIfGone(() => readApp(facts, target).root)
    } catch (error) {
      return error as Error
    }
  })
  const roots = outcomes.flatMap((outcome) => {
    if (outcome instanceof Error) throw outcome
    return outcome && !outcome.metadata.deletionTimestamp && (targets || canSleep(outcome)) ? outcome : []
  })
  return [...new Map(roots.map((root) => [root.metadata.uid, root])).values()]
}

function writes({ steps }: Plan): boolean {
  return withoutIdleSteps(steps).some((step) => step.verb !== 'patch' || !changedFields(step).every(isBookkeeping))
}

/** The plans that would bring an app down to a count, a component each. No count is ever raised. */
export function planLowering(facts: Facts, target: ObjectRef, level: number): Plan[] {
  if (level === 0) return [planScaling(facts, { target, wish: 'stop' })].filter(writes)
  const { root, components } = readApp(facts, target)
  return components.flatMap(({ name, workload }) => {
    const component = workload === root ? undefined : name
    const question = { facts, chain: readOwnerChain(facts, workload), component: component ?? 'all' }
    const count = ask(facts, (owner) => owner.count?.(question))?.count ?? podCounts(workload).desired
    const band = ask(facts, (owner) => owner.band?.(facts, workload))
    if (count === 0 || Math.max(count, band?.max ?? 0) <= level) return []
    // An autoscaler that is on its way down must not be pinned below what it is pinned to already.
    const wish = Math.min(level, Math.max(count, band?.min ?? 0))
    return [planScaling(facts, { target, component, wish, autoscaler: 'pin' })].filter(writes)
  })
}

export function addSavings(savings: Saving[]): Saving {
  const sum = (key: keyof Saving): number => savings.reduce((total, saving) => total + saving[key], 0)
  return { pods: sum('pods'), cpu: sum('cpu'), memory: sum('memory') }
}

export function estimateSaving(facts: Facts, { expect }: Plan): Saving {
  return addSavings(
    expectedCountChanges(facts, expect).map(({ workload, from, to }) => {
      const each = podUsage(facts, workload.metadata.namespace ?? '', workload.spec?.template ?? {})
      const pods = Math.max(0, from - to)
      return { pods, cpu: pods * (each['requests.cpu'] ?? 0), memory: pods * (each['requests.memory'] ?? 0) }
    }),
  )
}

/** Whatever has become of the app since, it is no longer as the layer left it. */
const OVERTAKEN = ['object-replaced', 'under-autoscaler', 'not-found', 'not-served']

/**
 * Puts back what a layer found. If someone has changed that since, theirs stands, but whatever the stop still holds
 * at 0 is started. Undefined if there is nothing to write.
 */
export function planRaising(facts: Facts, target: ObjectRef, layer: Layer): Plan | undefined {
  const steps = layer.steps.map((step) => ({ ...step, state: 'started' as const }))
  const change = { ...layer, steps, state: 'done' as const, warnings: [], intent: { type: 'scale' } }
  try {
    const undo = planUndo(change, facts, () => planScaling(facts, { target, wish: 'start' }))
    const isOvertaken = undo.warnings.some(({ code }) => code === 'changed-since')
    const plan = !isOvertaken ? undo : layer.level === 0 && planScaling(facts, { target, wish: 'start' })
    return plan && withoutIdleSteps(plan.steps).length > 0 ? plan : undefined
  } catch (error) {
    if (isProblem(error) && OVERTAKEN.includes(error.code)) return undefined
    throw error
  }
}

/** Why the caller may not stop and start a schedule's apps, if so. */
export function explainNoRight(facts: Facts, { namespace, targets }: Definition): string | undefined {
  if (!targets) {
    const may = facts.can({ verb: 'patch', kind: DEPLOYMENT, namespace })
    return may ? undefined : `That needs "patch" on deployments in ${namespace}.`
  }
  const stepsFor = (scaling: Scaling): Plan['steps'] => {
    try {
      return planScaling(facts, scaling).steps
    } catch (error) {
      if (isProblem(error) && (error.status === 404 || error.status === 409)) return []
      throw error
    }
  }
  // Of the two, one has steps whether the app runs or not.
  const steps = targets.flatMap((target) => [
    ...stepsFor({ target, wish: 'stop' }),
    ...stepsFor({ target, wish: 'start' }),
  ])
  return explainDenial(facts, steps)
}
