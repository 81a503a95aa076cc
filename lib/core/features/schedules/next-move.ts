import type { ChangeRecord } from '@/lib/core/model/change'
import { parseTime } from '@/lib/core/model/duration'
import type { ObjectRef } from '@/lib/core/model/objects'
import { hasWritten } from '@/lib/core/model/progress'
import { compareText } from '@/lib/core/model/words'
import type { ScheduleRecord, Sleeper } from './schedule'
import { nextTransitions, nightAt, type Transition, transitionsAfter } from './timetable'

// Schedules are level-triggered: each rule here compares what should hold now with what is on record.

/** A schedule that is asleep, down to which count, and since when. */
export interface Night {
  schedule: ScheduleRecord
  level: number
  night: number
}

export function nightOf(schedule: ScheduleRecord, now: number): Night | undefined {
  const awakeUntil = parseTime(schedule.awakeUntil) ?? -Infinity
  const began = schedule.deleting || now < awakeUntil ? undefined : nightAt(schedule, now)
  if (began === undefined) return undefined
  const night = Math.max(began, awakeUntil, Date.parse(schedule.createdAt))
  return { schedule, level: schedule.replicas ?? 0, night }
}

/** Its coming transitions, with a wake for a while taken in. */
export function comingTransitions(schedule: ScheduleRecord, now: number, count: number): Transition[] {
  const until = parseTime(schedule.awakeUntil) ?? now
  if (schedule.deleting) return []
  if (until <= now) return nextTransitions(schedule, now, count)
  const back: Transition[] = nightAt(schedule, until) === undefined ? [] : [{ at: until, action: 'sleep' }]
  return [...back, ...nextTransitions(schedule, until, count)].slice(0, count)
}

export function nextChangeOfState(schedule: ScheduleRecord, now: number): number {
  const until = parseTime(schedule.awakeUntil) ?? now
  return until > now ? until : (transitionsAfter(schedule, now).next().value?.at ?? Infinity)
}

export function covers({ targets }: Pick<ScheduleRecord, 'targets'>, { kind, name }: ObjectRef): boolean {
  return targets?.some((target) => target.kind === kind && target.name === name) ?? true
}

/** Where schedules overlap, the lowest count wins; among equals, the night that began last. */
export function rulingNight(nights: Night[], app: ObjectRef): Night | undefined {
  return nights
    .filter(({ schedule }) => covers(schedule, app))
    .sort((a, b) => a.level - b.level || b.night - a.night || compareText(a.schedule.id, b.schedule.id))[0]
}

export type Move =
  /** Find out what became of the pending change. */
  | { do: 'confirm' }
  /** Take back the last layer, and with the only one the holds. */
  | { do: 'raise' }
  | { do: 'lower'; night: Night }
  | { do: 'update'; fields: Partial<Sleeper> }
  | { do: 'rest'; until?: number }

export function nextMove(sleeper: Sleeper, night: Night | undefined, now: number): Move {
  const { layers, holds, settled, pending, note, fault } = sleeper
  if (pending) return { do: 'confirm' }
  const top = layers.at(-1)
  const raises = top ? top.level < (night?.level ?? Infinity) : holds.length > 0
  const lowers = night && (settled?.level !== night.level || settled.night < night.night)
  if (raises || lowers) {
    if (fault && now < fault.retryAt) return { do: 'rest', until: fault.retryAt }
    return raises ? { do: 'raise' } : { do: 'lower', night: night! }
  }
  const stale = night ? fault || sleeper.schedule !== night.schedule.id : fault || settled || note
  if (!stale) return { do: 'rest' }
  const fields = night ? { schedule: night.schedule.id } : { settled: undefined, note: undefined }
  return { do: 'update', fields: { ...fields, fault: undefined } }
}

const FIRST_RETRY_MS = 5000
const LONGEST_RETRY_MS = 15 * 60_000

export function withFault({ fault }: Sleeper, message: string, now: number): Partial<Sleeper> {
  const tries = (fault?.tries ?? 0) + 1
  return { fault: { message, tries, retryAt: now + Math.min(FIRST_RETRY_MS * 3 ** (tries - 1), LONGEST_RETRY_MS) } }
}

export function withoutLastLayer({ layers, holds }: Sleeper): Partial<Sleeper> {
  return { layers: layers.slice(0, -1), holds: layers.length > 1 ? holds : [], settled: undefined }
}

/** What a pending change has made of the record. A layer that may have been written stays, since taking it back is safe. */
export function confirm(sleeper: Sleeper, change: ChangeRecord | undefined, now: number): Partial<Sleeper> {
  const isWhole = change?.steps.every(({ state }) => state === 'done')
  const sleeps = sleeper.pending?.action === 'sleep'
  if (isWhole) return { pending: undefined, fault: undefined, ...(!sleeps && withoutLastLayer(sleeper)) }
  // A record that has passed its retention leaves a doubt, like a step that was in flight.
  const isUnwritten = change !== undefined && !hasWritten(change)
  return {
    pending: undefined,
    settled: undefined,
    ...(sleeps && isUnwritten && { layers: sleeper.layers.slice(0, -1) }),
    ...(change?.state === 'failed' && withFault(sleeper, change.message ?? 'Its change failed.', now)),
  }
}
