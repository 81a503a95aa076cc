import { dequal } from 'dequal'
import type { ChangeRecord, RecordStep } from '@/lib/core/model/change'
import { parseDuration } from '@/lib/core/model/duration'
import type { Facts } from '@/lib/core/model/facts'
import { isBookkeeping } from '@/lib/core/model/fields'
import { LONGEST_WAIT_MS } from '@/lib/core/model/intent'
import { nameOf } from '@/lib/core/model/objects'
import { notice, type Plan, type Redirect } from '@/lib/core/model/plan'
import { dotted, valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { redact } from '@/lib/core/model/redact'
import { liveObject } from './undo'

interface Timed {
  type: string
  at?: string
  for?: string
}

export interface Timing {
  /** Absent for now. */
  at?: number
  revertAt?: number
}

/** A restart's `at` also names it, so a client's own idea of now must not hold it up. */
const SKEW_MS = 60_000

export function readTiming(intent: Timed, now: number): Timing {
  const asked = intent.at ? Date.parse(intent.at) : now
  const tooFar = asked - now > LONGEST_WAIT_MS
  const isName = intent.type === 'restart' && (tooFar || asked - now < SKEW_MS)
  if (tooFar && !isName)
    throw new Problem(400, 'bad-input', 'at: A change can wait for at most 366 days.', { field: 'at' })
  const at = asked > now && !isName ? asked : undefined
  return { at, revertAt: intent.for ? (at ?? now) + parseDuration(intent.for)! : undefined }
}

/** Taking a change back costs these by its nature, so asking for the revert is consent to them. */
const COSTS_OF_RETURNING = [
  'address-released',
  'node-ports-released',
  'entry-point-removed',
  'app-removed',
  'wider-exposure',
]

export function revertConsent(
  { undo, parts = [] }: Pick<ChangeRecord, 'undo' | 'parts'>,
  accepted: string[],
): string[] {
  const foreseen = [undo, ...parts.map((part) => part.undo)].flatMap(
    (one) => (one.by === 'inverse' && one.warnings) || [],
  )
  const codes = [...COSTS_OF_RETURNING, ...accepted, ...foreseen.map(({ code }) => code)]
  return codes.filter((code) => code !== 'changed-since' && code !== 'data-loss')
}

/** What a review says of a change that waits or is taken back. */
export function describeTiming(
  intent: Timed,
  { at }: Timing,
  { undo, warnings }: Pick<Plan, 'undo' | 'warnings'>,
  isLocal: boolean,
): Partial<Redirect> {
  const partly = warnings.find(({ code }) => code === 'partly-undoable')
  if (intent.for && (undo.by === 'nothing' || partly)) {
    const why = undo.by === 'nothing' ? undo.why : partly?.message
    throw new Problem(409, 'not-undoable', `This cannot be made for a while, since it cannot be undone. ${why}`, {
      field: 'for',
    })
  }
  const later = 'It is planned again when it is due, and stops if a field has been changed or a new consent is needed.'
  const back = `It is undone after ${intent.for}, unless a field has been changed by then. Any address or port that it gained goes too.`
  const foreseen = (intent.for && undo.by === 'inverse' && undo.warnings) || []
  const asleep = 'Trimtab acts only while it runs. If it is not running then, this happens when it next starts.'
  return {
    effects: [...(at ? [later] : []), ...(intent.for ? [back] : [])],
    warnings: [
      ...foreseen.map((warning) => ({ ...warning, message: `When it is undone: ${warning.message}` })),
      ...(isLocal && (at || intent.for) ? [notice('needs-trimtab-running', asleep)] : []),
    ],
  }
}

/** What someone has done to a waiting change's objects since it was reviewed, if anything. */
export function findChangeSince(facts: Facts, steps: RecordStep[]): string | undefined {
  for (const { verb, object, uid, fields, transient } of steps) {
    if (verb !== 'patch' && verb !== 'delete') continue
    const live = liveObject(facts, object)
    if (live ? live.metadata.uid !== uid : verb === 'patch')
      return `${nameOf(object)} has been deleted since this was reviewed.`
    const moved = fields.find((field) => {
      const now = redact(object.kind, valueAt(live, field.path), field.path)
      return !isBookkeeping(field) && !dequal(now, field.before) && !dequal(now, field.after)
    })
    if (moved && verb === 'patch' && !transient)
      return `${dotted(moved.path)} of ${nameOf(object)} has been changed since this was reviewed.`
  }
  return undefined
}
