import { CronPattern } from 'croner'

// When a schedule sleeps and wakes. A "wall" time is a local clock's reading, held as if it were UTC.

export interface Timetable {
  timeZone: string
  /** Five-field cron lines. */
  sleep: string
  wake: string
  /** Local dates on which it does not wake. */
  daysOff?: string[]
}

export type Action = 'sleep' | 'wake'

export interface Transition {
  at: number
  action: Action
}

const MINUTE = 60_000
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR
/** Every line that can match at all does so within this many days: 29 February skips a century's turn. */
const HORIZON_DAYS = 8 * 366

const formats = new Map<string, Intl.DateTimeFormat>()

function offsetAt(timeZone: string, time: number): number {
  if (!formats.has(timeZone))
    formats.set(timeZone, new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }))
  const [, sign, hours = 0, minutes = 0] = /GMT(?:([+-])(\d+):(\d+))?/.exec(formats.get(timeZone)!.format(time))!
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE)
}

export function toWall(timeZone: string, time: number): number {
  return time + offsetAt(timeZone, time)
}

/** The first moment at which the local clock has reached this reading, which settles skipped and repeated times alike. */
export function fromWall(timeZone: string, wall: number): number {
  const [before, after] = [offsetAt(timeZone, wall - DAY), offsetAt(timeZone, wall + DAY)]
  let time = wall - Math.max(before, after)
  while (before !== after && toWall(timeZone, time) < wall) time += MINUTE
  return time
}

interface Line {
  /** Milliseconds after midnight, in order. */
  times: number[]
  onDay(midnight: number): boolean
}

/** Throws if it is not a cron line. */
export function parseLine(text: string, except: string[] = []): Line {
  const { minute, hour, day, month, dayOfWeek, starDOM, starDOW } = new CronPattern(text, undefined, {
    sloppyRanges: true,
  })
  const set = (flags: number[]): number[] => flags.flatMap((flag, index) => (flag ? index : []))
  const skipped = new Set(except.map((date) => Date.parse(date)))
  return {
    times: set(hour).flatMap((h) => set(minute).map((m) => h * HOUR + m * MINUTE)),
    onDay(midnight) {
      const date = new Date(midnight)
      const [ofMonth, ofWeek] = [day[date.getUTCDate() - 1], dayOfWeek[date.getUTCDay()]]
      // As in cron, two restricted day fields are alternatives.
      const matches = starDOM || starDOW ? ofMonth && ofWeek : ofMonth || ofWeek
      return Boolean(month[date.getUTCMonth()] && matches) && !skipped.has(midnight)
    },
  }
}

/** A line's first moment after `time`, or going back its last one up to `time`. Infinite if it has none. */
function seek(timeZone: string, line: Line, time: number, step: 1 | -1): number {
  const wall = toWall(timeZone, time)
  const today = Math.floor(wall / DAY) * DAY
  const times = step === 1 ? line.times : line.times.toReversed()
  for (let days = -1; days < HORIZON_DAYS; days++) {
    const midnight = today + days * step * DAY
    if (!line.onDay(midnight)) continue
    for (const sinceMidnight of times) {
      // No change of the clocks moves a time this far, and converting is the costly part.
      if ((midnight + sinceMidnight - wall) * step < -3 * HOUR) continue
      const at = fromWall(timeZone, midnight + sinceMidnight)
      if (step === 1 ? at > time : at <= time) return at
    }
  }
  return step * Infinity
}

function seeker({ timeZone, sleep, wake, daysOff }: Timetable): (action: Action, time: number, step: 1 | -1) => number {
  const lines = { sleep: parseLine(sleep), wake: parseLine(wake, daysOff) }
  return (action, time, step) => seek(timeZone, lines[action], time, step)
}

/** Ties are searched through one by one, so lines that always tie must not be searched for ever. */
const MAX_TIES = 20

/** The first sleep after a time. Where both lines name the same moment, waking wins. */
function nextSleep(find: ReturnType<typeof seeker>, after: number): number {
  for (let at = after, ties = 0; ties < MAX_TIES; ties++) {
    at = find('sleep', at, 1)
    if (at === Infinity || find('wake', at - 1, 1) !== at) return at
  }
  return Infinity
}

/** When the night that holds `time` began; undefined in waking hours. */
export function nightAt(timetable: Timetable, time: number): number | undefined {
  const find = seeker(timetable)
  const woke = find('wake', time, -1)
  const began = Number.isFinite(woke) ? find('sleep', woke, 1) : Infinity
  return began <= time ? began : undefined
}

/** The changes of state after a time. A sleep that falls in a night is none. */
export function* transitionsAfter(timetable: Timetable, time: number): Generator<Transition> {
  const find = seeker(timetable)
  for (let at = time, asleep = nightAt(timetable, time) !== undefined; ; asleep = !asleep) {
    at = asleep ? find('wake', at, 1) : nextSleep(find, at)
    if (at === Infinity) return
    yield { at, action: asleep ? 'wake' : 'sleep' }
  }
}

export function nextTransitions(timetable: Timetable, time: number, count: number): Transition[] {
  const found: Transition[] = []
  for (const transition of transitionsAfter(timetable, time)) if (found.push(transition) >= count) break
  return found
}

/** The nights between two times, cut to them. */
export function nightsBetween(timetable: Timetable, from: number, to: number): [number, number][] {
  const nights: [number, number][] = nightAt(timetable, from) === undefined ? [] : [[from, to]]
  for (const { at, action } of transitionsAfter(timetable, from)) {
    if (at >= to) break
    if (action === 'sleep') nights.push([at, to])
    else nights.at(-1)![1] = at
  }
  return nights
}
