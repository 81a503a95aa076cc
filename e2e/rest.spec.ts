import { readdirSync } from 'node:fs'
import { createParser } from 'eventsource-parser'
import { awx, deployment, eventually, POD } from '../test/cluster'
import { expect, test } from './support/test'

test('pods, apps and changes have the shapes that scripts rely on', async ({ trimtab: { api }, cluster }) => {
  const namespace = await cluster.namespace()
  await cluster.create(awx(namespace, 'awx'))
  const components = ['web', 'task', 'postgres'].map((name) => ({ name, desired: 1, ready: 1 }))
  await expect
    .poll(async () => (await api(`/api/v1/apps?namespace=${namespace}`)).body)
    .toMatchObject({
      apps: [
        {
          kind: 'AWX',
          namespace,
          name: 'awx',
          components,
          images: expect.arrayContaining([expect.stringContaining('postgres')]),
        },
      ],
    })
  expect((await api(`/api/v1/pods?namespace=${namespace}`)).body.pods).toContainEqual(
    expect.objectContaining({
      uid: expect.any(String),
      namespace,
      ready: 3,
      total: 3,
      status: 'Running',
      restarts: 0,
      health: 'ok',
    }),
  )

  const intent = { type: 'scale', target: { kind: 'Deployment', namespace, name: 'awx-web' }, replicas: 2 }
  const { body: review } = await api('/api/v1/changes?dryRun=true', intent)
  expect(review).toMatchObject({ summary: expect.any(String), owners: expect.any(Array), warnings: [], undoable: true })
  expect(review.steps).toEqual([
    {
      verb: 'patch',
      object: { apiVersion: 'awx.ansible.com/v1beta1', kind: 'AWX', namespace, name: 'awx' },
      verified: true,
      fields: [{ path: '/spec/web_replicas', after: 2 }],
    },
  ])
  expect(review.id).toBeUndefined()
  const { body: change } = await api('/api/v1/changes', { ...intent, reviewHash: review.reviewHash })
  await expect
    .poll(async () => (await api(`/api/v1/changes/${change.id}`)).body)
    .toMatchObject({ state: 'done', user: expect.any(String) })
  expect((await api(`/api/v1/changes?namespace=${namespace}`)).body.changes).toMatchObject([{ id: change.id }])
})

test('a watch sends a snapshot, its status, and then changes', async ({ trimtab: { url, token }, cluster }) => {
  const namespace = await cluster.namespace()
  const leave = new AbortController()
  const response = await fetch(`${url}/api/v1/pods?watch=true&namespace=${namespace}`, {
    headers: { authorization: `Bearer ${token}` },
    signal: leave.signal,
  })
  const events: any[] = []
  const parser = createParser({ onEvent: ({ event, data }) => events.push({ event, ...JSON.parse(data) }) })
  response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: parser.feed }))
    .catch(() => {})
  await expect
    .poll(() => events)
    .toEqual([
      { event: 'pods', reset: true, upsert: [], remove: [] },
      { event: 'status', live: true, since: expect.any(String) },
    ])

  const shop = await cluster.ready(await cluster.create(deployment(namespace, 'shop')))
  const [{ metadata }] = await cluster.list(POD, namespace)
  await eventually(() => events.some(({ upsert }) => upsert?.[0]?.status === 'Running'))
  await cluster.delete(shop)
  await eventually(() => events.some(({ remove }) => remove?.includes(metadata.uid)))
  leave.abort()
})

test('bad input is refused by name, and writes nothing', async ({ trimtab: { api, url, token }, cluster }) => {
  const namespace = await cluster.namespace()
  const shop = await cluster.create(deployment(namespace, 'shop'))
  const intent = { type: 'scale', target: { kind: 'Deployment', namespace, name: 'shop' }, replicas: 2 }
  const cases = [
    ['?dryrun=true', intent, 400, 'dryrun'],
    ['?dryRun=', intent, 400, 'dryRun'],
    ['?dryRun=true&dryRun=false', intent, 400, 'dryRun'],
    ['', { ...intent, dryRun: true }, 400, 'dryRun'],
    ['', { ...intent, type: 'grow' }, 400, 'type'],
    ['', { ...intent, replicas: '2' }, 400, 'replicas'],
    ['', { ...intent, target: { ...intent.target, name: '../secrets' } }, 400, 'target.name'],
    ['', { ...intent, target: { ...intent.target, kind: 'Gadget' } }, 404, 'target.kind'],
    ['', { ...intent, reviewHash: 'old' }, 409, 'reviewHash'],
    ['', { type: 'undo', change: '../seal' }, 404, undefined],
    ['', { type: 'stop' }, 400, 'target'],
    ['/a/b/c', intent, 404, undefined],
    ['?cluster=other', intent, 404, undefined],
    ['', { ...intent, padding: 'x'.repeat(1024 * 1024) }, 413, undefined],
  ] as const
  for (const [query, body, status, field] of cases) {
    const reply = await api(`/api/v1/changes${query}`, body)
    expect(
      [reply.status, reply.body.error.code, reply.body.error.message],
      query + JSON.stringify(body).slice(0, 200),
    ).toEqual([status, expect.any(String), expect.any(String)])
    if (field) expect(reply.body.error.field).toBe(field)
  }
  for (const [body, code] of [
    ['{"type":', 'bad-json'],
    ['['.repeat(50_000) + ']'.repeat(50_000), 'too-deep'],
  ]) {
    const reply = await fetch(`${url}/api/v1/changes`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body,
    })
    expect([reply.status, (await reply.json()).error.code]).toEqual([400, code])
  }
  expect((await cluster.get(shop)).metadata.generation).toBe(1)
})

test('the OpenAPI document has every public route', async ({ trimtab: { api } }) => {
  const routes = readdirSync('app/api/v1', { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('route.ts'),
  )
  const paths = routes.map((file) => `/api/v1/${file.replace('/route.ts', '').replace(/\[(\w+)\]/, '{$1}')}`)
  const { body } = await api('/api/v1/openapi.json')
  expect(Object.keys(body.paths).sort()).toEqual(paths.sort())
  expect(JSON.stringify(body.paths['/api/v1/changes'].post.requestBody)).toContain('"const":"scale"')
})
