import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { changeBeforeTopic } from '@/lib/core/live/page-topics'
import { createEngine } from '@/lib/engine/engine'
import { fileStore } from '@/lib/engine/store/file-store'
import { partsFromSettings } from '@/lib/server/engine'
import { callerFor } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually, hpa, manifest, pod, service } from '@/test/cluster'

const cluster = connect()
const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]

/** Trimtab for someone who has one namespace, so that it records nothing of other tests. */
async function stage() {
  const namespace = await cluster.namespace()
  const { kubeconfig } = await cluster.user(namespace, rules)
  const folder = mkdtempSync(join(tmpdir(), 'trimtab-timeline-'))
  const engines = []
  onTestFinished(async () => {
    for (const engine of engines) engine.close()
    await eventually(() => (rmSync(folder, { recursive: true, force: true }), true))
  })
  async function start() {
    const openStore = (collection) => fileStore(join(folder, collection))
    const engine = createEngine({ ...partsFromSettings(), openStore, connect: undefined, recordsTimeline: true })
    engines.push(engine)
    const portal = await portalFor(kubeconfig, engine)
    const read = (app?, more = {}) =>
      engine.readTimeline(portal.caller, {
        namespace,
        app: app && { kind: app.kind, name: app.metadata.name },
        count: 100,
        ...more,
      })
    const find = (app, words: RegExp) =>
      eventually(async () => (await read(app)).entries.find(({ summary }) => words.test(summary)) ?? false)
    await eventually(async () => (await read()).gaps[0].to !== undefined)
    return { ...portal, read, find }
  }
  const stored = () =>
    readdirSync(join(folder, 'timeline'))
      .map((file) => readFileSync(join(folder, 'timeline', file), 'utf8'))
      .join()
  return { namespace, start, stored }
}

const withEnv = (namespace, env, image?) =>
  deployment(namespace, 'web', {
    image,
    container: { env: Object.entries(env).map(([name, value]) => ({ name, value })) },
  })

test('a write made elsewhere shows who changed which field, keeps no env value, and can be reverted', async () => {
  const { namespace, start, stored } = await stage()
  const app = await cluster.ready(await cluster.apply(withEnv(namespace, { MODE: 'old-value', GONE: 'gone-value' })))
  const portal = await start()
  await cluster.apply(withEnv(namespace, { MODE: 'new-value' }, 'web:2'))
  const write = await portal.find(app, /^Changed/)
  expect(write).toMatchObject({
    type: 'write',
    by: 'test',
    object: targetOf(app),
    fields: expect.arrayContaining([
      expect.objectContaining({
        path: '/spec/template/spec/containers/0/image',
        before: 'registry.example.com/app:1.0',
        after: 'web:2',
      }),
      expect.objectContaining({
        variables: [
          { name: 'MODE', change: 'changed' },
          { name: 'GONE', change: 'removed' },
        ],
      }),
    ]),
  })
  await portal.find(app, /^Rolled out revision 2/)
  expect(await portal.read(app, { id: write.id })).toMatchObject({
    values: {
      value: [
        { name: 'MODE', before: 'old-value', after: 'new-value' },
        { name: 'GONE', before: 'gone-value' },
      ],
    },
  })
  expect(
    (await portal.engine.readTimeline(portal.caller, changeBeforeTopic(targetOf(app), Date.now()))).entries,
  ).toEqual([write])

  const addition = [
    { op: 'add', path: '/spec/template/spec/containers/0/env/-', value: { name: 'LATER', value: 'later-value' } },
  ]
  await cluster.request(
    'PATCH',
    `${await cluster.path(app)}?fieldManager=kubectl-set`,
    addition,
    'application/json-patch+json',
  )
  expect((await portal.find(app, /LATER/)).by).toBe('kubectl-set')

  const change = await portal.change(write.revert)
  expect((await cluster.get(app)).spec.template.spec.containers[0]).toMatchObject({
    image: 'registry.example.com/app:1.0',
    env: [{ value: 'old-value' }, { value: 'gone-value' }, { value: 'later-value' }],
  })
  await portal.find(app, /^Rolled out revision 4/)
  const { entries } = await portal.read(app, { only: 'changes' })
  expect(entries.slice(0, 2)).toMatchObject([{ change: change.id, by: portal.caller.user }, { by: 'kubectl-set' }])
  await eventually(() => stored().includes('LATER'))
  expect(stored() + JSON.stringify([entries, change])).not.toMatch(/\w+-value/)
})

