import Papa from 'papaparse'
import { badFile, checkFileSize } from '@/lib/core/model/files'
import { parseQuantity } from '@/lib/core/model/quantity'
import { type Cell, isDateAndClock, looksLikeTime, parseSeconds, type TimeUnit, withNumericDates } from './load-times'
import { type Point, recordedLoad } from './loads'
import { span } from './words'

interface Row {
  line: number
  cells: string[]
}

export type ValueUnit = 'percent' | 'cores' | 'millicores'

/** What the load is for, and the person's answers where the file leaves a unit open. */
export interface LoadUnits {
  time?: TimeUnit
  value?: ValueUnit
  /** Absent for a metric that is neither CPU nor memory, whose values are taken as they are. */
  resource?: { name: string; isPercent: boolean; request?: number }
}

/** Totals this small fill a fraction of one pod as percent, and many pods as cores. */
const LIKELY_CORES = 20
const DELIMITERS = ['\t', ';', ',', '|', ' ']
/** It is part of a date and time, and no sign of a table with spaces between its columns. */
const SPACE_BEFORE_CLOCK = /(?<=\d[-/.]\d{1,4}) (?=\d\d?:\d\d)/g
const NO_READING = /^(|-|null|nan|#?n\/?a)$/i
const TIME_HEADER = /^t$|time|date|^(sec|min|hour|elapsed)/i
const VALUE_HEADER = /^(value|load)$/i
const FORM = 'Give a time and a value on each line, such as 60,250.'

function parseRows(text: string, delimiter: string): Row[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' })
  let next = 1
  const rows = data.map((cells) => {
    const line = next
    next += cells.join('').split('\n').length
    return { line, cells: cells.map((cell) => cell.trim()).filter((cell) => cell || delimiter !== ' ') }
  })
  const unclosed = errors.find((error) => error.code === 'MissingQuotes')
  if (unclosed) throw badFile(rows[unclosed.row ?? 0]?.line, 'A quote is never closed.')
  return rows.filter(({ cells }) => cells.some(Boolean) && !/^(#\s|```)/.test(cells[0]!))
}

function isData({ cells }: Row): boolean {
  return cells.some(looksLikeTime) && cells.filter((cell) => /^[-+.]?\d/.test(cell)).length >= 2
}

/** Papa's own guess is misled by title rows and decimal commas, so take the one that gives the most data. */
function detectDelimiter(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const sample = delimiter === ' ' ? text.replace(SPACE_BEFORE_CLOCK, 'T') : text
    const { data } = Papa.parse<string[]>(sample, { delimiter, newline: '\n', preview: 50 })
    return data.filter((cells) => isData({ line: 0, cells: cells.map((cell) => cell.trim()) })).length
  })
  return DELIMITERS[scores.indexOf(Math.max(...scores))]!
}

function pickColumns(rows: Row[], header: string[]): [time: number, value: number] {
  const { line, cells } = rows[0]!
  const used = cells
    .map((_, index) => index)
    .filter((index) => rows.some((row) => /^[-+.]?\d/.test(row.cells[index] ?? '')))
  const time = used.find((index) => TIME_HEADER.test(header[index] ?? '')) ?? used[0]!
  const others = used.filter((index) => index !== time)
  const value = others.length === 1 ? others[0] : others.find((index) => VALUE_HEADER.test(header[index] ?? ''))
  if (value !== undefined) return [time, value]
  throw badFile(line, `There are ${others.length} columns of values. Keep one, or head the one to use "value".`)
}

/** Which mark is the decimal one, if any value of the column shows it. */
function decimalMark(cells: Cell[]): ',' | '.' | undefined {
  for (const { text } of cells) {
    const [, last, digits] = /([.,])(\d+)\D*$/.exec(text) ?? []
    if (last !== ',' && last !== '.') continue
    const other = last === ',' ? '.' : ','
    if (text.indexOf(last) !== text.lastIndexOf(last)) return other
    if (digits!.length !== 3 || text.includes(other) || /^(0|\d{4,})[.,]/.test(text)) return last
  }
  return undefined
}

function parseValues(cells: Cell[], delimiter: string): (number | null)[] {
  const mark = decimalMark(cells)
  return cells.map(({ line, text }) => {
    if (NO_READING.test(text)) return null
    if (!mark && (text.includes(',') || (delimiter === ';' && text.includes('.')))) {
      throw badFile(line, `"${text}" could hold a decimal mark or a thousands mark. Save it without separators.`)
    }
    const grouping = mark === ',' ? /[.\s'’](?=\d{3}(\D|$))/g : /[,\s'’](?=\d{3}(\D|$))/g
    const plain = text.replace(grouping, '').replace(/\s*%$/, '')
    const value = parseQuantity(mark === ',' ? plain.replace(',', '.') : plain)
    if (value === undefined || value < 0) throw badFile(line, `"${text}" is not a load. Give a number, 0 or more.`)
    return value
  })
}

/** A date and a time of day in neighbouring columns are one time. */
function joinDates(rows: Row[], header: string[]): void {
  const at = rows[0]!.cells.findIndex((cell, index, cells) => isDateAndClock(cell, cells[index + 1]))
  if (at < 0) return
  for (const cells of [header, ...rows.map((row) => row.cells)]) {
    if (cells.length > at + 1) cells.splice(at, 2, `${cells[at]} ${cells[at + 1]}`)
  }
}

/** Values in the unit of the metric's target: percent of one pod's request, cores or bytes. */
function convertValues(
  cells: Cell[],
  values: (number | null)[],
  header: string,
  { value: chosen, resource }: LoadUnits,
): (number | null)[] {
  if (!resource) return values
  const { name, isPercent, request } = resource
  const words = header.replaceAll('_', ' ')
  const size = /\b([KMGT])(i)?B?\b/.exec(words)
  const sized = size
    ? parseQuantity(`1${size[2] ? `${size[1]}i` : size[1]!.replace('K', 'k')}`)
    : /\bbytes\b/i.test(words)
      ? 1
      : undefined
  const cores = /milli|\bm(cpu|cores?)?\b/i.test(words) ? 0.001 : /\b(cores?|vcpus?)\b/i.test(words) ? 1 : undefined
  const named = /%|percent|\bpct\b/i.test(words) ? 'percent' : name === 'cpu' ? cores : sized
  const ownUnit = ({ text }: Cell): 'percent' | 1 | undefined =>
    text.endsWith('%') ? 'percent' : /\d[a-z]{1,2}$/i.test(text) ? 1 : undefined
  // Beside `420m`, a bare 1 is a core.
  const unit =
    (chosen && ({ percent: 'percent', cores: 1, millicores: 0.001 } as const)[chosen]) ??
    named ??
    cells.map(ownUnit).find(Boolean)
  if (
    !unit &&
    name === 'cpu' &&
    isPercent &&
    values.some(Boolean) &&
    values.every((value) => (value ?? 0) <= LIKELY_CORES)
  )
    throw badFile(cells[0]!.line, 'These values could be cores or percent. Choose what they are in.', 'valueUnit')
  return values.map((value, index) => {
    const { line, text } = cells[index]!
    const from = ownUnit(cells[index]!) ?? unit
    if (value === null || !from) return value
    const amount = from === 'percent' ? value : value * from
    if ((from === 'percent') === isPercent) return amount
    if (!request)
      throw badFile(
        line,
        `"${text}" is ${isPercent ? 'not ' : ''}a percentage, and the pods have no ${name} request to convert it by.`,
      )
    return Number((isPercent ? (100 * amount) / request : (amount * request) / 100).toPrecision(12))
  })
}

/** How a file was read, so that a wrong unit shows at once: "20 rows over 20 min, peak 420%". */
export function describeLoad(points: Point[], format: (value: number) => string): string {
  const peak = points.reduce((most, { value }) => Math.max(most, value ?? 0), 0)
  const blank = points.filter(({ value }) => value === null).length
  const gaps = blank > 0 ? `, ${blank} with no reading` : ''
  return `${points.length} rows over ${span(recordedLoad(points).durationSeconds)}, peak ${format(peak)}${gaps}`
}

/** A table of time and value, as a spreadsheet or a dashboard saves it, sorted and starting at second 0. */
export function parseLoad(file: string, units: LoadUnits = {}): Point[] {
  checkFileSize(file.length)
  const text = withNumericDates(file.normalize('NFKC').replace(/\r\n?/g, '\n'))
  const delimiter = detectDelimiter(text)
  const all = parseRows(text, delimiter)
  const firstData = all.findIndex(isData)
  if (firstData < 0) throw badFile(all[0]?.line, `There is no load here. ${FORM}`)
  // Titles and a header may come first, but a row with a number in it is data, even if its other cell is bad.
  const isHeading = ({ cells }: Row): boolean => cells.length < 2 || !cells.some(looksLikeTime)
  const start = all.slice(0, firstData).findLastIndex(isHeading) + 1
  const rows = all.slice(start)
  const header = all[start - 1]?.cells ?? []
  joinDates(rows, header)
  const width = Math.max(header.length, all[firstData]!.cells.length)
  const [time, value] = pickColumns([all[firstData]!, ...rows], header)
  const ragged = rows.find(({ cells }) => cells.length <= Math.max(time, value) || cells.slice(width).some(Boolean))
  if (ragged) throw badFile(ragged.line, FORM)

  const column = (index: number): Cell[] => rows.map(({ line, cells }) => ({ line, text: cells[index]! }))
  const times = parseSeconds(column(time), header[time] ?? '', units.time)
  const points = convertValues(column(value), parseValues(column(value), delimiter), header[value] ?? '', units)
    .map((load, index) => ({ seconds: times[index]!, value: load, line: rows[index]!.line }))
    .sort((a, b) => a.seconds - b.seconds)
  const clash = points.find(
    (point, at) => point.seconds === points[at - 1]?.seconds && point.value !== points[at - 1]?.value,
  )
  if (clash) throw badFile(clash.line, 'This time appears twice with different values. Keep one series.')
  const distinct = points.filter((point, at) => point.seconds !== points[at - 1]?.seconds)
  if (distinct.length < 2) throw badFile(rows[0]!.line, 'A load needs at least two different times.')
  return distinct.map(({ seconds, value: load }) => ({ seconds, value: load }))
}
