import fc from 'fast-check'
import { expect, it } from 'vitest'
import { formatSelector, parseSelector, selects, toRequirements } from './selector'

const labels = { app: 'web', 'example.com/tier': 'front', empty: '' }

it.for([
  ['', true],
  ['app=web', true],
  [' app == web , ', true],
  ['app=Web', false],
  ['app!=web', false],
  ['other!=x', true],
  ['app', true],
  ['!app', false],
  ['! other', true],
  ['empty=', true],
  ['constructor', false],
  ['example.com/tier in (front, back),app', true],
  ['app NOTIN (web)', false],
] as const)('"%s" selects: %s', ([text, selected]) => {
  expect(selects(parseSelector(text), labels)).toBe(selected)
})

it.for(['app=a b', '=web', 'app in (web', 'app: web', 'a=b=c'])('names the fault in "%s"', (text) => {
  expect(() => parseSelector(text)).toThrow(/is not a label selector/)
})

it('reads back what it writes', () => {
  const word = fc.constantFrom('a', 'b', 'in', 'x.y')
  const expression = fc.oneof(
    fc.record({
      key: word,
      operator: fc.constantFrom('In', 'NotIn'),
      values: fc.array(word, { minLength: 1, maxLength: 3 }),
    }),
    fc.record({ key: word, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  )
  const selector = fc.record({ matchLabels: fc.dictionary(word, word), matchExpressions: fc.array(expression) })
  fc.assert(
    fc.property(selector, (given) => void expect(parseSelector(formatSelector(given))).toEqual(toRequirements(given))),
    { seed: 7 },
  )
})
