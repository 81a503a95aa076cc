import { Controller } from '@/lib/core/features/autoscaling/controller'
import { effectiveMetrics } from '@/lib/core/features/autoscaling/defaults'
import { metricTargetType, metricTargetValue } from '@/lib/core/features/autoscaling/metrics'
import { StartingPods } from '@/lib/core/features/autoscaling/simulate'
import type { Spec } from '@/lib/core/features/autoscaling/spec'
import { HOUR, peak, type Values } from '@/lib/core/features/usage/usage'

/** An autoscaler on CPU, a fixed count, or the count as it was at each step. */
export type Policy = Spec | number | Values

/** Long work that pauses often, so that whoever runs it can serve others meanwhile. */
export type Work<T> = Generator<void, T>

export interface Recording {
  /** Cores, summed over the pods. */
  load: Values
  step: number
  /** The first step of the later part, which is not used to choose. */
  split: number
  startupSeconds: number
}

/** How much more load the lean, balanced and safe choices are sized for. */
export const HEADROOM = [1, 1.1, 1.3] as const

export interface Tally {
  replicaHours: number
  /** The seconds of overload, had the load been higher by each `HEADROOM`. */
  overloaded: [number, number, number]
}

const STEPS_AT_ONCE = 2000
const FIRST_STEPS = 10

export function isSpec(policy: Policy): policy is Spec {
  return typeof policy === 'object' && !Array.isArray(policy)
}

/**
 * What the preview works out, without keeping its moments: pods are overloaded while the load is above the requests of
 * those that are ready. Time without a reading counts for nothing.
 */
export function* replay(
  policy: Policy,
  podCores: number,
  { load, step, split, startupSeconds }: Recording,
  syncSeconds: number,
  end = load.length,
): Work<[earlier: Tally, later: Tally]> {
  let total: number | null = null
  let replicas = typeof policy === 'number' ? policy : 0
  let controller: Controller | undefined
  let scale = 1
  if (isSpec(policy)) {
    const metric = effectiveMetrics(policy)[0]!
    if (metricTargetType(metric) === 'Utilization') scale = 100 / podCores
    // A history's first rates are missing or low. Starting from those would count an overload that never was.
    const settled = Math.ceil((peak(load.slice(0, FIRST_STEPS)) * scale) / metricTargetValue(metric))
    replicas = Math.min(Math.max(settled, policy.minReplicas || 1), policy.maxReplicas)
    controller = new Controller({ ...policy, minReplicas: policy.minReplicas || 1 }, () => total)
  }
  const sync = controller ? syncSeconds : step
  const counts = Array.isArray(policy) ? policy : undefined
  const starting = new StartingPods()
  const blank = (): Tally => ({ replicaHours: 0, overloaded: [0, 0, 0] })
  const parts: [Tally, Tally] = [blank(), blank()]

  function run(from: number, to: number): void {
    for (let index = from; index < to; index++) {
      const cores = load[index] ?? null
      const tally = parts[index < split ? 0 : 1]
      total = cores === null ? null : cores * scale
      replicas = counts?.[index] ?? replicas
      for (let now = index * step; now < (index + 1) * step; now += sync) {
        if (controller && now > 0) {
          const next = controller.sync(now, replicas, replicas - starting.at(now)).replicas
          if (next > replicas) starting.add(next - replicas, now + startupSeconds)
          else if (next < replicas) starting.remove(replicas - next)
          replicas = next
        }
        if (cores === null) continue
        const capacity = (replicas - starting.at(now)) * podCores
        tally.replicaHours += (replicas * sync) / HOUR
        for (let level = 0; level < HEADROOM.length; level++) {
          if (cores * HEADROOM[level]! > capacity + 1e-9) tally.overloaded[level]! += sync
        }
      }
    }
  }
  for (let from = 0; from < end; from += STEPS_AT_ONCE) {
    run(from, Math.min(from + STEPS_AT_ONCE, end))
    yield
  }
  return parts
}
