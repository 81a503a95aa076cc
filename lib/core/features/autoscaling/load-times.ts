import { badFile } from '@/lib/core/model/files'

export interface Cell {
  line: number
  text: string
}

const CLOCK = /^(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*([ap]m)?$/i
const DATED = /^(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[T,\s]+(.+?))?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i
const COUNTED = /^(\d+(?:\.\d+)?(?:e\+?\d+)?)\s*(ms|s|m|min|h|d)?$/i
/** Days since 1900, from 2009 to 2036: a date cell that was saved without its format. */
const SERIAL_DATE = /^4\d{4}(\.\d+)?$/
const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, min: 60, h: 3600, d: 86_400 }
const HEADER_UNITS = {
  ms: /\b(ms|millis\w*)\b/,
  s: /\b(s|sec(ond)?s?)\b/,
  min: /\b(m|min(ute)?s?)\b/,
  h: /\b(h|hrs?|hours?)\b/,
  d: /\b(d|days?)\b/,
}
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
const MONTH = `(${MONTHS.join('|')})[a-z]{0,6}\\.?`
const NAMED_DATE = new RegExp(
  `\\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?(?:(\\d\\d?)\\.?[- ]${MONTH}|${MONTH}[- ](\\d\\d?)),?[- ](\\d{4}|\\d\\d(?![\\d:]))`,
  'gi',
)

/** For a plain number, its unit. For a time such as 05:30, that of its first part. */
export type TimeUnit = keyof typeof HEADER_UNITS
/** No load lasts 3,000 years: a larger count is milliseconds since 1970. */
const EPOCH_MILLISECONDS = 1e11

export function looksLikeTime(text: string): boolean {
  return [CLOCK, DATED, COUNTED].some((form) => form.test(text))
}

/** `14 Mar 2026` and `March 14, 2026` become `2026-3-14`. */
export function withNumericDates(text: string): string {
  return text.replace(NAMED_DATE, (_, day?: string, month?: string, monthFirst = '', daySecond = '', year = '') => {
    const number = MONTHS.indexOf((month ?? monthFirst).toLowerCase()) + 1
    return `${year.padStart(4, '20')}-${number}-${day ?? daySecond}`
  })
}

export function isDateAndClock(date = '', clock = ''): boolean {
  return DATED.test(date) && !date.includes(':') && /^\d\d?:\d\d/.test(clock)
}

function askUnit({ line, text }: Cell, doubt: string): never {
  throw badFile(line, `"${text}" ${doubt}. Choose what the times are in.`, 'timeUnit')
}

function clockSeconds(text: string): number {
  const [, hours, minutes, seconds = '0', half] = CLOCK.exec(text) ?? []
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hours)
  return hour * 3600 + Number(minutes) * 60 + Number(seconds.replace(',', '.'))
}

function datedSeconds(text: string, dayFirst: boolean): number {
  const [, a = '', b = '', c = '', clock = '0:00', zone = ''] = DATED.exec(text) ?? []
  const [year = NaN, month = NaN, day] = (a.length > 2 ? [a, b, c] : dayFirst ? [c, b, a] : [c, a, b]).map(Number)
  const date = new Date(Date.UTC(year < 100 ? year + 2000 : year, month - 1, day))
  if (!a || date.getUTCMonth() !== month - 1) return NaN
  const [, sign = '+', hours = 0, minutes = 0] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? []
  return (
    date.getTime() / 1000 + clockSeconds(clock) - Number(`${sign}1`) * (Number(hours) * 3600 + Number(minutes) * 60)
  )
}

/** A header that names a step, as in "1 min steps", says nothing of the unit. */
function headerUnit(first: Cell, header: string): string | undefined {
  const words = header.toLowerCase().replaceAll('_', ' ')
  const named = Object.entries(HEADER_UNITS).filter(([, form]) => form.test(words))
  const isStep = /\d\s*-?\s*(m|s|h|d)|\b(steps?|every|per|intervals?)\b/.test(words)
  if (named.length > 1 || isStep) askUnit(first, `has no unit, and "${header}" does not settle it`)
  return named[0]?.[0]
}

function countedSeconds(cell: Cell, header: string, chosen?: TimeUnit): number {
  const [, digits, own] = COUNTED.exec(cell.text) ?? []
  if (!digits) return NaN
  const isEpoch = Number(digits) > EPOCH_MILLISECONDS
  const unit = own?.toLowerCase() ?? chosen ?? (isEpoch ? 'ms' : (headerUnit(cell, header) ?? 's'))
  return Number(digits) * UNIT_SECONDS[unit]!
}

function readClocks(cells: Cell[], header: string, chosen?: TimeUnit): number[] {
  const times = cells.map(({ text }) => clockSeconds(text))
  const isShort = ({ text }: Cell): boolean => /^\d+:\d\d$/.test(text)
  const named = /\bh+:m/i.test(header) ? 'h' : /\bm+(in)?:s/i.test(header) ? 'min' : undefined
  const counts = /elapsed|duration|offset/i.test(header)
  const unit = chosen ?? named
  const short = cells.find(isShort)
  if (short && unit !== 'h' && unit !== 'min' && (unit || counts || times[0] === 0))
    askUnit(short, 'could be hours and minutes, or minutes and seconds')
  if (unit === 'min') return times.map((time, index) => (isShort(cells[index]!) ? time / 60 : time))
  return counts || times.some((time) => time > 86_400) ? times : acrossMidnight(times)
}

function fromStart(times: number[]): number[] {
  const start = times.reduce((a, b) => Math.min(a, b))
  return times.map((time) => Math.round((time - start) * 1000) / 1000)
}

/** Clock times have no date, so a jump of over half a day against the list's direction is midnight. */
function acrossMidnight(times: number[]): number[] {
  const steps = times.map((time, index) => time - (times[index - 1] ?? time))
  const votes = steps.reduce((sum, step) => sum + (Math.abs(step) > 43_200 ? -0.5 : 1) * Math.sign(step), 0)
  const direction = votes < 0 ? -1 : 1
  let days = 0
  return times.map((time, index) => {
    if (direction * steps[index]! < -43_200) days += direction
    return time + days * 86_400
  })
}

/** Seconds since the earliest time. The first cell decides the form of all. */
export function parseSeconds(cells: Cell[], header: string, unit?: TimeUnit): number[] {
  const first = cells[0]!
  if (!unit && cells.every(({ text }) => SERIAL_DATE.test(text)) && !/sec|\bs\b|day/i.test(header)) {
    throw badFile(
      first.line,
      `"${first.text}" could be a spreadsheet's date. Head the column "days" or "seconds".`,
      'timeUnit',
    )
  }
  const readings = DATED.test(first.text)
    ? [true, false].map((dayFirst) => cells.map(({ text }) => datedSeconds(text, dayFirst)))
    : CLOCK.test(first.text)
      ? [readClocks(cells, header, unit)]
      : [cells.map((cell) => countedSeconds(cell, header, unit))]
  const [times, other] = readings.filter((reading) => !reading.some(Number.isNaN)).map(fromStart)
  if (!times) {
    const { line, text } = cells[Math.max(...readings.map((reading) => reading.findIndex(Number.isNaN)))]!
    throw badFile(line, `"${text}" is not a time like the others. Use seconds, 14:05:00 or 2025-03-01 14:05:00.`)
  }
  const unclear = other && cells.find((_, index) => times[index] !== other[index])
  if (unclear) throw badFile(unclear.line, `"${unclear.text}" could be day or month first. Write dates as 2025-03-01.`)
  return times
}
