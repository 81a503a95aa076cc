import { expect, test } from 'vitest'
import { stepPath } from './chart-path'

test('a spike narrower than a pixel is still drawn, and a flat stretch costs nothing', () => {
  const points = Array.from({ length: 1000 }, (_, seconds) => ({ seconds, value: seconds === 501 ? 9 : 2 }))
  const path = stepPath(points, ({ value }) => value, { x: (seconds) => seconds / 10, y: (value) => value })
  expect(path).toBe('M0,2H0V2H50V2V9V2H100V2')
})
