import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatYaml } from '@/lib/core/model/yaml'
import { editYaml, readYaml } from './yaml-text'

test('an edited text reads as the edited value, in block, flow and JSON style', () => {
  const leaf = fc.oneof(fc.nat(9), fc.constantFrom('a', 'no', '0644', 'a: b', 'x\ny\n', '#', ''))
  const map = (item) => fc.dictionary(fc.constantFrom('a', 'b', 'c'), item, { noNullPrototype: true })
  const value = fc.oneof(leaf, map(leaf), fc.array(fc.oneof(leaf, map(leaf)), { maxLength: 3 }))
  const style = fc.constantFrom(
    formatYaml,
    (one) => formatYaml(one, { indentSeq: false }).replaceAll('\n', '\r\n'),
    (one) => JSON.stringify(one, null, 2),
  )
  const property = fc.property(map(value), map(value), style, (before, after, write) => {
    expect(readYaml(editYaml(`# kept\n${write({ top: before, z: 1 })}`, 0, ['top'], after))).toEqual([
      { top: after, z: 1 },
    ])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
