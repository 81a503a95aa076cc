import fc from 'fast-check'
import { afterAll, describe, expect, it } from 'vitest'
import { podOrder } from '@/lib/core/features/pods/pod-query'
import { podRow } from '@/lib/core/features/pods/pod-row'
import { POD_SORTS } from '@/lib/core/features/pods/pod-query'
import { callerFor } from '@/test/caller'
import { connect, eventually, POD, pod } from '@/test/cluster'
import { startProxy } from '@/test/proxy'
import { grantPodDeltas } from './pod-deltas'
import { grantPods } from './pod-feeds'
import { backoff } from './shared-watch'
import { Subscription } from './subscription'

const cluster = connect()
const closers: (() => unknown)[] = []
afterAll(() => Promise.all(closers.map((close) => close())))

const isWatch = ({ query }) => query.has('watch')
const isList = ({ path, query }) => path.endsWith('/pods') && Number(query.get('limit')) > 1
const EXPIRED = { apiVersion: 'v1', kind: 'Status', status: 'Failure', reason: 'Expired', code: 410 }

async function subscribe(kubeconfig: string, grant) {
  const subscription = new Subscription<any>(grant, () => {})
  closers.push(() => subscription.close())
  await subscription.check(await callerFor(kubeconfig))
  return subscription
}

/** A namespace with one pod, seen through a proxy of its own. */
async function scene(beforeWatching = async (_scene): Promise<unknown> => _scene) {
  const [ns, proxy] = await Promise.all([cluster.namespace(), startProxy(cluster.kubeconfig)])
  closers.push(proxy.close)
  const add = (name, metadata = {}) => cluster.create(pod(ns, name, { frozen: true, metadata }))
  const remove = (name) => cluster.delete({ ...POD, namespace: ns, name }, { gracePeriodSeconds: 0 })
  await add('shop-1')
  await beforeWatching({ ns, proxy })
  const open = (topic = {}) =>
    subscribe(proxy.kubeconfig, (caller) => grantPods(caller, { type: 'pods', namespace: ns, count: 500, ...topic }))
  const viewer = await open()
  const shows = (...names: string[]) =>
    eventually(() => {
      expect(viewer.read()?.value.rows.map(({ name }) => name)).toEqual(names)
      return viewer.status().live
    })
  await shows('shop-1')
  await eventually(() => proxy.requests.some(isWatch))
  return { ns, proxy, add, remove, open, viewer, shows, stale: () => eventually(() => !viewer.status().live) }
}

