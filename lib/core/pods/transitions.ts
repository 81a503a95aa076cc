import type { PodRow } from './pod-row'

/** A line of the watch log. */
export interface Transition {
  id: string
  at: number
  pod: PodRow
  deleted?: boolean
}

/** Whether `kubectl get pods -w` would print something new. */
export function readsDifferently(before: PodRow | undefined, after: PodRow | undefined): boolean {
  if (!before || !after) return true
  return before.status !== after.status || before.ready !== after.ready || before.restarts !== after.restarts
}
