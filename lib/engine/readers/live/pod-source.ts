import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { Caller } from '@/lib/engine/caller'
import type { Scope } from './scope'
import type { WatchListener } from './shared-watch'
import { Source } from './source'

const LOOK_MS = 1000

/** Pods whose health follows the clock too: one that never becomes ready turns failing with no word from the cluster. */
export class PodSource {
  readonly source: Source<PodRow>
  private readonly starting = new Set<PodRow>()
  private readonly overdue = new WeakMap<PodRow, PodRow>()
  private readonly ticker = setInterval(() => this.look(), LOOK_MS).unref()

  constructor(
    watcher: Caller,
    scope: Scope,
    private readonly listener: WatchListener<PodRow>,
  ) {
    this.source = new Source<PodRow>(watcher, scope, {
      row: (before, after) => {
        if (before && before !== after) this.starting.delete(before)
        listener.row(before && (this.overdue.get(before) ?? before), after && this.judge(after))
      },
      status: () => listener.status(),
    })
  }

  rows(wanted: (row: PodRow) => boolean = () => true): PodRow[] {
    return this.source.rows((row) => wanted(this.judge(row))).map((row) => this.judge(row))
  }

  close(): void {
    clearInterval(this.ticker)
    this.source.close()
  }

  /** A row that has been given out as starting changes only in `look`, which tells the listener. */
  private judge(row: PodRow): PodRow {
    const dueAt = row.trouble?.dueAt
    if (!dueAt || this.starting.has(row)) return row
    if (!this.overdue.has(row)) {
      if (dueAt > Date.now()) this.starting.add(row)
      else this.overdue.set(row, { ...row, health: 'failing' })
    }
    return this.overdue.get(row) ?? row
  }

  private look(): void {
    for (const row of this.starting) {
      if (row.trouble!.dueAt! > Date.now()) continue
      this.starting.delete(row)
      this.listener.row(row, this.judge(row))
    }
  }
}
