import { formatAge } from '@/lib/core/model/duration'
import { formatRestarts } from './pod-columns'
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

/** The log as text, in kubectl's columns, with ages as they were at each line. */
export function watchLines(lines: Transition[], clock: (at: number) => string, withNamespace: boolean): string {
  const table = [
    ['TIME', 'NAMESPACE', 'NAME', 'READY', 'STATUS', 'RESTARTS', 'AGE'],
    ...lines.map(({ at, pod }) => [
      clock(at),
      pod.namespace,
      pod.name,
      `${pod.ready}/${pod.total}`,
      pod.status,
      formatRestarts(pod, at),
      formatAge(pod.createdAt, at),
    ]),
  ].map((cells) => (withNamespace ? cells : cells.toSpliced(1, 1)))
  const widths = table[0]!.map((_, column) => Math.max(...table.map((cells) => cells[column]!.length)) + 3)
  return table
    .map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('')
        .trimEnd(),
    )
    .join('\n')
}
