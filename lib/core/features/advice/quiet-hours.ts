import { type Lines, writeWeek } from '@/lib/core/features/schedules/week'
import { HOUR, peak, quantile, type Values } from '@/lib/core/features/usage/usage'

/** An hour is quiet if its load never passed this share of a busy one's. */
const QUIET_SHARE = 0.2
const SHORTEST_NIGHT = 6
const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun']

export interface QuietHours extends Lines {
  /** "from 20:00 to 07:00, and all of Sat and Sun". */
  words: string
  /** The most cores that they ever took. */
  cores: number
}

/** The hours that were quiet in every week. Undefined unless each hour of the week has been seen. */
export function findQuietHours(load: Values, start: number, step: number, timeZone: string): QuietHours | undefined {
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, weekday: 'short', hour: '2-digit', hourCycle: 'h23' })
  const week = Array<number | undefined>(7 * 24).fill(undefined)
  // Every zone's hours begin on a quarter of UTC's.
  let [quarter, slot] = [NaN, 0]
  for (const [index, cores] of load.entries()) {
    const seconds = start + index * step
    if (Math.floor(seconds / (HOUR / 4)) !== quarter) {
      quarter = Math.floor(seconds / (HOUR / 4))
      const text = clock.format(seconds * 1000)
      slot = WEEKDAYS.indexOf(text.slice(0, 3)) * 24 + Number(text.slice(-2))
    }
    if (cores !== null) week[slot] = Math.max(week[slot] ?? 0, cores)
  }
  if (week.includes(undefined)) return undefined
  const limit = QUIET_SHARE * quantile(load, 0.95)
  const isQuiet = (day: number, hour: number): boolean => week[(day * 24 + hour) % week.length]! < limit
  const hours = [...Array(24).keys()]
  const days = [...WEEKDAYS.keys()].filter((day) => hours.some((hour) => !isQuiet(day, hour)))
  const busy = hours.filter((hour) => days.some((day) => !isQuiet(day, hour)))
  // The longest run of quiet hours, which may pass midnight.
  const gaps = busy.map((hour, index) => ({ last: hour, next: busy[index + 1] ?? busy[0]! + 24 }))
  const night = gaps.toSorted((a, b) => b.next - b.last - (a.next - a.last))[0]
  if (!night || night.next - night.last - 1 < SHORTEST_NIGHT + 1) return undefined
  // Awake an hour early, so that the pods are ready.
  const [from, to] = [(night.next + 23) % 24, (night.last + 1) % 24]
  const awakeDays = from < to ? days : [...WEEKDAYS.keys()]
  const isAsleep = (hour: number): boolean =>
    !awakeDays.includes(Math.floor(hour / 24)) || ((hour % 24) - to + 24) % 24 < (from - to + 24) % 24
  const time = (hour: number): string => `${String(hour).padStart(2, '0')}:00`
  const off = WEEKDAYS.filter((_, day) => !awakeDays.includes(day))
  return {
    ...writeWeek({ days: awakeDays, from: time(from), to: time(to) }),
    words: `from ${time(to)} to ${time(from)}${off.length > 0 ? `, and all of ${off.join(' and ')}` : ''}`,
    cores: peak(week.map((cores, hour) => (isAsleep(hour) ? cores! : null))),
  }
}