test('it outlives the process and the events, stores what two replicas see once, and shows the gap', async () => {
  const { namespace, start, stored } = await stage()
  const app = await cluster.create(deployment(namespace, 'web', { replicas: 0 }))
  const [one, two] = [await start(), await start()]
  const involvedObject = { apiVersion: 'v1', kind: 'Pod', namespace, name: 'web-bcdfgh245-xxxxx' }
  const event = await cluster.create(
    manifest({ apiVersion: 'v1', kind: 'Event' }, namespace, 'e', {
      type: 'Warning',
      reason: 'Unhealthy',
      message: 'No answer',
      involvedObject,
    }),
  )
  for (const portal of [one, two]) await portal.find(app, /No answer/)
  for (const portal of [one, two]) portal.engine.close()
  await eventually(() => stored().includes('No answer'))
  await cluster.delete(event)
  const closedAt = Date.now()
  // The cluster keeps the time of a write in whole seconds.
  await eventually(() => Math.floor(Date.now() / 1000) > closedAt / 1000)
  await cluster.apply(deployment(namespace, 'web', { replicas: 0, image: 'web:2' }), 'pipeline')

  const { entries, gaps } = await (await start()).read(app)
  expect(entries).toContainEqual(expect.objectContaining({ type: 'warning', summary: 'Unhealthy: No answer' }))
  expect(entries[0]).toMatchObject({ by: 'pipeline', summary: expect.stringContaining('did not see what changed') })
  expect(gaps[0].from < entries[0].at && entries[0].at < gaps[0].to).toBe(true)
  expect(stored().match(/No answer/g)).toHaveLength(1)
})

test('it tells of autoscaler moves, restarts and deletions, each only to those who may list that kind', async () => {
  const { namespace, start } = await stage()
  const portal = await start()
  const [app, other] = [
    await cluster.create(deployment(namespace, 'web')),
    await cluster.create(deployment(namespace, 'web-admin', { replicas: 0 })),
  ]
  await cluster.create(hpa(namespace, 'web', { spec: { minReplicas: 2 } }))
  expect(await portal.find(app, /from 1 to 2/)).toMatchObject({ type: 'autoscale' })
  await cluster.delete(await cluster.create(service(namespace, 'web')))
  await portal.find(app, /^Deleted Service web/)
  const lone = await cluster.create(pod(namespace, 'lone', { frozen: true }))
  const lastState = { terminated: { reason: 'OOMKilled', exitCode: 137 } }
  const containerStatuses = [{ name: 'app', image: 'a', imageID: '', ready: false, restartCount: 1, lastState }]
  await cluster.request(
    'PATCH',
    `${await cluster.path(lone)}/status`,
    { status: { containerStatuses } },
    'application/merge-patch+json',
  )
  await portal.find(undefined, /Pod lone restarted after OOMKilled/)
  expect((await portal.read(other)).entries.map(({ summary }) => summary)).toEqual(['Created Deployment web-admin.'])

  const readAs = async (resources: string[]) => {
    const { kubeconfig } = await cluster.user(namespace, [{ apiGroups: [''], resources, verbs: ['get', 'list'] }])
    return portal.engine.readTimeline(
      { ...(await callerFor(kubeconfig)), watcher: portal.caller },
      { namespace, count: 100 },
    )
  }
  const { entries, unread } = await readAs(['services'])
  expect(entries.map(({ summary }) => summary)).toEqual(['Deleted Service web.', 'Created Service web.'])
  expect(unread).toContain('Deployment')
  await expect(readAs(['configmaps'])).rejects.toMatchObject({ status: 403 })
})
