import { expect, test } from 'vitest'
import { canonicalQuantity } from './canonical-quantity'

test.each([
  ['0.5', '500m'],
  ['1000', '1k'],
  ['1024', '1024'],
  ['1.5Gi', '1536Mi'],
  ['1024Mi', '1Gi'],
  ['0.5Ki', '512'],
  ['2000m', '2'],
  ['5e8', '500e6'],
  ['1E', '1E'],
  ['0.0000005Ti', '549755813888u'],
])('%s is stored as %s', (text, stored) => expect(canonicalQuantity(text)).toBe(stored))
