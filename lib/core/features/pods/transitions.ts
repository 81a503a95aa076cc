import { formatAge } from '@/lib/core/model/duration'
import { formatRestarts } from './pod-columns'
import { type PodFilter, podMatcher } from './pod-query'
import type { PodRow } from './pod-row'

/** A line of the watch log. */
export interface Transition {
  id: string
  at: number
  pod: PodRow
  deleted?: boolean
}

export interface Transitions {
  rows: Transition[]
  /** When the watching began. Nothing before it is known. */
  since: number
}

export const LOG_LINES = 200
/** More than are shown, so that a filter finds a past of its own. */
const KEPT = 2000
const MAX_FILTERS = 100

/** Whether `kubectl get pods -w` would print something new. */
function readsDifferently(before: PodRow | undefined, after: PodRow | undefined): boolean {
  if (!before || !after) return true
  return before.status !== after.status || before.ready !== after.ready || before.restarts !== after.restarts
}

interface Filtered {
  matches(row: PodRow): boolean
  /** A pod that has passed the filter is followed to its end, whatever its status becomes. */
  followed: Set<string>
  upTo: number
  value: Transitions
}

/** The server's side of the watch log. Its ids differ from any other's, since a tab may move between replicas. */
export class TransitionHistory {
  private readonly entries: { number: number; line: Transition; rows: PodRow[] }[] = []
  private readonly filters = new Map<string, Filtered>()
  private written = 0
  private published = 0

  constructor(
    private readonly id: string,
    private readonly since: number,
  ) {}

  /** Says whether this makes a line. */
  add(before: PodRow | undefined, after: PodRow | undefined, at: number): boolean {
    if (!readsDifferently(before, after)) return false
    const { labels, trouble, sizes, ...pod } = (after ?? before)!
    const line = { id: `${this.id}-${++this.written}`, at, pod, deleted: after ? undefined : true }
    this.entries.push({ number: this.written, line, rows: [before, after].filter((row) => row !== undefined) })
    if (this.entries.length > 2 * KEPT) this.entries.splice(0, KEPT)
    return true
  }

  /** Lets readers have the lines so far. */
  publish(): void {
    this.published = this.written
  }

  /** The same value for as long as no new line passes the filter. */
  read({ text = '', selector = '' }: PodFilter): Transitions {
    const key = JSON.stringify([text, selector])
    const filter = this.filters.get(key) ?? {
      matches: podMatcher({ text, selector }),
      followed: new Set(),
      upTo: 0,
      value: { rows: [], since: this.since },
    }
    if (!this.filters.has(key) && this.filters.size >= MAX_FILTERS) this.filters.clear()
    this.filters.set(key, filter)
    if (filter.upTo === this.published) return filter.value
    const fresh: Transition[] = []
    for (const { number, line, rows } of this.entries) {
      if (number <= filter.upTo || number > this.published) continue
      if (!filter.followed.has(line.pod.uid) && !rows.some(filter.matches)) continue
      if (line.deleted) filter.followed.delete(line.pod.uid)
      else if (text) filter.followed.add(line.pod.uid)
      fresh.push(line)
    }
    filter.upTo = this.published
    if (fresh.length > 0) filter.value = { rows: [...filter.value.rows, ...fresh].slice(-LOG_LINES), since: this.since }
    return filter.value
  }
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
