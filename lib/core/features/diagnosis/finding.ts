import { parseTime } from '@/lib/core/model/duration'
import type { KubeObject } from '@/lib/core/model/objects'

export type Cause =
  | 'out-of-memory'
  | 'crash-loop'
  | 'image-pull'
  | 'unschedulable'
  | 'failing-probe'
  | 'missing-secret'
  | 'missing-config-map'
  | 'quota'
  | 'pod-security'
  | 'unbound-volume'
  | 'eviction'
  | 'stuck-rollout'
  | 'operator-failure'
  | 'node-lost'
  | 'node-pressure'
  | 'empty-service'
  | 'other'

export interface RunRef {
  pod: string
  container: string
  previous: boolean
}

/** What is wrong with one object. */
export interface Symptom {
  cause: Cause
  headline: string
  /** The cluster's own words. */
  evidence: (string | undefined)[]
  next: string
  /** When it began, as nearly as the cluster tells. */
  since?: number
  /** Until then it counts as starting, unless an event says otherwise. */
  dueAt?: number
  /** When it last happened, if the app has recovered. */
  endedAt?: number
  /** The run whose log explains it. */
  run?: RunRef
  /** What tells two such runs' causes apart: the exit code, or the limit. */
  variant?: string | number
}

export interface Finding extends Omit<Symptom, 'evidence'> {
  key: string
  evidence: string[]
  /** Of an app that has several. */
  components: string[]
  /** The first few of `podCount`. */
  pods: string[]
  podCount: number
  /** The app's present revision, if Trimtab did not make it. */
  outsideRevision?: { by: string; at: number }
  /** The last lines of `run`, or why there are none. */
  log?: { lines: string[]; note?: string }
}

/** How long trouble that has passed stays on show. */
export const RECENT_MS = 15 * 60_000

export function createdAt({ metadata }: KubeObject): number | undefined {
  return parseTime(metadata.creationTimestamp)
}
