import type { Change } from '@/lib/core/model/change'
import { hasWritten } from '@/lib/core/model/progress'

/** Time for an operator's run, an image pull and a few failed starts. */
export const JUST_BEFORE_MS = 10 * 60_000
/** The cluster's times are cut to whole seconds. */
const ROUNDING_MS = 1000

type Past = Pick<Change, 'id' | 'createdAt' | 'steps' | 'state' | 'intent'>

/** The last change before some trouble began, if it was just before and still stands. */
export function changeJustBefore<C extends Past>(changes: C[], since: number | undefined): C | undefined {
  if (since === undefined) return undefined
  const written = changes.filter(hasWritten)
  const [last] = written
    .filter(({ createdAt }) => Date.parse(createdAt) < since + ROUNDING_MS)
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt))
  if (!last || since - Date.parse(last.createdAt) > JUST_BEFORE_MS) return undefined
  return last.state === 'reverted' || written.some(({ intent }) => intent.change === last.id) ? undefined : last
}
