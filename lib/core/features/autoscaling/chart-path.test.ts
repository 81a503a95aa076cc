import { scaleLinear } from 'd3-scale'
import { expect, test } from 'vitest'
import { stepPath } from './chart-path'

test('a spike narrower than a pixel is still drawn, and a flat stretch costs nothing', () => {
  const points = Array.from({ length: 1000 }, (_, seconds) => ({ seconds, value: seconds === 501 ? 9 : 2 }))
  const path = stepPath(points, ({ value }) => value, { x: scaleLinear([0, 1000], [0, 100]), y: (value) => 10 - value })
  expect(path).toBe('M0,8H0V8H50V1V8V8H100V8')
})
