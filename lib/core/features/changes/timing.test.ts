import { expect, test } from 'vitest'
import { parseInput } from '@/lib/core/model/problem'
import { intentSchema } from '@/lib/core/registry'
import { readTiming } from './timing'

const now = Date.parse('2027-01-01T00:00:00Z')
const target = { kind: 'Deployment', namespace: 'shop', name: 'shop' }
const timing = (fields) => readTiming(parseInput(intentSchema, { type: 'stop', target, ...fields }), now)

test.for([
  [{ at: ' 2027-01-01 02:00:00+01:00 ' }, { at: now + 3_600_000 }],
  [
    { at: '2027-01-01t00:00:05z', for: '90s' },
    { at: now + 5000, revertAt: now + 95_000 },
  ],
  [{ at: '2020-01-01T00:00:00Z', for: '1.5 D' }, { revertAt: now + 129_600_000 }],
  // Scripts name a restart by their own clock, or by any date at all.
  [{ type: 'restart', at: '2027-01-01T00:00:20Z' }, {}],
  [{ type: 'restart', at: '2099-01-01T00:00:00Z' }, {}],
  [{ type: 'restart', at: '2027-01-01T03:00:00Z' }, { at: now + 10_800_000 }],
])('%j is timed as %j', ([fields, expected]) => expect(timing(fields)).toEqual(expected))

test.for([
  { at: '2027-01-01T07:00:00' },
  { at: '2099-01-01T00:00:00Z' },
  { for: '90' },
  { for: '1 30m' },
  { for: '0s' },
  { for: '400d' },
])('%j is refused at its field', (fields) =>
  expect(() => timing(fields)).toThrow(expect.objectContaining({ status: 400, field: Object.keys(fields)[0] })),
)
