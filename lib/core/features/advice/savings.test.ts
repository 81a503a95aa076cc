import { expect, test } from 'vitest'
import { findSaving, parsePrice } from './savings'

test('a saving is priced by the core and the GiB, and is negative where more is needed', () => {
  const advice = {
    current: { cores: 3, memoryBytes: 2 ** 30, cost: 4 },
    proposed: { cores: 1, memoryBytes: 2 ** 31, cost: 3 },
  } as never
  expect(findSaving(advice)).toEqual({ cores: 2, memoryBytes: -(2 ** 30), worth: 1 })
  expect(findSaving(advice, { core: 20, gibibyte: 3 })).toMatchObject({ money: 37, worth: 37 })
})

test.each([
  ['', 0],
  [' $23.50 ', 23.5],
  ['4 €', 4],
  ['1,200', undefined],
  ['-3', undefined],
  ['1e9', undefined],
])('the price %j reads as %s', (typed, price) => {
  expect(parsePrice(typed)).toBe(price)
})
