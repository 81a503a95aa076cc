import fc from 'fast-check'
import { expect, test } from 'vitest'
import { coverRun, findTile, layOut, moveTile } from './map-layout'

const shades = fc.array(fc.nat(60), { minLength: 4, maxLength: 4 }).filter((counts) => counts.some(Boolean))
const layouts = fc
  .tuple(fc.array(shades, { minLength: 1, maxLength: 8 }), fc.integer({ min: 3, max: 90 }))
  .map(([all, width]) => {
    const groups = all.map((counts, index) => ({ key: `${index}`, counts }))
    return { width, layout: layOut(groups, { width, least: 8, label: 2, gap: 1 }) }
  })

test('each pod is painted once, inside the map, and a pointer there finds it', () => {
  const property = fc.property(layouts, ({ layout, width }) => {
    for (const [at, block] of layout.blocks.entries()) {
      let from = 0
      const painted = block.group.counts
        .flatMap((count) => coverRun(block, (from += count) - count, count))
        .flatMap(([x, y, w, h]) => Array.from({ length: w * h }, (_, n) => [x + (n % w), y + Math.floor(n / w)]))
      expect(painted.every(([x, y]) => x < width && y < layout.height)).toBe(true)
      expect(painted.map(([x, y]) => findTile(layout, x + 0.5, y + 0.5))).toEqual(
        Array.from({ length: block.size }, (_, index) => ({ block: at, index })),
      )
    }
  })
  fc.assert(property, { seed: 16, numRuns: 40 })
})

test('the right arrow reaches every tile, and stops at the last', () => {
  const layout = layOut(
    ['a', 'b'].map((key) => ({ key, counts: [1, 1] })),
    { width: 9, least: 4, label: 1, gap: 1 },
  )
  let tile = { block: 0, index: 0 }
  const visited = Array.from({ length: 4 }, () => Object.values((tile = moveTile(layout, tile, 'ArrowRight'))).join())
  expect(visited).toEqual(['0,1', '1,0', '1,1', '1,1'])
  expect(moveTile(layout, tile, 'Tab')).toBeUndefined()
})
