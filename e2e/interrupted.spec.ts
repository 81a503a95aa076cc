import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { awx, DEPLOYMENT, deployment, eventually, manifest, ROUTE, service, type TestCluster } from '../test/cluster'
import { INGRESS } from '../test/exposure'
import { type FaultProxy, type Seen, startProxy } from '../test/proxy'
import { applyReview, open } from './support/pages'
import { expect, test } from './support/test'

const values = { image: 'registry.example.com/app:1', port: 8080, env: { KEY: 'not-for-the-history' } }
const route = (ns: string) =>
  manifest(ROUTE, ns, 'shop', { spec: { host: `${ns}.example.com`, to: { kind: 'Service', name: 'shop' } } })

/** Each kind of change: what it starts from, and the intent. `done` applies a change beforehand. */
const KINDS = {
  scale: async ({ app }) => ({ type: 'scale', target: await app(), replicas: 1 }),
  stop: async ({ app }) => ({ type: 'stop', target: await app(1) }),
  start: async ({ app }) => ({ type: 'start', target: await app() }),
  restart: async ({ app }) => ({ type: 'restart', target: await app(1) }),
  'delete-pod': async ({ app, cluster, ns }) => {
    const [pod] = await cluster.podsOf(await app(1))
    return { type: 'delete-pod', target: { kind: 'Pod', namespace: ns, name: pod.metadata.name } }
  },
  'service-type': async ({ make, ns }) => ({
    type: 'service-type',
    target: await make(service(ns, 'shop')),
    to: 'NodePort',
  }),
  'entry-point': async ({ make, ns }) => {
    await make(service(ns, 'shop'))
    return { type: 'entry-point', target: await make(route(ns)), to: 'Ingress' }
  },
  'awx-entry-point': async ({ make, cluster, ns }) => {
    const target = await make(awx(ns, 'shop', { spec: { ingress_type: 'Route', route_host: `${ns}.example.com` } }))
    await eventually(() => cluster.get({ ...ROUTE, namespace: ns, name: 'shop' }))
    return { type: 'entry-point', target, to: 'Ingress' }
  },
  autoscale: async ({ app }) => ({ type: 'autoscale', target: await app(1), spec: { minReplicas: 1, maxReplicas: 3 } }),
  configure: async ({ app }) => ({ type: 'configure', target: await app(), settings: { env: values.env } }),
  deploy: async ({ ns }) => ({ type: 'deploy', namespace: ns, template: 'web-app', name: 'shop', values }),
  remove: async ({ done, ns }) => {
    await done({ type: 'deploy', namespace: ns, template: 'web-app', name: 'shop', values })
    return { type: 'remove', target: { ...DEPLOYMENT, namespace: ns, name: 'shop' } }
  },
  undo: async ({ app, done }) => ({
    type: 'undo',
    change: (await done({ type: 'scale', target: await app(), replicas: 1 })).id,
  }),
}

const isWrite = (ns: string, { method, url, body }: Seen) =>
  method !== 'GET' && url.includes(`/${ns}/`) && !(url + body).includes('dryRun')

async function consented(api, intent) {
  const { body } = await api('/api/v1/changes?dryRun=true', intent)
  expect(body.error).toBeUndefined()
  return {
    steps: body.steps.filter(({ verb }) => verb !== 'wait'),
    intent: { ...intent, accept: body.warnings.map(({ code }) => code) },
  }
}

async function prepare(kind: string, cluster: TestCluster, api) {
  const ns = await cluster.namespace()
  const make = async (object) => {
    const { apiVersion, kind, metadata } = await cluster.create(object)
    return { apiVersion, kind, namespace: ns, name: metadata.name }
  }
  const app = async (replicas = 0) => {
    const target = await make(deployment(ns, 'shop', { replicas }))
    return cluster.ready(target).then(() => target)
  }
  const done = async (intent) => {
    const { body } = await api('/api/v1/changes', (await consented(api, intent)).intent)
    await eventually(async () => (await api(`/api/v1/changes/${body.id}`)).body.state === 'done')
    return body
  }
  return { kind, ns, ...(await consented(api, await KINDS[kind]({ ns, cluster, make, app, done }))) }
}

