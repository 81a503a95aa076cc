import { DAY, HOUR, nightsBetween, parseLine, type Timetable } from './timetable'

// Between a week grid and the two cron lines.

export type Lines = Pick<Timetable, 'sleep' | 'wake'>

export interface Week {
  /** The days on which it wakes; Monday is 0. */
  days: number[]
  /** As `07:00`. */
  from: string
  to: string
}

const A_MONDAY = Date.UTC(2024, 0, 1)

/** It sleeps every day, which changes nothing on a day that it never woke, and suits hours past midnight too. */
export function writeWeek({ days, from, to }: Week): Lines {
  const time = (text: string): string => text.split(':').map(Number).reverse().join(' ')
  const numbers = days.map((day) => day + 1).sort()
  const isRange = numbers.length > 2 && numbers.at(-1)! - numbers[0]! === numbers.length - 1
  const weekdays = numbers.length === 7 ? '*' : isRange ? `${numbers[0]}-${numbers.at(-1)}` : numbers.join(',')
  return { sleep: `${time(to)} * * *`, wake: `${time(from)} * * ${weekdays}` }
}

/** For each hour of a week from Monday, the share that is awake. All 0 if the lines cannot be read. */
export function awakeHours(lines: Lines): number[] {
  const hours = Array.from({ length: 7 * 24 }, (_, hour) => A_MONDAY + hour * HOUR)
  try {
    const nights = nightsBetween({ ...lines, timeZone: 'UTC' }, A_MONDAY, A_MONDAY + 7 * DAY)
    const asleep = (start: number): number =>
      nights.reduce((sum, [from, to]) => sum + Math.max(0, Math.min(to, start + HOUR) - Math.max(from, start)), 0)
    return hours.map((start) => 1 - asleep(start) / HOUR)
  } catch {
    return hours.map(() => 0)
  }
}

/** Undefined for lines that the grid cannot say. */
export function readWeek(lines: Lines): Week | undefined {
  const [from, to] = [lines.wake, lines.sleep].map((line) => {
    const [, minute, hour] = /^\s*(\d\d?)\s+(\d\d?)\s+\*\s+\*\s+\S+\s*$/.exec(line) ?? []
    return minute && `${hour!.padStart(2, '0')}:${minute.padStart(2, '0')}`
  })
  const hours = awakeHours(lines)
  if (!from || !to || hours.every((share) => share === 0)) return undefined
  const wake = parseLine(lines.wake)
  const week = { from, to, days: [0, 1, 2, 3, 4, 5, 6].filter((day) => wake.onDay(A_MONDAY + day * DAY)) }
  return awakeHours(writeWeek(week)).join() === hours.join() ? week : undefined
}
