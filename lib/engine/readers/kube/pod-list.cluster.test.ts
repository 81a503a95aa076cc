import fc from 'fast-check'
import { expect, it } from 'vitest'
import { podRow } from '@/lib/core/features/pods/pod-row'
import { sightRestart } from '@/lib/core/features/timeline/sightings'
import { callerFor } from '@/test/caller'
import { connect, pod } from '@/test/cluster'
import { listAll, listPages } from './list-and-watch'
import { POD_LIST } from './pod-list'

const PODS = 150
const cluster = connect()
const some = <T>(...choices: T[]) => fc.constantFrom(...choices)
const moment = some('2026-01-01T10:00:00Z', '2026-03-04T05:06:07Z', undefined)

const terminated = fc.record({
  exitCode: some(0, 1, 137, -1_073_741_510),
  signal: some(0, 9),
  reason: some('', 'Completed', 'OOMKilled'),
  finishedAt: moment,
})
const waiting = some(
  { reason: 'ContainerCreating' },
  { reason: 'CrashLoopBackOff' },
  { reason: 'ErrImagePull', message: 'registry.example.com/denied:1: not found' },
  { reason: 'CreateContainerConfigError', message: 'secret "clé" not found' },
)
const running = fc.record({ running: fc.record({ startedAt: moment }) })
const probe = some(undefined, {
  tcpSocket: { port: 80 },
  initialDelaySeconds: 7,
  periodSeconds: 3,
  failureThreshold: 9,
})
const container = fc.record({
  spec: fc.record({
    resources: some({}, { requests: { cpu: '100m', memory: '64Mi' }, limits: { cpu: '1', memory: '1Gi' } }),
    readinessProbe: probe,
    startupProbe: probe,
  }),
  status: fc.record({
    ready: fc.boolean(),
    started: some(true, false, undefined),
    restartCount: some(0, 1, 300),
    state: fc.oneof(running, running, fc.record({ waiting }), fc.record({ terminated })),
    lastState: fc.oneof(fc.constant({}), fc.record({ terminated })),
  }),
})
const shape = fc.record({
  init: fc.option(fc.tuple(container, fc.boolean()), { freq: 2 }),
  containers: fc.array(container, { minLength: 1, maxLength: 2 }),
  restartPolicy: some('Always', 'Never'),
  resources: some(undefined, undefined, { requests: { cpu: '3', memory: '3Gi' }, limits: { cpu: '4', memory: '4Gi' } }),
  phase: some('Pending', 'Running', 'Running', 'Running', 'Succeeded', 'Failed'),
  cause: some(
    {},
    {},
    {},
    { reason: 'Evicted', message: 'The node was low on resource: memory.' },
    { reason: 'NodeLost' },
  ),
  condition: some(
    { type: 'Ready', status: 'True' },
    { type: 'Ready', status: 'False', reason: 'ReadinessGatesNotReady' },
    { type: 'ContainersReady', status: 'False' },
    { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '0/3 nodes: 3 Insufficient cpu.' },
  ),
  deleted: some(false, false, false, true),
})

async function make(ns, given, index) {
  const image = 'registry.example.com/denied:1'
  const [init, sidecar] = given.init ?? []
  const owner = { apiVersion: 'example.com/v1', uid: crypto.randomUUID() }
  const made = await cluster.create(
    pod(ns, `p${index}`, {
      frozen: true,
      metadata: {
        labels: { 'pod-template-hash': '5d8f', empty: '' },
        finalizers: ['example.com/keep'],
        ownerReferences: [
          { ...owner, kind: 'Other', name: 'other' },
          { ...owner, uid: crypto.randomUUID(), kind: 'ReplicaSet', name: 'shop-5d8f', controller: index % 2 === 0 },
        ],
      },
      spec: {
        restartPolicy: given.restartPolicy,
        resources: given.resources,
        initContainers: init && [{ name: 'i', image, ...(sidecar && { ...init.spec, restartPolicy: 'Always' }) }],
        containers: given.containers.map(({ spec }, n) => ({ name: `c${n}`, image, ...spec })),
      },
    }),
  )
  const status = {
    phase: given.phase,
    ...given.cause,
    podIP: '10.1.2.3',
    conditions: [{ ...given.condition, lastTransitionTime: '2030-01-01T00:00:00Z' }],
    initContainerStatuses: init && [{ name: 'i', image, ...init.status }],
    containerStatuses: given.containers.map(({ status }, n) => ({ name: `c${n}`, image, ...status })),
  }
  await cluster.request('PATCH', `${await cluster.path(made)}/status`, { status }, 'application/merge-patch+json')
  if (given.deleted) await cluster.delete(made)
}

it('gives the rows and restarts that the whole pods give, on seeded statuses', async () => {
  const [ns, caller] = await Promise.all([cluster.namespace(), callerFor(cluster.kubeconfig)])
  await Promise.all(fc.sample(shape, { seed: 19, numRuns: PODS }).map((given, index) => make(ns, given, index)))
  const path = `/api/v1/namespaces/${ns}/pods`
  const pages = []
  for await (const page of listPages<any>({ caller, path, protobuf: POD_LIST }, 100)) pages.push(page)
  expect(pages.map(({ items, metadata }) => [items.length, metadata.remainingItemCount])).toEqual([
    [100, 50],
    [50, undefined],
  ])

  const [listed, whole] = [pages.flatMap(({ items }) => items), await listAll<any>(caller, { path })]
  expect(listed[0].metadata.finalizers).toBeUndefined()
  const shown = (one) => [podRow(one), sightRestart({ ...one, apiVersion: 'v1', kind: 'Pod' }, undefined, 0)]
  expect(listed.map(shown)).toEqual(whole.map(shown))
  expect(new Set(whole.map((one) => podRow(one).trouble?.headline)).size).toBeGreaterThan(15)
})

it('reads an empty list, and the words of a refusal', async () => {
  const [ns, caller] = await Promise.all([cluster.namespace(), callerFor(cluster.kubeconfig)])
  const call = { path: `/api/v1/namespaces/${ns}/pods`, protobuf: POD_LIST }
  expect(await listAll(caller, call)).toEqual([])
  await expect(listAll(caller, { ...call, query: { fieldSelector: 'colour=red' } })).rejects.toThrow(
    'field label not supported: colour',
  )
})