/** Lets a change run up to a write, or just through it with the reply lost, and resolves once it hangs there. */
function cut(
  proxy: FaultProxy,
  ns: string,
  object: { kind: string; name: string },
  through: boolean,
  lifts: (() => void)[],
) {
  const plural = object.kind.toLowerCase()
  const isIt = (seen: Seen) =>
    isWrite(ns, seen) && seen.path.includes(`/${plural}`) && (seen.url + seen.body).includes(object.name)
  return new Promise<void>((hangs) => {
    const hold = (match) => lifts.push(proxy.before(match, () => new Promise(() => hangs()), Infinity))
    if (through) proxy.loseReply((seen) => isIt(seen) && Boolean(hold(({ url }) => url.includes(`/${ns}/`))))
    else hold(isIt)
  })
}

test('kill -9 before or after any write of any kind of change leaves it interrupted, and Finish completes it', async ({
  page,
  cluster,
  start,
}) => {
  test.setTimeout(400_000)
  const stateDir = mkdtempSync(join(tmpdir(), 'trimtab-killed-'))
  const proxy = await startProxy(cluster.kubeconfig)
  const first = await start(['--kubeconfig', proxy.kubeconfig], { stateDir })
  const scenes = await Promise.all(
    Object.keys(KINDS).map(async (kind) => {
      const probe = await prepare(kind, cluster, first.api)
      const cuts = probe.steps.flatMap((_, index) => [false, true].map((through) => ({ index, through })))
      return Promise.all(
        cuts.map(async (where, number) => ({
          ...where,
          ...(number === 0 ? probe : await prepare(kind, cluster, first.api)),
        })),
      )
    }),
  ).then((groups) => groups.flat())

  const lifts = []
  await Promise.all(
    scenes.map(({ ns, intent, steps, index, through }) => {
      const hanging = cut(proxy, ns, steps[index].object, through, lifts)
      first.api('/api/v1/changes', intent).catch(() => {})
      return hanging
    }),
  )
  await first.stop('SIGKILL')
  for (const lift of lifts) lift()

  const second = await start(['--kubeconfig', proxy.kubeconfig], { stateDir })
  const changes = await Promise.all(
    scenes.map(async ({ kind, ns, index, through }) => {
      const [change] = (await second.api(`/api/v1/changes?namespace=${ns}`)).body.changes
      expect(change?.state, `${kind}, write ${index}, through: ${through}`).toBe('interrupted')
      expect(JSON.stringify(change)).not.toContain(values.env.KEY)
      if (kind.endsWith('entry-point'))
        expect([...(await cluster.list(ROUTE, ns)), ...(await cluster.list(INGRESS, ns))]).not.toEqual([])
      return change
    }),
  )

  await open(page, `${second.url}/changes?change=${changes[0].id}&token=${second.token}`)
  await page.getByRole('button', { name: 'Finish', exact: true }).click()
  await applyReview(page, 'Scale Deployment shop from 0 to 1.')

  await Promise.all(
    scenes.slice(1).map(async ({ kind, ns, steps, index, through }, number) => {
      const [what, path] = [`${kind}, write ${index}, through: ${through}`, `/api/v1/changes/${changes[number + 1].id}`]
      const { body: review } = await second.api(`${path}/finish?dryRun=true`, {})
      const reply = await second.api(`${path}/finish`, { accept: review.warnings?.map(({ code }) => code) })
      expect(reply.body.error, what).toBeUndefined()
      await expect
        .poll(async () => (await second.api(path)).body, { message: what, timeout: 120_000 })
        .toMatchObject({ state: 'done' })
      // Each step is in the record once, and what was written before the kill was not sent again.
      const written = (await second.api(path)).body.steps.filter(({ verb }) => verb !== 'wait')
      expect(
        written.map(({ verb, object }) => [verb, object]),
        what,
      ).toEqual(steps.map(({ verb, object }) => [verb, object]))
      if (kind === 'restart')
        expect((await cluster.get({ ...DEPLOYMENT, namespace: ns, name: 'shop' })).metadata.generation).toBe(2)
      if (kind.endsWith('entry-point'))
        expect([(await cluster.list(ROUTE, ns)).length, (await cluster.list(INGRESS, ns)).length], what).toEqual([0, 1])
    }),
  )
  await Promise.all([second.stop(), proxy.close()])
  rmSync(stateDir, { recursive: true })
})
