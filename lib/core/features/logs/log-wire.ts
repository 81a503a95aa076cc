import type { ProblemData } from '@/lib/core/model/problem'

export const LOG_LIMITS = {
  /** Followed at once, by one viewer. */
  containers: 30,
  /** Open at once, by one caller. */
  viewers: 12,
  /** The past lines that each container starts with. */
  tail: 300,
  lineLength: 4000,
  /** For each container. A line counts once for every `lineUnit` characters. */
  linesPerSecond: 200,
  burst: 1000,
  lineUnit: 500,
  /** Kept by the tab. */
  kept: 10_000,
}

export interface WireLine {
  /** Milliseconds, with a fraction. */
  at: number
  text: string
  /** Characters cut from its end. */
  cut?: number
  /** In place of a line: how many were dropped here. */
  dropped?: number
  /** In place of a line: a new run of the container begins here. */
  restarted?: boolean
}

export interface Batch {
  pod: string
  container: string
  /** Of a previous run: which. Its lines take the place of any earlier run's. */
  previousRun?: string
  lines: WireLine[]
}

export interface LogStatus {
  /** Every container's name, to choose from. */
  containers: string[]
  following: { pod: string; container: string; problem?: string }[]
  /** Containers past the limit. */
  omitted: number
  /** Containers that have no such run to read. */
  waiting: number
}

export interface LogMessage {
  status?: LogStatus
  batches: Batch[]
  /** The stream ends after this. */
  error?: ProblemData
}
