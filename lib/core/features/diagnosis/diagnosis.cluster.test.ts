import { test } from 'vitest'
import { portalFor } from '@/test/changes'
import { connect, deployment, eventually, quota, statefulSet } from '@/test/cluster'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

test.concurrent('a StatefulSet’s refused pod is found from its events', async ({ expect }) => {
  const namespace = await cluster.namespace('diagnosis')
  const limit = await cluster.create(quota(namespace, { pods: '1' }))
  await eventually(async () => Boolean((await cluster.get(limit)).status.hard))
  const app = await cluster.create(statefulSet(namespace, 'db', { replicas: 2 }))
  await eventually(async () =>
    expect((await portal.view('diagnosis', app)).findings).toMatchObject([
      { headline: 'Quota quota has no room for another pod: pods is at 1 of 1.' },
    ]),
  )
})

test.concurrent('a StatefulSet’s eviction outlives its pod', async ({ expect }) => {
  const app = await cluster.create(statefulSet(await cluster.namespace('diagnosis'), 'db'))
  await cluster.ready(app)
  const [before] = await cluster.podsOf(app)
  await cluster.setDials(app, { fault: 'eviction' })
  await eventually(async () => (await cluster.podsOf(app))[0].metadata.uid !== before.metadata.uid)
  await eventually(async () =>
    expect((await portal.view('diagnosis', app)).findings).toMatchObject([{ cause: 'eviction', pods: ['db-0'] }]),
  )
})

test.concurrent('events are the app’s own, folded, and a healthy app has no finding', async ({ expect }) => {
  const namespace = await cluster.namespace('diagnosis')
  const app = await cluster.create(deployment(namespace, 'web', { replicas: 2 }))
  await cluster.create(deployment(namespace, 'web-db', { image: 'registry.example.com/db:missing' }))
  await cluster.ready(app)
  await eventually(async () =>
    expect((await portal.view('events', app)).events.filter(({ reason }) => reason === 'Started')).toMatchObject([
      { count: 2, objects: 2 },
    ]),
  )
  expect(JSON.stringify(await portal.view('events', app))).not.toContain('web-db')
  expect(await portal.view('diagnosis', app)).toEqual({ findings: [], unread: [] })
})

test.concurrent('what the caller may not read is said, and never shown', async ({ expect }) => {
  const namespace = await cluster.namespace('diagnosis')
  const env = [{ name: 'DATABASE_URL', value: 'postgres://app:hunter2@db' }]
  const app = await cluster.create(deployment(namespace, 'web', { container: { env } }))
  const rules = [{ apiGroups: ['', 'apps'], resources: ['pods', 'deployments'], verbs: ['get', 'list'] }]
  const reader = await portalFor((await cluster.user(namespace, rules)).kubeconfig)
  await cluster.ready(app)
  const [pod] = await cluster.podsOf(app)
  const view = await reader.view('pod', { kind: 'Pod', namespace, name: pod.metadata.name })
  expect(view).toMatchObject({ events: undefined, noUsage: 'You may not read this pod’s usage.' })
  expect(view.remove.denied).toContain('You may not delete')
  expect(view.yaml).toContain('DATABASE_URL')
  expect(JSON.stringify(view)).not.toContain('hunter2')

  await cluster.setDials(app, { fault: 'crash-loop' })
  await eventually(async () =>
    expect(await reader.view('diagnosis', app)).toMatchObject({
      unread: ['events', 'Services'],
      findings: [{ log: { lines: [], note: 'You may not read its log.' } }],
    }),
  )
  await expect(reader.view('events', app)).rejects.toMatchObject({ status: 403 })
  await cluster.setDials(app, {})
})
