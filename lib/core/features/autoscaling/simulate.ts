import { Problem } from '@/lib/core/model/problem'
import { Controller, type Decision, type ReadMetric } from './controller'
import type { CpuRequests } from './proposal'
import type { Spec } from './spec'

export const MAX_SYNCS = 100_000

export interface Simulation {
  spec: Spec
  initialReplicas: number
  syncPeriodSeconds: number
  durationSeconds: number
  /** How long a new pod takes to become ready. */
  startupSeconds?: number
  read: ReadMetric
  cpuRequests?: CpuRequests
}

/** The state just after one sync. */
export interface Moment extends Decision {
  seconds: number
  ready: number
}

/** Second 0, when the HPA is made, and then every sync. */
export function simulate(simulation: Simulation): Moment[] {
  const { spec, initialReplicas, syncPeriodSeconds, durationSeconds, startupSeconds = 0, read } = simulation
  const syncs = Math.floor(durationSeconds / syncPeriodSeconds)
  if (syncs > MAX_SYNCS) {
    const message = `That is ${syncs} syncs, and the limit is ${MAX_SYNCS}. Shorten the load or lengthen the sync period.`
    throw new Problem(400, 'too-many-steps', message, { field: 'durationSeconds' })
  }
  const controller = new Controller(spec, read, simulation.cpuRequests)
  const starting = new StartingPods()
  let replicas = initialReplicas
  const moments: Moment[] = [{ seconds: 0, replicas, ready: replicas, reason: 'Initial', wanted: undefined }]
  for (let sync = 1; sync <= syncs; sync++) {
    const seconds = sync * syncPeriodSeconds
    const { replicas: next, reason, wanted } = controller.sync(seconds, replicas, replicas - starting.at(seconds))
    if (next > replicas) starting.add(next - replicas, seconds + startupSeconds)
    else starting.remove(replicas - next)
    replicas = next
    moments.push({ seconds, replicas, ready: replicas - starting.at(seconds), reason, wanted })
  }
  return moments
}

export class StartingPods {
  private readonly batches: { count: number; readyAt: number }[] = []
  private count = 0

  at(seconds: number): number {
    while (this.batches[0] && this.batches[0].readyAt <= seconds) this.count -= this.batches.shift()!.count
    return this.count
  }

  add(count: number, readyAt: number): void {
    this.batches.push({ count, readyAt })
    this.count += count
  }

  /** A ReplicaSet deletes its newest unready pods first. */
  remove(count: number): void {
    for (let left = Math.min(count, this.count); left > 0;) {
      const batch = this.batches.at(-1)!
      const taken = Math.min(left, batch.count)
      batch.count -= taken
      this.count -= taken
      left -= taken
      if (batch.count === 0) this.batches.pop()
    }
  }
}
