import type { ProblemData } from '@/lib/core/model/problem'
import type { Connection } from './kube/api'
import type { Pace } from './world'

/** What `startSandbox` tells the supervisor. */
export interface Settings {
  dir: string
  version: string
  seed: boolean
  pace: Pace
  crds: string[]
  standIns: boolean
  controllers: boolean
  prometheusPort?: number
}

/** What the supervisor tells `startSandbox`. */
export type Report = { progress: string } | { ready: Connection } | { failed: ProblemData }
