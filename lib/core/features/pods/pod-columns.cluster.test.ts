import fc from 'fast-check'
import { expect, it } from 'vitest'
import { formatAge } from '@/lib/core/model/duration'
import { request } from '@/lib/engine/readers/kube/request'
import { callerFor } from '@/test/caller'
import { connect, pod } from '@/test/cluster'
import { formatRestarts } from './pod-columns'
import { podRow } from './pod-row'

const PODS = 120
const some = <T>(...choices: T[]) => fc.constantFrom(...choices)
const secondsAgo = (seconds) => new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, '')

const terminated = fc.record({
  exitCode: some(0, 0, 1, 137),
  signal: some(0, 0, 9),
  reason: some('', 'Completed', 'Error', 'OOMKilled'),
})
const containerStatus = fc.record({
  ready: fc.boolean(),
  started: fc.boolean(),
  restartCount: some(0, 0, 1, 7),
  state: fc.oneof(
    fc.constant({ running: {} }),
    fc.record({ waiting: fc.record({ reason: some('', 'PodInitializing', 'ContainerCreating', 'CrashLoopBackOff') }) }),
    fc.record({ terminated }),
  ),
  lastState: some(0, 30, 400, 7000, 20_000, 100_000, 300_000, 5e6, 1e8).map((ago) =>
    ago ? { terminated: { exitCode: 1, finishedAt: secondsAgo(ago) } } : {},
  ),
})
const shape = fc.record({
  inits: fc.array(fc.record({ sidecar: fc.boolean(), status: containerStatus }), { maxLength: 3 }),
  containers: fc.array(containerStatus, { minLength: 1, maxLength: 3 }),
  phase: some('Pending', 'Running', 'Running', 'Succeeded', 'Failed'),
  reason: some('', '', '', 'Evicted', 'NodeLost'),
  initialized: some('True', 'False'),
  ready: some('True', 'False'),
  deleted: some(false, false, true),
})

it('agrees with the API server’s own table on seeded statuses', async () => {
  const cluster = connect()
  const ns = await cluster.namespace()
  const image = 'registry.example.com/app:1'
  await Promise.all(
    fc
      .sample(shape, { seed: 20_261, numRuns: PODS })
      .map(async ({ inits, containers, phase, reason, initialized, ready, deleted }, index) => {
        const initContainers = inits.map(({ sidecar }, n) => ({
          name: `i${n}`,
          image,
          restartPolicy: sidecar ? 'Always' : undefined,
        }))
        const spec = { initContainers, containers: containers.map((_, n) => ({ name: `c${n}`, image })) }
        const made = await cluster.create(
          pod(ns, `p${index}`, { frozen: true, spec, metadata: { finalizers: ['example.com/keep'] } }),
        )
        const status = {
          phase,
          reason,
          conditions: [
            { type: 'Initialized', status: initialized },
            { type: 'Ready', status: ready },
          ],
          initContainerStatuses: inits.map(({ status }, n) => ({ name: `i${n}`, image, ...status })),
          containerStatuses: containers.map((status, n) => ({ name: `c${n}`, image, ...status })),
        }
        await cluster.request('PATCH', `${await cluster.path(made)}/status`, { status }, 'application/merge-patch+json')
        if (deleted) await cluster.delete(made)
      }),
  )

  const caller = await callerFor(cluster.kubeconfig)
  const began = Date.now()
  const { body } = await request<any>(caller, {
    path: `/api/v1/namespaces/${ns}/pods`,
    query: { includeObject: 'Object' },
    accept: 'application/json;as=Table;v=v1;g=meta.k8s.io',
  })
  // The server printed each row at some moment of the request.
  const moments = Array.from(
    { length: Math.ceil((Date.now() - began) / 1000) + 1 },
    (_, second) => began + second * 1000,
  )
  expect(body.rows).toHaveLength(PODS)
  for (const { cells, object } of body.rows) {
    const row = podRow(object)
    expect([row.name, `${row.ready}/${row.total}`, row.status]).toEqual(cells.slice(0, 3))
    expect(moments.map((now) => formatRestarts(row, now))).toContain(cells[3])
    expect(moments.map((now) => formatAge(row.createdAt, now))).toContain(cells[4])
  }
})
