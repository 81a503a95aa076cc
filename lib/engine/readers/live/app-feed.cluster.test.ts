import { test } from 'vitest'
import { portalFor } from '@/test/changes'
import {
  CONFIG_MAP,
  connect,
  deployment,
  eventually,
  hpa,
  manifest,
  pod,
  quota,
  service,
  statefulSet,
} from '@/test/cluster'
import { hostIn, ingress } from '@/test/exposure'
import { grantPods } from './pod-feeds'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

/** The app's row on the home page, and the headline of its own page. */
async function watch(app, onTestFinished) {
  const grant = await portal.engine.grant(portal.caller, { type: 'apps', namespace: app.metadata.namespace, count: 10 })
  const feed: any = grant.open(() => {})
  onTestFinished(() => feed.close())
  return async () => ({
    ...feed.read()?.rows[0],
    headline: (await portal.view('diagnosis', app)).findings[0]?.headline,
  })
}

test.concurrent(
  'a Service that selects no pod shows on both pages, until it is mended',
  async ({ expect, onTestFinished }) => {
    const namespace = await cluster.namespace('health')
    const app = await cluster.create(deployment(namespace, 'web'))
    const made = await cluster.create(service(namespace, 'web'))
    await cluster.patch(made, { spec: { selector: { tier: 'typo' } } })
    const pages = await watch(app, onTestFinished)
    const headline = 'Service web selects no pod, so its requests go nowhere.'
    await eventually(async () => expect(await pages()).toMatchObject({ health: 'failing', note: headline, headline }))
    await cluster.patch(made, { spec: { selector: { tier: null } } })
    await eventually(async () => expect(await pages()).toMatchObject({ health: 'ok', headline: undefined }))
  },
)

test.concurrent('a cause that only events tell reaches the home page', async ({ expect, onTestFinished }) => {
  const namespace = await cluster.namespace('health')
  const limit = await cluster.create(quota(namespace, { pods: '1' }))
  await eventually(async () => Boolean((await cluster.get(limit)).status.hard))
  const pages = await watch(await cluster.create(statefulSet(namespace, 'db', { replicas: 2 })), onTestFinished)
  const headline = 'Quota quota has no room for another pod: pods is at 1 of 1.'
  await eventually(async () => expect(await pages()).toMatchObject({ health: 'failing', note: headline, headline }))
})

test.concurrent('the list and the search follow what surrounds an app', async ({ expect, onTestFinished }) => {
  const namespace = await cluster.namespace('links')
  const shop = deployment(namespace, 'shop', { container: { envFrom: [{ configMapRef: { name: 'shop-env' } }] } })
  shop.metadata.annotations = { 'meta.helm.sh/release-name': 'shop' }
  const [entry] = await Promise.all(
    [
      ingress(namespace, 'shop'),
      ...['shop-env', 'shop-old'].map((name) => manifest(CONFIG_MAP, namespace, name)),
      shop,
      service(namespace, 'shop'),
      hpa(namespace, 'shop'),
      deployment(namespace, 'audit', { replicas: 0 }),
    ].map((object) => cluster.create(object)),
  )
  async function follow(topic) {
    const feed: any = (await portal.engine.grant(portal.caller, topic)).open(() => {})
    onTestFinished(() => feed.close())
    return () => feed.read()
  }
  const list = await follow({ type: 'apps', namespace, count: 10, sort: 'public' })
  const linked = { name: 'shop', public: [hostIn(namespace)], autoscaled: { min: 1 }, source: 'Helm shop' }
  await eventually(async () => expect(await list()).toMatchObject({ rows: [linked, { name: 'audit' }] }))

  const app = { name: 'shop' }
  await eventually(async () =>
    expect(await (await follow({ type: 'search', text: `https://${hostIn(namespace)}/cart` }))()).toMatchObject({
      found: [{ kind: 'Host', app }],
    }),
  )
  const search = await follow({ type: 'search', text: `shop ${namespace}` })
  await eventually(async () =>
    expect(await search()?.found.filter(({ kind }) => kind !== 'Host')).toMatchObject([
      { kind: 'Service', app },
      { name: 'shop-env', app },
      { name: 'shop-old', app: undefined },
    ]),
  )

  await cluster.delete(entry)
  await eventually(async () => expect(await list().rows.map((row) => row.public)).toEqual([undefined, undefined]))
})

test.concurrent('an unready pod turns failing by the clock alone', async ({ expect, onTestFinished }) => {
  const namespace = await cluster.namespace('health')
  const container = { readinessProbe: { tcpSocket: { port: 80 } } }
  const made = await cluster.create(pod(namespace, 'web', { frozen: true, container }))
  const state = { running: { startedAt: new Date(Date.now() - 54_000).toISOString().replace(/\.\d+/, '') } }
  const containerStatuses = [{ name: 'app', image: 'app', ready: false, restartCount: 0, state }]
  await cluster.setStatus(made, { phase: 'Running', containerStatuses })
  const feed = (await grantPods(portal.caller, { type: 'pods', namespace, count: 10 })).open(() => {})
  onTestFinished(() => feed.close())
  await eventually(async () =>
    expect(await feed.read()).toMatchObject({ rows: [{ health: 'failing' }], counts: { failing: 1, progressing: 0 } }),
  )
})
