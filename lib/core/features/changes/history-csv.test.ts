import fc from 'fast-check'
import Papa from 'papaparse'
import { expect, test } from 'vitest'
import { historyCsv } from './history-csv'

function cellOf(reason: string) {
  const change: any = { id: '1', app: { kind: 'Deployment', name: 'shop' }, intent: { type: 'scale' }, reason }
  const { data } = Papa.parse<any>(historyCsv([change]), { header: true, skipEmptyLines: true, newline: '\r\n' })
  expect(data).toMatchObject([{ id: '1', app: 'shop' }])
  return data[0].reason
}

test.each(['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', '\r=1', '  =1', '=1\n+2', '＝1'])('%j is no formula', (text) => {
  expect(cellOf(text)).toBe(`'${text}`)
})

test('any other text comes back as it was', () => {
  const piece = fc.constantFrom('"', ',', ';', '\n', '\r\n', '=', 'é', '日本', ' ', "'")
  fc.assert(
    fc.property(fc.array(piece), (pieces) => cellOf(`a${pieces.join('')}`) === `a${pieces.join('')}`),
    { seed: 5 },
  )
})

test('an empty history is a header, marked as UTF-8', () => {
  expect(historyCsv([])).toMatch(/^\uFEFF"time","state",.*"user","requestedBy","reason",.*\r\n$/)
})
