import { badFile } from '@/lib/core/model/files'

export interface Cell {
  line: number
  text: string
}

const CLOCK = /^(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*([ap]m)?$/i
const DATED = /^(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[T,\s]+(.+?))?\s*(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i
const COUNTED = /^(\d+(?:\.\d+)?(?:e\+?\d+)?)\s*(ms|s|m|min|h|d)?$/i
/** Days since 1900, from 2009 to 2036: a date cell that was saved without its format. */
const SERIAL_DATE = /^4\d{4}(\.\d+)?$/
const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, min: 60, h: 3600, d: 86_400 }
const HEADER_UNITS = { ms: /\b(ms|millis\w*)\b/, min: /\bmin(ute)?s?\b/, h: /\b(h|hrs?|hours?)\b/, d: /\bdays?\b/ }
/** No load lasts 3,000 years: a larger count is milliseconds since 1970. */
const EPOCH_MILLISECONDS = 1e11

export function looksLikeTime(text: string): boolean {
  return [CLOCK, DATED, COUNTED].some((form) => form.test(text))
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

function countedSeconds(text: string, header: string): number {
  const [, digits, unit] = COUNTED.exec(text) ?? []
  const words = header.toLowerCase().replaceAll('_', ' ')
  const named = Object.entries(HEADER_UNITS).find(([, form]) => form.test(words))?.[0]
  return (
    Number(digits) * UNIT_SECONDS[unit?.toLowerCase() ?? named ?? (Number(digits) > EPOCH_MILLISECONDS ? 'ms' : 's')]!
  )
}

function fromStart(times: number[]): number[] {
  const start = times.reduce((a, b) => Math.min(a, b))
  return times.map((time) => Math.round((time - start) * 1000) / 1000)
}

/** Clock times have no date, so a fall of over half a day, in a list that otherwise rises, is midnight. */
function acrossMidnight(times: number[]): number[] {
  let days = 0
  return times.map((time, index) => {
    const step = time - (times[index - 1] ?? time)
    if (step < -43_200) days++
    return time + days * 86_400
  })
}

/** Seconds since the earliest time. The first cell decides the form of all. */
export function parseSeconds(cells: Cell[], header: string): number[] {
  const first = cells[0]!
  if (cells.every(({ text }) => SERIAL_DATE.test(text)) && !/sec|\bs\b|day/i.test(header)) {
    throw badFile(first.line, `"${first.text}" could be a spreadsheet's date. Head the column "days" or "seconds".`)
  }
  const readings = DATED.test(first.text)
    ? [true, false].map((dayFirst) => cells.map(({ text }) => datedSeconds(text, dayFirst)))
    : CLOCK.test(first.text)
      ? [acrossMidnight(cells.map(({ text }) => clockSeconds(text)))]
      : [cells.map(({ text }) => countedSeconds(text, header))]
  const [times, other] = readings.filter((reading) => !reading.some(Number.isNaN)).map(fromStart)
  if (!times) {
    const { line, text } = cells[Math.max(...readings.map((reading) => reading.findIndex(Number.isNaN)))]!
    throw badFile(line, `"${text}" is not a time like the others. Use seconds, 14:05:00 or 2025-03-01 14:05:00.`)
  }
  const unclear = other && cells.find((_, index) => times[index] !== other[index])
  if (unclear) throw badFile(unclear.line, `"${unclear.text}" could be day or month first. Write dates as 2025-03-01.`)
  return times
}
