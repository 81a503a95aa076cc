import fc from 'fast-check'
import { expect, it } from 'vitest'
import { diffRows, patchRows, topicKey, viewTopic } from './wire'

const rows = Array.from({ length: 30 }, (_, id) => ({ id }))

it('a patch rebuilds any list from any other, and sends only the new rows', () => {
  const property = fc.property(fc.shuffledSubarray(rows), fc.shuffledSubarray(rows), (before, after) => {
    const patch = diffRows(before, after)
    expect(patchRows(before, JSON.parse(JSON.stringify(patch)))).toEqual(after)
    expect(patch.filter((part) => !Array.isArray(part))).toEqual(after.filter((row) => !before.includes(row)))
  })
  fc.assert(property, { seed: 3 })
})

it('one changed row costs one row', () => {
  expect(diffRows(rows, rows.with(10, { id: 99 }))).toEqual([[0, 10], { id: 99 }, [11, 19]])
})

it('a target from a link and one from an object make the same topic', () => {
  const fromObject = viewTopic('scaling', {
    name: 'a',
    namespace: 'n',
    kind: 'AWX',
    apiVersion: 'awx.ansible.com/v1beta1',
  })
  expect(topicKey(fromObject)).toBe(topicKey(viewTopic('scaling', { kind: 'awx', namespace: 'n', name: 'a' })))
})
