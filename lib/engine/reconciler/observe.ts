import { type Next, next } from '@/lib/core/features/changes/next'
import type { Errand } from '@/lib/core/features/changes/next-delivery'
import type { ChangeRecord } from '@/lib/core/model/change'
import type { Facts, Read } from '@/lib/core/model/facts'
import { isProblem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { withSourceAccess } from '@/lib/engine/readers/kube/read-sources'
import type { ReconcilerParts, Task } from './task'

// How the reconciler looks at the cluster for a change, and learns when to look again.

export const LONGEST_PAUSE_MS = 60_000

/** Asks `next`, with the cluster as `actor` sees it. */
export async function decide(parts: ReconcilerParts, task: Task, actor: Caller, runnerGone: boolean): Promise<Next> {
  const { changes, clock, known } = parts
  const { journal, reads } = task
  const { record } = journal
  const others = (): ChangeRecord[] => {
    const found: ChangeRecord[] = []
    for (const { value } of changes.known.values()) {
      if (value && Math.max(value.plannedAt, value.appliedAt ?? 0) >= record.plannedAt) found.push(value)
    }
    return found
  }
  const triedAt = (type: Errand['type']): number | undefined => task.tried.get(type)
  const own = { canWrite: Boolean(task.writing), runnerGone, others, triedAt }
  const onFailure = (error: unknown): void => {
    // A token may expire long before its change ends.
    if (isProblem(error) && error.status === 401 && !task.writing) task.maker = undefined
  }
  const ask = (facts: Facts): Next => next(record, { ...facts, ...own }, facts.now)
  return reads.during(() =>
    readFacts(known(), actor, ask, { cache: reads.cache, now: clock.now(), onFailure, ...withSourceAccess(actor) }),
  )
}

/** Only what no watch covers is polled, less often as the change ages. */
export function watch({ reads, journal }: Task, until: number, now: number): number {
  reads.follow()
  const covered = [...reads.cache.values()].every(
    ({ request, answer }) => reads.covers(request) && (answer as Read<unknown>).gap !== 'unavailable',
  )
  return covered
    ? until
    : Math.min(until, now + Math.min(200 + (now - journal.record.plannedAt) / 30, LONGEST_PAUSE_MS))
}
