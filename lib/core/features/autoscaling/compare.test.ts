import { expect, test } from 'vitest'
import { external, utilization } from '@/test/autoscalers'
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
