import { expect, test } from 'vitest'
import { foldEvents } from './fold'
import { madeBy, toHappening } from './happening'

const workload = (kind, name) => ({ apiVersion: 'apps/v1', kind, metadata: { name } })
const event = (name, message, rest = {}) =>
  toHappening({ metadata: {}, involvedObject: { kind: 'Pod', name }, reason: 'BackOff', message, ...rest } as any)

test.for([
  ['Deployment', 'Pod', 'web-7d9c5b6f48-x2x4z', true],
  ['Deployment', 'ReplicaSet', 'web-7d9c5b6f48', true],
  ['Deployment', 'Pod', 'web-db-7d9c5b6f48-x2x4z', false],
  ['Deployment', 'Pod', 'web-canary-x2x4z', false],
  ['Deployment', 'Pod', 'web-0', false],
  ['StatefulSet', 'Pod', 'web-12', true],
  ['StatefulSet', 'Pod', 'web-db-0', false],
  ['DaemonSet', 'Pod', 'web-x2x4z', true],
] as const)('%s web made %s %s: %s', ([maker, kind, name, made]) => {
  expect(madeBy(workload(maker, 'web'))({ kind, name })).toBe(made)
})

test('repeats fold across a workload’s pods, whatever their names, uids and addresses', () => {
  const said = (pod, digit) => `${pod}_shop(${digit}0000000-0000-0000-0000-000000000000) at 10.0.0.${digit}:80 failed`
  const events = [
    event('web-1', said('web-1', 1), { count: 3 }),
    event('web-0', said('web-0', 2), { count: 4 }),
    event('web-0', 'Something else'),
    event('db-0', said('db-0', 3)),
  ]
  expect(foldEvents(events, [workload('StatefulSet', 'web'), workload('StatefulSet', 'db')])).toMatchObject([
    { name: 'web-1', count: 7, objects: 2, message: said('web-1', 1) },
    { name: 'web-0', count: 1, objects: 1 },
    { name: 'db-0', count: 1 },
  ])
})

test('an event of the newer API has its times and count in a series', () => {
  const series = { count: 9, lastObservedTime: '2026-01-01T10:05:00.000000Z' }
  const rest = { eventTime: '2026-01-01T10:00:00.000000Z', firstTimestamp: null, lastTimestamp: null, series }
  const { count, firstAt, lastAt } = event('web-0', '', rest)
  expect([count, lastAt - firstAt]).toEqual([9, 300_000])
})
