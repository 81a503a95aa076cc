import { createInterface } from 'node:readline'
import { describe, test } from 'vitest'
import { connect, deployment, eventually, manifest, pod, SECRET } from '@/test/cluster'

const cluster = connect()

async function running(options = {}) {
  const created = await cluster.create(pod(await cluster.namespace(), 'app', options))
  await eventually(async () => (await cluster.get(created)).status.phase === 'Running')
  return created
}

async function logs(of: any, query = ''): Promise<string[]> {
  return (await cluster.request('GET', `${await cluster.path(of)}/log?${query}`)).split('\n').filter(Boolean)
}

describe.concurrent('the kubelet', () => {
  test('runs init containers and sidecars first, and removes a deleted pod', async ({ expect }) => {
    const initContainers = [
      { name: 'proxy', image: 'proxy:1', restartPolicy: 'Always' },
      { name: 'setup', image: 'setup:1' },
    ]
    const app = await running({ spec: { initContainers } })
    expect((await cluster.get(app)).status).toMatchObject({
      podIP: expect.stringMatching(/^10\.244\./),
      initContainerStatuses: [{ started: true, ready: true }, { state: { terminated: { exitCode: 0 } } }],
    })
    await cluster.delete(app)
    await eventually(async () => expect(await cluster.find(app)).toBeUndefined())
  })

  test('completes a Job', async ({ expect }) => {
    const namespace = await cluster.namespace()
    const { template } = deployment(namespace, 'job', { podSpec: { restartPolicy: 'Never' } }).spec
    const job = await cluster.create(
      manifest({ apiVersion: 'batch/v1', kind: 'Job' }, namespace, 'job', { spec: { template } }),
    )
    await eventually(async () => expect(await cluster.get(job)).toMatchObject({ status: { succeeded: 1 } }))
  })

  test('waits for a missing Secret, and leaves a frozen pod alone', async ({ expect }) => {
    const namespace = await cluster.namespace()
    const frozen = await cluster.create(pod(namespace, 'frozen', { frozen: true }))
    const app = await cluster.create(
      pod(namespace, 'app', { container: { envFrom: [{ secretRef: { name: 'late' } }] } }),
    )
    const state = async () => (await cluster.get(app)).status.containerStatuses[0].state
    await eventually(async () =>
      expect(await state()).toEqual({
        waiting: { reason: 'CreateContainerConfigError', message: 'secret "late" not found' },
      }),
    )
    await expect(logs(app)).rejects.toThrow('is waiting to start: CreateContainerConfigError')
    await cluster.create(manifest(SECRET, namespace, 'late'))
    await eventually(async () => expect(await state()).toHaveProperty('running'))
    expect((await cluster.get(frozen)).metadata.resourceVersion).toBe(frozen.metadata.resourceVersion)
  })

  test('serves the same log to every kind of read', async ({ expect }) => {
    const app = await running()
    const followed: string[] = []
    const stream = await cluster.open('GET', `${await cluster.path(app)}/log?follow=true&timestamps=true`)
    for await (const line of createInterface({ input: stream })) if (followed.push(line) === 4) break
    stream.destroy()
    expect((await logs(app, 'timestamps=true')).slice(0, 4)).toEqual(followed)
    expect(followed[0]).toMatch(/^[\d-]+T[\d:]+\.\d{9}Z Starting /)
    expect(await logs(app, 'tailLines=1')).toHaveLength(1)
    expect(await logs(app, 'limitBytes=8')).toEqual(['Starting'])
    const second = `${followed[3]!.slice(0, 19)}Z`
    const since = await logs(app, `timestamps=true&sinceTime=${second}`)
    expect(since).toContain(followed[3])
    expect(since).not.toContain(followed[0])
    await expect(logs(app, 'previous=true')).rejects.toThrow('previous terminated container')
  })

  test("keeps a crashed run's last words, and floods on demand", async ({ expect }) => {
    const app = await running()
    await cluster.setDials(app, { fault: 'crash-loop' })
    await eventually(async () =>
      expect(await logs(app, 'previous=true&tailLines=1')).toEqual([expect.stringContaining('exiting with code 1')]),
    )
    await cluster.setDials(app, { fault: 'log-flood' })
    await eventually(async () =>
      expect(
        await (async () => {
          const lines = await logs(app)
          return lines.length > 1000 && lines.some((line) => line.length > 1e6)
        })(),
      ).toBe(true),
    )
  })
})
