import { CONTROLLER, effectiveMetrics, effectiveRules } from '@/lib/core/features/autoscaling/defaults'
import type { Spec } from '@/lib/core/features/autoscaling/spec'
import type { Sized } from '@/lib/core/features/usage/measured'
import { peak, quantile } from '@/lib/core/features/usage/usage'
import { HEADROOM, isSpec, type Policy, type Recording, replay, type Tally, type Work } from './replay'
import { sharesLoad, type Situation } from './situation'
import { type History, podCores, podCost, podsAllowed, sizeCpu } from './sizes'

export interface Candidate {
  policy: Policy
  containers: Sized[]
}

export interface Replayed extends Candidate {
  earlier: Tally
  later: Tally
}

export const CHOICES = ['lean', 'balanced', 'safe'] as const

const TARGETS = [40, 50, 60, 70, 80, 90]
const DOWN_WINDOWS = [300, 900]
/** The share of the time that each choice may be overloaded, however bad today is. */
const TOLERATED = [0.02, 0.002, 0]
/** The search replays a sync a step; so many of its best are replayed again at the controller's own pace. */
const FINALISTS = 6

export function fewestPods(policy: Policy): number {
  return isSpec(policy) ? (policy.minReplicas ?? 1) : typeof policy === 'number' ? policy : quantile(policy, 0)
}

/** Two pods for an app that has two, and what its disruption budgets need; never more than it has today. */
export function availabilityFloor({ budgetFloor, unread }: Situation, current: Policy): number {
  const now = Math.max(fewestPods(current), 1)
  return unread.includes('the disruption budgets') ? now : Math.min(now, Math.max(2, budgetFloor))
}

function withDownWindow({ behavior }: Partial<Spec>, stabilizationWindowSeconds: number): Spec['behavior'] {
  return effectiveRules({ behavior }, 'scaleDown').stabilizationWindowSeconds === stabilizationWindowSeconds
    ? behavior
    : { ...behavior, scaleDown: { ...behavior?.scaleDown, stabilizationWindowSeconds } }
}

function listSpecs(situation: Situation, current: Spec | number, containers: Sized[], most: number): Spec[] {
  const { fixed = {} } = situation.autoscaler?.keeper ?? {}
  const now: Partial<Spec> = isSpec(current) ? current : {}
  const cores = podCores(containers)
  if (cores === Infinity) return []
  const floor = availabilityFloor(situation, current)
  const ceiling = now.maxReplicas ?? fewestPods(current)
  const needed = Math.ceil((most * HEADROOM[2]) / cores)
  // Smaller pods must not mean more of them than the team has allowed.
  if (cores < podCores(situation.measured.containers) && needed > ceiling) return []
  const maxReplicas = Math.min(Math.max(ceiling, needed), podsAllowed(situation, containers))
  const shares = [0.25, 0.5, 0.75, ...HEADROOM].map((share) => Math.ceil((most * share) / cores))
  const minimums = [...new Set([floor, fewestPods(current), ...shares])].filter(
    (count) => count >= floor && count <= maxReplicas,
  )
  const metrics: Spec['metrics'][] = fixed.metrics
    ? [now.metrics]
    : TARGETS.map((averageUtilization) => [
        { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization } } },
      ])
  const windows = fixed.behavior ? [] : DOWN_WINDOWS.map((seconds) => withDownWindow(now, seconds))
  const behaviors = [...new Set([now.behavior, ...windows])]
  return minimums.flatMap((minReplicas) =>
    metrics.flatMap((one) => behaviors.map((behavior) => ({ minReplicas, maxReplicas, metrics: one, behavior }))),
  )
}

