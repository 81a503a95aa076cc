import Papa from 'papaparse'
import { parseQuantity } from '@/lib/core/model/quantity'
import { badFile, checkFileSize } from '@/lib/core/model/files'
import { type Cell, looksLikeTime, parseSeconds } from './load-times'
import type { Point } from './loads'

interface Row {
  line: number
  cells: string[]
}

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

function valuesOf(cells: Cell[], delimiter: string): (number | null)[] {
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

/** A table of time and value, as a spreadsheet or a dashboard saves it, sorted and starting at second 0. */
export function parseLoad(file: string): Point[] {
  checkFileSize(file.length)
  const text = file.normalize('NFKC').replace(/\r\n?/g, '\n')
  const delimiter = detectDelimiter(text)
  const all = parseRows(text, delimiter)
  const firstData = all.findIndex(isData)
  if (firstData < 0) throw badFile(all[0]?.line, `There is no load here. ${FORM}`)
  // Titles and a header may come first, but a row with a number in it is data, even if its other cell is bad.
  const isHeading = ({ cells }: Row): boolean => cells.length < 2 || !cells.some(looksLikeTime)
  const start = all.slice(0, firstData).findLastIndex(isHeading) + 1
  const rows = all.slice(start)
  const header = all[start - 1]?.cells ?? []
  const width = Math.max(header.length, all[firstData]!.cells.length)
  const [time, value] = pickColumns([all[firstData]!, ...rows], header)
  const ragged = rows.find(({ cells }) => cells.length <= Math.max(time, value) || cells.slice(width).some(Boolean))
  if (ragged) throw badFile(ragged.line, FORM)

  const column = (index: number): Cell[] => rows.map(({ line, cells }) => ({ line, text: cells[index]! }))
  const times = parseSeconds(column(time), header[time] ?? '')
  const points = valuesOf(column(value), delimiter)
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
