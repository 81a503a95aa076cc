import { expect, test } from 'vitest'
import { autoscaler, average, external, utilization } from '@/test/autoscalers'
import { explain, metricReadings } from './explain'

const cpuAt = (averageUtilization) => ({ type: 'Resource', resource: { name: 'cpu', current: { averageUtilization } } })
const condition = (type, status, reason, message = '') => ({ type, status, reason, message })

function explained(replicas, currentMetrics, conditions: object[] = [], metrics = [utilization('cpu', 50)]) {
  const status = { currentReplicas: replicas, desiredReplicas: 0, currentMetrics, conditions }
  return explain({ ...autoscaler({ metrics }), status } as any, { replicas, ready: replicas })
}

test('readings are matched by identity, and are unknown without a status', () => {
  const hpa: any = autoscaler({ metrics: [utilization('cpu', 60), average('memory', '512Mi')] })
  const memory = { type: 'Resource', resource: { name: 'memory', current: { averageValue: '314572800000m' } } }
  const shown = (status) => metricReadings({ ...hpa, status }).map(({ current, target }) => [current, target])
  expect(shown({ currentMetrics: [memory, { type: '' }] })).toEqual([
    [undefined, '60%'],
    ['300Mi', '512Mi'],
  ])
  expect(shown(undefined)).toEqual([
    [undefined, '60%'],
    [undefined, '512Mi'],
  ])
  expect(explain(hpa, { replicas: 2, ready: 2 }).why).toContain('first reading')
})

test('metrics of one name are told apart by their selectors', () => {
  const metric = (queue) => ({ name: 'depth', selector: { matchLabels: { queue } } })
  const metrics = ['a', 'b'].map((queue) => ({
    type: 'External',
    external: { metric: metric(queue), target: { type: 'Value', value: '5' } },
  }))
  const { readings } = explained(
    2,
    [{ type: 'External', external: { metric: metric('b'), current: { value: '7' } } }],
    [],
    metrics as any,
  )
  expect(readings.map(({ label, current }) => [label, current])).toEqual([
    ['depth{queue=a}', undefined],
    ['depth{queue=b}', '7'],
  ])
})

test('says why the count is what it is', () => {
  expect(explained(3, [cpuAt(52)])).toMatchObject({
    tone: 'ok',
    why: 'CPU is at 52% against a target of 50%: close enough to stay at 3 pods.',
    holds: [],
  })
})

test('says what holds it back, and what to do', () => {
  const capped = explained(6, [cpuAt(100)], [condition('ScalingLimited', 'True', 'TooManyReplicas')])
  expect(capped).toMatchObject({ tone: 'warning', why: expect.stringContaining('calls for 12 pods') })
  expect(capped.holds[0].advice).toContain('Raise the maximum')
  expect(explained(6, [cpuAt(20)], [condition('AbleToScale', 'True', 'ScaleDownStabilized')]).holds[0].text).toContain(
    '5 min',
  )
  expect(explained(2, [cpuAt(50), { type: '' }], [], [utilization('cpu', 50), external('q')]).holds[0].text).toContain(
    'q has no reading',
  )
})

test('a missing request is a failure with its cure, and 0 is a pause', () => {
  const failed = condition('ScalingActive', 'False', 'FailedGetResourceMetric', 'missing request for cpu')
  expect(explained(2, [], [failed])).toMatchObject({
    tone: 'failing',
    holds: [{ advice: expect.stringContaining('request') }],
  })
  expect(explained(0, [cpuAt(90)], [failed]).why).toBe('Autoscaling is paused.')
})

test('under a quota it counts the pods that exist, and names the quota', () => {
  const hpa: any = {
    ...autoscaler({ metrics: [utilization('cpu', 50)] }),
    status: { currentReplicas: 8, currentMetrics: [cpuAt(80)] },
  }
  expect(explain(hpa, { replicas: 8, ready: 5 }, { name: 'team', resource: 'pods', pods: 5 })).toMatchObject({
    tone: 'warning',
    why: expect.stringContaining('calls for 8 pods'),
    holds: [{ text: 'ResourceQuota team holds only 5 of the 8 pods asked for (pods).' }],
  })
})
