import { describe, expect, it } from 'vitest'
import recorded from '@/test/cases/pod-columns.json'
import { formatRestarts } from './pod-columns'
import { podRow } from './pod-row'

const toRow = (status, spec = {}, metadata = {}) =>
  podRow({ metadata: { name: 'shop', ...metadata }, spec: { containers: [{ name: 'main' }], ...spec }, status } as any)

const running = { name: 'main', ready: true, started: true, restartCount: 0, state: { running: {} } }
const waiting = (reason, restartCount = 0) => ({
  name: 'main',
  ready: false,
  restartCount,
  state: { waiting: { reason } },
})
const ended = (name, exitCode, reason) => ({
  name,
  ready: false,
  restartCount: 0,
  state: { terminated: { exitCode, reason } },
})
const conditions = (ready) => [
  { type: 'Initialized', status: 'True' },
  { type: 'Ready', status: ready },
]

it.for(recorded)('reads as Kubernetes 1.34.3 printed it: $name', ({ pod, observedAt, ready, status, restarts }) => {
  const row = podRow(pod as any)
  expect([`${row.ready}/${row.total}`, row.status, formatRestarts(row, Date.parse(observedAt))]).toEqual([
    ready,
    status,
    restarts,
  ])
})

describe('field reports', () => {
  it('a crash loop is failing, though its phase is Running', () => {
    const row = toRow({
      phase: 'Running',
      conditions: conditions('False'),
      containerStatuses: [waiting('CrashLoopBackOff', 6)],
    })
    expect(row).toMatchObject({ status: 'CrashLoopBackOff', ready: 0, total: 1, restarts: 6, health: 'failing' })
  })

  it('a sidecar counts, and a finished init container does not', () => {
    const initContainerStatuses = [
      { ...ended('migrate', 0, 'Completed'), ready: true },
      { ...running, name: 'mesh' },
    ]
    const row = toRow(
      { phase: 'Running', conditions: conditions('True'), initContainerStatuses, containerStatuses: [running] },
      { initContainers: [{ name: 'migrate' }, { name: 'mesh', restartPolicy: 'Always' }] },
    )
    expect(row).toMatchObject({ status: 'Running', ready: 2, total: 2, health: 'ok' })
  })

  it.for([
    ['Pending', waiting('ContainerCreating')],
    ['Running', running],
  ])('a %s pod on its way out is Terminating', ([phase, container]) => {
    const row = toRow({ phase, containerStatuses: [container] }, {}, { deletionTimestamp: '2026-01-01T10:00:30Z' })
    expect(row).toMatchObject({ status: 'Terminating', health: 'progressing' })
  })
})

it.for([
  [
    'Completed',
    'failing',
    { phase: 'Failed', containerStatuses: [ended('main', 0, 'Completed'), ended('side', 1, 'Error')] },
  ],
  [
    'Completed',
    'failing',
    { phase: 'Running', containerStatuses: [ended('main', 0, 'Completed'), waiting('CrashLoopBackOff')] },
  ],
  ['Completed', 'done', { phase: 'Succeeded', containerStatuses: [ended('main', 0, 'Completed')] }],
  [
    'Running',
    'progressing',
    { phase: 'Running', conditions: conditions('False'), containerStatuses: [{ ...running, ready: false }] },
  ],
  [
    'Pending',
    'failing',
    { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] },
  ],
  ['Pending', 'progressing', { phase: 'Pending' }],
  ['Evicted', 'failing', { phase: 'Failed', reason: 'Evicted' }],
])('health does not rest on STATUS: %s can be %s', ([status, health, given]) => {
  expect(toRow(given)).toMatchObject({ status, health })
})

it.for([
  ['ReplicaSet', 'shop-web-5d8f', 'Deployment/shop-web'],
  ['ReplicaSet', 'bare', 'ReplicaSet/bare'],
  ['StatefulSet', 'db', 'StatefulSet/db'],
])('a pod of %s %s belongs to %s', ([kind, name, workload]) => {
  expect(toRow({}, {}, { labels: { 'pod-template-hash': '5d8f' }, ownerReferences: [{ kind, name }] }).workload).toBe(
    workload,
  )
})