describe.concurrent('a shared watch', () => {
  it('serves many viewers and filters with one list, and resumes after a drop without another', async () => {
    const { proxy, add, open, shows } = await scene()
    const others = await Promise.all([open(), open({ text: ' SHOP-2 pending' }), open({ selector: 'tier=db' })])
    await add('shop-2', { labels: { tier: 'db' } })
    await shows('shop-1', 'shop-2')
    expect(others.map((other) => other.read()?.value.total)).toEqual([2, 1, 1])
    proxy.drop()
    await add('shop-3')
    await shows('shop-1', 'shop-2', 'shop-3')
    expect(proxy.requests.filter(isList)).toHaveLength(1)
  })

  it('drops a silent connection on its own deadline', async () => {
    const { proxy, add, shows, stale } = await scene()
    proxy.freeze()
    await add('shop-2')
    await stale()
    proxy.thaw()
    await shows('shop-1', 'shop-2')
  })

  it.for([
    ['inside a 200', { status: 200, body: `${JSON.stringify({ type: 'ERROR', object: EXPIRED })}\n` }],
    ['as HTTP 410', { status: 410, body: EXPIRED }],
  ] as const)('replaces its rows after an expiry %s', async ([, answer]) => {
    const { proxy, add, remove, shows } = await scene()
    const lists = () => proxy.requests.filter(isList).length
    const before = lists()
    proxy.answer((seen) => isWatch(seen) && lists() === before, answer, Infinity)
    proxy.drop()
    await Promise.all([remove('shop-1'), add('shop-2'), add('shop-3')])
    await shows('shop-2', 'shop-3')
    expect(lists()).toBe(before + 1)
  })

  it('two clusters with the same pod keep their own rows', async () => {
    const east = await scene()
    const west = await startProxy(cluster.kubeconfig)
    closers.push(west.close)
    const viewer = await subscribe(west.kubeconfig, (caller) =>
      grantPods(caller, { type: 'pods', namespace: east.ns, count: 9 }),
    )
    await eventually(() => viewer.read()?.value.total === 1)
    west.down()
    await east.remove('shop-1')
    await east.shows()
    expect(viewer.read()?.value.total).toBe(1)
  })

  it('is stale while the cluster is down, and right when it returns', async () => {
    const { proxy, add, viewer, shows, stale } = await scene()
    proxy.down()
    await stale()
    await add('shop-2')
    expect(viewer.read()?.value.total).toBe(1)
    await proxy.up()
    await shows('shop-1', 'shop-2')
  })

  it.for([
    ['429', { status: 429, body: 'Too many requests', headers: { 'retry-after': '1' } }, /too busy/],
    ['expired credentials', { status: 401, body: 'Unauthorized' }, /refused the kubeconfig's credentials/],
  ] as const)('names %s, and recovers', async ([, answer, reason]) => {
    const { proxy, add, viewer, shows } = await scene()
    const lift = proxy.answer(/pods/, answer, Infinity)
    proxy.drop()
    await add('shop-2')
    await eventually(() => reason.test(viewer.status().reason ?? ''))
    lift()
    await shows('shop-1', 'shop-2')
  })

  it('lists again when the cluster was restored to before its last version', async () => {
    const { add, shows } = await scene(async ({ ns, proxy }) => {
      const list = await cluster.request('GET', `/api/v1/namespaces/${ns}/pods`)
      proxy.answer(isList, { status: 200, body: { ...list, metadata: { resourceVersion: '99999999999' } } })
    })
    await add('shop-2')
    await shows('shop-1', 'shop-2')
  })

  it('gives a reader that fell behind the last state, not each one between', async () => {
    const { ns, proxy, add, remove, shows } = await scene()
    const slow = await subscribe(proxy.kubeconfig, (caller) => grantPodDeltas(caller, ns))
    const [first] = slow.read()?.value.upsert
    await add('passing').then(() => remove('passing'))
    await Promise.all([remove('shop-1'), add('shop-2')])
    await shows('shop-2')
    expect(slow.read()?.value).toMatchObject({
      reset: false,
      upsert: [{ name: 'shop-2' }],
      remove: expect.arrayContaining([first.uid]),
    })
    expect(slow.read()).toBeUndefined()
  })

  it.for([1, 2])('ends equal to a fresh list after random faults under churn (seed %i)', async (seed) => {
    const { ns, proxy, add, remove, open } = await scene()
    const viewers = await Promise.all(POD_SORTS.map((sort) => open({ sort })))
    const failing = await open({ health: 'failing' })
    const faults = [
      () => proxy.drop(),
      () => proxy.down(),
      () => proxy.up(),
      () => proxy.answer(/pods/, { status: 410, body: EXPIRED }),
      () => proxy.answer(/pods/, { status: 429, headers: { 'retry-after': '0' } }),
      () => proxy.answer(/pods/, { status: 500, body: 'etcd is away' }),
      () => proxy.answer(isWatch, { status: 200, body: '{"type":"ADDED","object":{"metad' }),
    ]
    const move = fc.record({
      name: fc.nat(11),
      restarts: fc.nat(3),
      gone: fc.boolean(),
      fault: fc.nat(4 * faults.length),
    })
    const present = new Set<string>()
    for (const { name: number, restarts, gone, fault } of fc.sample(move, { seed, numRuns: 120, unbiased: true })) {
      const name = `churn-${number}`
      const state = { waiting: { reason: restarts % 2 ? 'CrashLoopBackOff' : 'ContainerCreating' } }
      const containerStatuses = [{ name: 'app', image: 'app', ready: false, restartCount: restarts, state }]
      if (!present.has(name)) await add(name).then(() => present.add(name))
      else if (gone) await remove(name).then(() => present.delete(name))
      else await cluster.setStatus({ ...POD, namespace: ns, name }, { containerStatuses })
      await faults[fault]?.()
    }
    await proxy.up()
    await eventually(async () => {
      const fresh = (await cluster.list(POD, ns)).map(podRow)
      expect(viewers.map((viewer) => viewer.read()?.value.rows)).toEqual(
        POD_SORTS.map((sort) => fresh.toSorted(podOrder(sort))),
      )
      expect(failing.read()?.value.rows).toEqual(fresh.filter(({ health }) => health === 'failing').sort(podOrder()))
      expect(Object.values<number>(failing.read()?.value.counts).reduce((a, b) => a + b)).toBe(fresh.length)
    })
  })

  it('a user of one namespace sees it, is refused elsewhere, and loses it with their binding', async () => {
    const { ns } = await scene()
    const user = await cluster.user(ns, [{ apiGroups: [''], resources: ['pods'], verbs: ['list', 'watch'] }])
    const open = (namespace?: string) =>
      subscribe(user.kubeconfig, (caller) => grantPods(caller, { type: 'pods', namespace, count: 9 }))
    const [own, other] = await Promise.all([open(), open('kube-system')])
    await eventually(() => own.read()?.value?.total === 1)
    expect(other.read()?.error).toMatchObject({
      status: 403,
      message: expect.stringContaining('may not list pods in kube-system'),
    })
    await user.revoke()
    await eventually(() => own.read()?.error?.status === 403)
  })
})

it('backs off with jitter, and never for longer than 4 s', () => {
  expect([backoff(0, 0), backoff(0, 1), backoff(3, 1), backoff(60, 0), backoff(60, 1)]).toEqual([
    50, 200, 1600, 1000, 4000,
  ])
})