/** `sized` has the advised memory. Today's policy comes first, so that it wins a tie. */
export function listCandidates(
  situation: Situation,
  history: History,
  { load, split }: Recording,
  current: Policy,
  sized: Sized[],
): Candidate[] {
  if (Array.isArray(current)) return [{ policy: current, containers: sized }]
  const { autoscaler } = situation
  const earlier = load.slice(0, split)
  const most = peak(earlier)
  const [floor, ceiling] = [availabilityFloor(situation, current), isSpec(current) ? current.maxReplicas : current]
  const mayScale = sharesLoad(situation) && autoscaler && !autoscaler.edit.off
  const perPod = earlier.map(
    (cores, index) => cores && cores / ((sharesLoad(situation) && history.pods[index]) || ceiling),
  )
  // Nothing shows that a pod can use more than it has been given, or been seen to use.
  const largest = Math.max(peak(perPod) * HEADROOM[2], podCores(sized) === Infinity ? 0 : podCores(sized))
  const totals = [
    (most * HEADROOM[2]) / ceiling,
    (most * HEADROOM[1]) / ceiling,
    ...(mayScale ? [(most * HEADROOM[2]) / floor, (most * HEADROOM[2]) / Math.sqrt(floor * ceiling)] : []),
  ].map((cores) => Math.min(cores, largest))
  const cpu = Object.fromEntries(Object.entries(history.cpu).map(([name, values]) => [name, values.slice(0, split)]))
  return sizeCpu(situation, sized, cpu, totals).flatMap((containers) => {
    const allowed = podsAllowed(situation, containers)
    const fits = allowed >= Math.min(ceiling, podsAllowed(situation, situation.measured.containers))
    const keepsCeiling = podCores(containers) >= podCores(sized) || podCores(containers) * ceiling >= most * HEADROOM[1]
    const kept = fits && (keepsCeiling || podCores(sized) === Infinity) ? [current] : []
    const policies = [...kept, ...(mayScale ? listSpecs(situation, current, containers, most) : [])]
    return policies.map((policy) => ({ policy, containers }))
  })
}

export function* replayWhole(candidate: Candidate, recording: Recording): Work<Replayed> {
  const { policy, containers } = candidate
  const [earlier, later] = yield* replay(policy, podCores(containers), recording, CONTROLLER.syncSeconds)
  return { policy, containers, earlier, later }
}

/** Among equals, the lower target leaves more room. */
function targetOf({ policy }: Candidate): number {
  const metric = isSpec(policy) ? effectiveMetrics(policy)[0] : undefined
  return (metric?.type === 'Resource' && metric.resource?.target.averageUtilization) || 0
}

/** For each of `CHOICES`, the cheapest candidate that the earlier part overloads no longer than it does `current`. */
export function* search(
  candidates: Candidate[],
  current: Replayed,
  recording: Recording,
): Work<(Replayed | undefined)[]> {
  const { step, split } = recording
  function* estimate(candidate: Candidate): Work<Candidate & Tally & { cost: number }> {
    const [tally] = yield* replay(candidate.policy, podCores(candidate.containers), recording, step, split)
    return { ...candidate, ...tally, cost: tally.replicaHours * podCost(candidate.containers) }
  }
  const today = yield* estimate(current)
  const estimates = []
  for (const candidate of candidates) estimates.push(yield* estimate(candidate))
  const usable = estimates.filter(({ overloaded }) => overloaded[0] <= today.overloaded[0])
  const replayed = new Map<Candidate, Replayed>()
  const chosen: (Replayed | undefined)[] = []
  for (const level of CHOICES.keys()) {
    const allowed = Math.min(today.overloaded[0], TOLERATED[level]! * split * step)
    const excess = ({ overloaded }: Tally): number => Math.max(0, overloaded[level]! - allowed)
    const ranked = usable.toSorted(
      (a, b) =>
        excess(a) - excess(b) ||
        a.cost - b.cost ||
        Number(b.policy === current.policy) - Number(a.policy === current.policy) ||
        targetOf(a) - targetOf(b),
    )
    chosen[level] = undefined
    for (const finalist of [
      ...ranked.slice(0, FINALISTS),
      ...ranked.filter(({ policy }) => policy === current.policy),
    ]) {
      const exact = replayed.get(finalist) ?? (yield* replayWhole(finalist, recording))
      replayed.set(finalist, exact)
      if (exact.earlier.overloaded[0] > current.earlier.overloaded[0]) continue
      chosen[level] = exact
      break
    }
  }
  return chosen
}
