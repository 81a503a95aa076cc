import { expect, it } from 'vitest'
import { formatAge, formatDuration } from './duration'

const [m, h, d] = [60, 3600, 86_400]

it.for([
  [-2, '<invalid>'],
  [-1.9, '0s'],
  [0, '0s'],
  [119.9, '119s'],
  [2 * m, '2m'],
  [10 * m - 1, '9m59s'],
  [10 * m, '10m'],
  [3 * h - 1, '179m'],
  [3 * h, '3h'],
  [8 * h - 1, '7h59m'],
  [48 * h - 1, '47h'],
  [48 * h, '2d'],
  [8 * d - 1, '7d23h'],
  [730 * d - 1, '729d'],
  [730 * d, '2y'],
  [2920 * d - 1, '7y364d'],
  [3000 * d, '8y'],
] as const)('%s s reads %s', ([seconds, text]) => {
  expect(formatDuration(seconds * 1000)).toBe(text)
})

it('has a word for an absent time', () => expect(formatAge(undefined, 0)).toBe('<unknown>'))
