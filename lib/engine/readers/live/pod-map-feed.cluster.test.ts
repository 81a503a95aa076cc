import { expect, onTestFinished, test } from 'vitest'
import { portalFor } from '@/test/changes'
import { connect, deployment, eventually, pod } from '@/test/cluster'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

async function follow(topic, { engine, caller } = portal): Promise<() => any> {
  const feed = (await engine.grant(caller, topic)).open(() => {})
  onTestFinished(() => feed.close())
  return () => feed.read()
}

test('the map follows its pods, sends only the group that changed, and names its tiles worst first', async () => {
  const namespace = await cluster.namespace()
  const made = await Promise.all(['a', 'b'].map((name) => cluster.create(pod(namespace, name, { frozen: true }))))
  await cluster.ready(await cluster.create(deployment(namespace, 'web')))
  const query = { namespace, by: 'app', colour: 'health' }
  const map = await follow({ type: 'pod-map', ...query })
  const counts = () => map()?.rows.map((group) => group.counts.join())
  await expect.poll(counts).toEqual(['0,2,0,0', '0,0,1,0'])
  const [, web] = map().rows

  await cluster.setStatus(made[1], { phase: 'Failed' })
  await expect.poll(counts).toEqual(['1,1,0,0', '0,0,1,0'])
  expect(map().rows[1]).toBe(web)
  const tiles = await follow({ type: 'map-tiles', ...query, group: map().rows[0].key, count: 10 })
  expect(tiles().rows.map(({ name }) => name)).toEqual(['b', 'a'])
  for (const one of made) await cluster.delete(one, { gracePeriodSeconds: 0 })
  await expect.poll(counts).toEqual(['0,0,1,0'])
})

test('usage colours the map and sorts the list, and is not lent to someone who may not read it', async () => {
  const namespace = await cluster.namespace()
  const sized = (name, memory, limit) =>
    pod(namespace, name, { container: { resources: { requests: { memory }, limits: { memory: limit } } } })
  await Promise.all([sized('roomy', '64Mi', '1Gi'), sized('tight', '256Mi', '256Mi')].map((one) => cluster.create(one)))
  await cluster.create(pod(namespace, 'asleep', { frozen: true }))
  const path = `/apis/metrics.k8s.io/v1beta1/namespaces/${namespace}/pods`
  await eventually(async () => (await cluster.request('GET', path)).items.length === 2)

  const list = { namespace, sort: 'memory', descending: true, count: 10 }
  const map = { type: 'pod-map', namespace, by: 'namespace', colour: 'memory' }
  const [pods, usage, tiles] = await Promise.all(
    [{ type: 'pods', ...list }, { type: 'pod-usage', ...list }, map].map((one) => follow(one)),
  )
  await expect.poll(() => pods()?.rows.map(({ name }) => name)).toEqual(['tight', 'roomy', 'asleep'])
  await expect.poll(() => usage()?.byPod[pods().rows[0].uid]?.memory).toBe(2 ** 27)
  await expect.poll(() => tiles()?.rows[0]?.counts).toEqual([0, 0, 1, 1, 1])

  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }]
  const { caller } = await portalFor((await cluster.user(namespace, rules)).kubeconfig)
  const other = await follow(map, { ...portal, caller: { ...caller, watcher: portal.caller } })
  await expect.poll(other).toMatchObject({ gap: 'none', rows: [{ counts: [0, 0, 0, 0, 3] }] })
})

test('a node that is not ready is the cause for its app, and is named only to those who may list nodes', async () => {
  const namespace = await cluster.namespace()
  const node = await cluster.create({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: namespace },
    spec: { taints: [{ key: 'example.com/test', effect: 'NoSchedule' }] },
    status: { conditions: [{ type: 'Ready', status: 'False', message: 'PLEG is not healthy' }] },
  })
  onTestFinished(async () => void (await cluster.delete(node)))
  const web = deployment(namespace, 'web')
  Object.assign(web.spec.template.spec, { nodeName: namespace })
  const app = await cluster.create(web)
  await expect
    .poll(async () => (await portal.view('diagnosis', app)).findings)
    .toMatchObject([{ headline: `Node ${namespace} is not ready.`, evidence: ['PLEG is not healthy'] }])

  const nodes = await follow({ type: 'nodes' })
  await expect.poll(() => nodes()?.rows.map(({ name }) => name)).toContain(namespace)
  const { caller } = await portalFor((await cluster.user(namespace, [])).kubeconfig)
  expect((await follow({ type: 'nodes' }, { ...portal, caller: { ...caller, watcher: portal.caller } }))()).toEqual({
    rows: [],
  })
})
