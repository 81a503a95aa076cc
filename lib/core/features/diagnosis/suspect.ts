import type { Change } from '@/lib/core/model/change'
import { parseTime } from '@/lib/core/model/duration'
import type { KubeObject } from '@/lib/core/model/objects'
import { valueAt } from '@/lib/core/model/pointer'
import { hasWritten } from '@/lib/core/model/progress'
import type { Finding } from './finding'

/** Time for an operator's run, an image pull and a few failed starts. */
export const JUST_BEFORE_MS = 10 * 60_000
/** The cluster's times are cut to whole seconds. */
const ROUNDING_MS = 1000

type Past = Pick<Change, 'id' | 'createdAt' | 'steps' | 'state' | 'intent'>

/** Who last wrote a workload's pod template, by the API server's own record, unless Trimtab did or nobody has. */
export function findOutsideRevision({ metadata }: KubeObject): Finding['outsideRevision'] {
  const isOurs = (by: string): number => Number(by === 'trimtab')
  const [last] = (metadata.managedFields ?? [])
    .filter(({ fieldsV1 }) => valueAt(fieldsV1, '/f:spec/f:template'))
    .map(({ manager = 'another tool', time }) => ({ by: manager, at: parseTime(time) ?? 0 }))
    .sort((a, b) => b.at - a.at || isOurs(b.by) - isOurs(a.by))
  return last && !isOurs(last.by) && last.at > (parseTime(metadata.creationTimestamp) ?? 0) ? last : undefined
}

/** The last change before some trouble began, if it was just before, still stands, and no newer revision followed. */
export function changeJustBefore<C extends Past>(
  changes: C[],
  since: number | undefined,
  revisedAt = 0,
): C | undefined {
  if (since === undefined) return undefined
  const written = changes.filter(hasWritten)
  const [last] = written
    .filter(({ createdAt }) => Date.parse(createdAt) < since + ROUNDING_MS)
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt))
  if (!last || since - Date.parse(last.createdAt) > JUST_BEFORE_MS) return undefined
  if (Date.parse(last.createdAt) < revisedAt + ROUNDING_MS) return undefined
  return last.state === 'reverted' || written.some(({ intent }) => intent.change === last.id) ? undefined : last
}

/** For a change that is known to have come before the trouble. */
export function isJustBefore(at: string, since: number | undefined): boolean {
  return since !== undefined && since - Date.parse(at) < JUST_BEFORE_MS
}
