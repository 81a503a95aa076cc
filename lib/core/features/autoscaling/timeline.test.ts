import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseInput } from '@/lib/core/model/problem'
import { average, external, SEEDED, specs, utilization } from '@/test/autoscalers'
import traces from '@/test/cases/hpa-traces.json'
import { withDefaults } from './defaults'
import { simulate } from './simulate'
import { simulateTimeline, timelineRequestSchema } from './timeline'

const FREE = { stabilizationWindowSeconds: 0, policies: [{ type: 'Pods', value: 100, periodSeconds: 1 }] }

function run(spec, initialReplicas, load: Record<number, object>, more = {}) {
  const request = {
    spec: { maxReplicas: 30, metrics: [external('q')], behavior: { scaleUp: FREE, scaleDown: FREE }, ...spec },
    initialReplicas,
    durationSeconds: 120,
    load: Object.entries(load).map(([seconds, values]) => ({ seconds: Number(seconds), values })),
    ...more,
  }
  return simulateTimeline(parseInput(timelineRequestSchema, request))
}

const counts = (...input: Parameters<typeof run>) => run(...input).timeline.map(({ replicas }) => replicas)

test.each(traces)('reproduces the real controller: $name', (trace) => {
  const { spec, initialReplicas, syncPeriodSeconds, durationSeconds, load, observed } = trace
  const request = parseInput(timelineRequestSchema, { spec, initialReplicas, syncPeriodSeconds, durationSeconds, load })
  const { timeline } = simulateTimeline(request)
  expect(timeline.map(({ replicas }) => replicas)).toEqual(observed.map(({ replicas }) => replicas))
  timeline.forEach(({ seconds }, index) => expect(Math.abs(seconds - observed[index].seconds)).toBeLessThan(3))
})

describe('the rules that no trace shows', () => {
  test('a count outside the bounds jumps, and the jump counts against the rate', () => {
    const scaleUp = { policies: [{ type: 'Pods', value: 1, periodSeconds: 60 }] }
    expect(run({ minReplicas: 4, behavior: { scaleUp } }, 1, { 0: { q: 100 } }).timeline).toEqual([
      { seconds: 0, replicas: 1, reason: 'Initial' },
      { seconds: 15, replicas: 4, reason: 'BelowMinimum' },
      { seconds: 75, replicas: 5, reason: 'ScaleUpLimit' },
    ])
    expect(counts({ maxReplicas: 5 }, 9, { 0: { q: 500 } })).toEqual([9, 5])
  })

  test('a broken metric blocks scale-down only', () => {
    const metrics = [external('a'), external('b')]
    expect(counts({ metrics }, 4, { 0: { a: 10, b: null }, 40: { a: 80 }, 70: { a: 10 }, 100: { b: 20 } })).toEqual([
      4, 8, 2,
    ])
  })

  test('a Value target that ignores replicas runs to the maximum', () => {
    const metrics = [external('q', { type: 'Value', value: '100' })]
    expect(counts({ metrics, maxReplicas: 15 }, 2, { 0: { q: 150 } })).toEqual([2, 3, 5, 8, 12, 15])
  })

  test('Min takes the smaller step, and 10 − 80% is 1', () => {
    const policies = [
      { type: 'Pods', value: 3, periodSeconds: 15 },
      { type: 'Percent', value: 50, periodSeconds: 15 },
    ]
    expect(counts({ behavior: { scaleUp: { selectPolicy: 'Min', policies } } }, 2, { 0: { q: 140 } })).toEqual([
      2, 3, 5, 8, 11, 14,
    ])
    const scaleDown = { ...FREE, policies: [{ type: 'Percent', value: 80, periodSeconds: 600 }] }
    expect(counts({ behavior: { scaleDown } }, 10, { 0: { q: 1 } })).toEqual([10, 1])
  })

  test('an up window ignores a short spike and follows a long one', () => {
    const behavior = { scaleUp: { ...FREE, stabilizationWindowSeconds: 40 } }
    const { timeline } = run({ behavior }, 2, { 0: { q: 20 }, 20: { q: 90 }, 40: { q: 20 }, 55: { q: 60 } })
    expect(timeline.slice(1)).toEqual([{ seconds: 90, replicas: 6, reason: 'AboveTarget' }])
  })

  test('utilization is cut to a whole percent, and averages are per pod', () => {
    const metrics = [utilization('cpu', 50)]
    expect(counts({ metrics }, 5, { 0: { cpu: 55.9 * 5 } })).toEqual([5])
    expect(counts({ metrics }, 5, { 0: { cpu: 56 * 5 } })).toEqual([5, 6])
    expect(counts({ metrics: [average('cpu', '100m')] }, 1, { 0: { cpu: 1.1 } })).toEqual([1, 11])
  })

  test('pods that are starting count as idle, so the same load does not scale twice', () => {
    const slow = run({ metrics: [utilization('cpu', 50)] }, 2, { 0: { cpu: 300 } }, { startupSeconds: 60 })
    expect(slow.timeline.map(({ replicas }) => replicas)).toEqual([2, 6])
  })

  test('names a metric that the load lacks', () => {
    expect(run({}, 3, { 0: { other: 1 } }).warnings[0].message).toContain('"q"')
  })

  test('refuses too many steps', () => {
    expect(() => run({}, 1, {}, { durationSeconds: 1e12 })).toThrow('the limit is 100000')
  })
})

test('any policy stays in bounds, obeys Disabled, and acts the same with its defaults filled in', () => {
  const loads = fc.array(fc.option(fc.double({ min: 0, max: 1e10, noNaN: true })), { minLength: 40, maxLength: 40 })
  fc.assert(
    fc.property(specs, loads, fc.constantFrom(0, 50), (spec, load, startupSeconds) => {
      const read = (_, seconds) => load[seconds / 15 - 1]
      const input = { initialReplicas: 5, syncPeriodSeconds: 15, durationSeconds: 600, startupSeconds, read }
      const moments = simulate({ ...input, spec })
      expect(simulate({ ...input, spec: withDefaults(spec) })).toEqual(moments)
      const all = moments.map(({ replicas }) => replicas)
      expect(Math.min(...all)).toBeGreaterThanOrEqual(spec.minReplicas ?? 1)
      expect(Math.max(...all)).toBeLessThanOrEqual(
        spec.behavior?.scaleUp?.selectPolicy === 'Disabled' ? 5 : spec.maxReplicas,
      )
      expect(moments.every(({ ready, replicas }) => ready >= 1 && ready <= replicas)).toBe(true)
    }),
    SEEDED,
  )
})
