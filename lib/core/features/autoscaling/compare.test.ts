import { loadKey } from './metrics'
import { mistakesIn } from './mistakes'
import { expect, test } from 'vitest'
import { average, external, utilization } from '@/test/autoscalers'
import { outcomeOf } from './compare'
import { shapedLoad } from './loads'

const cpu = utilization('cpu', 50)
const spec = { minReplicas: 2, maxReplicas: 10, metrics: [cpu] }
// Five minutes at 400% in thirty at 100%.
const scenario = {
  metric: cpu,
  load: shapedLoad('spike', 100, 400),
  podCapacity: 100,
  startupSeconds: 0,
  syncPeriodSeconds: 15,
}

test('a fixed count is under capacity for the whole spike', () => {
  const { secondsUnderCapacity, podHours, changes } = outcomeOf(3, scenario)
  expect([secondsUnderCapacity, changes]).toEqual([300, 0])
  expect(podHours).toBeCloseTo(1.5)
})

test('start-up time is time under capacity', () => {
  expect(outcomeOf(spec, scenario)).toMatchObject({ secondsUnderCapacity: 0, changes: 3 })
  expect(outcomeOf(spec, { ...scenario, startupSeconds: 60 }).secondsUnderCapacity).toBe(60)
})

test('a shorter down window saves pod-hours', () => {
  const quick = outcomeOf({ ...spec, behavior: { scaleDown: { stabilizationWindowSeconds: 0 } } }, scenario)
  expect(quick.podHours).toBeLessThan(outcomeOf(spec, scenario).podHours - 0.4)
})

test("a policy on another metric gets as many pods' worth of load", () => {
  const peak = (policy) => Math.max(...outcomeOf(policy, scenario).moments.map(({ replicas }) => replicas))
  expect([peak(spec), peak({ ...spec, metrics: [external('q')] })]).toEqual([8, 8])
})

test('CPU is rounded up to millicores, as the controller does on a small request', () => {
  const policy = { minReplicas: 3, maxReplicas: 14, metrics: [cpu], behavior: {} }
  const steady = { ...scenario, load: shapedLoad('spike', 100, 600) }
  const peak = (more) => Math.max(...outcomeOf(policy, { ...steady, ...more }).moments.map(({ replicas }) => replicas))
  expect([peak({}), peak({ cpuRequests: { app: 0.1 } })]).toEqual([12, 13])
})

test('a memory target below what each pod uses takes the count to its maximum', () => {
  const last = (target) => {
    const memory = utilization('memory', target)
    const present = { totals: { [loadKey(memory)]: 100 }, pods: 2 }
    return outcomeOf({ ...spec, metrics: [cpu, memory] }, { ...scenario, present }).moments.at(-1).replicas
  }
  expect([last(40), last(100)]).toEqual([10, 2])
})

test.each([
  ['memory', '512m', true],
  ['memory', '512Mi', false],
  ['cpu', '500', true],
  ['cpu', '500m', false],
])('a %s target of %s is taken for a slip: %s', (name, value, warned) => {
  const context = { containers: [], podRequests: [], absentApis: [], rivals: [] }
  const codes = mistakesIn({ ...spec, metrics: [average(name, value)] }, context).map(({ code }) => code)
  expect(codes).toEqual(warned ? ['target-unit'] : [])
})
