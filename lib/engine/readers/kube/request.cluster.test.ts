import { once } from 'node:events'
import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import type { Caller } from '@/lib/engine/caller'
import { callerFor, changeSettings } from '@/test/caller'
import { CONFIG_MAP, connect, manifest } from '@/test/cluster'
import { type FaultProxy, startProxy } from '@/test/proxy'
import { listPages } from './list-and-watch'
import { httpStatusOf, request, retryAfterOf, stream } from './request'
import type { KubeCall } from './send'

const cluster = connect()
let namespace: string
let path: string
let proxy: FaultProxy
let caller: Caller

beforeAll(async () => {
  namespace = await cluster.namespace()
  path = `/api/v1/namespaces/${namespace}/configmaps`
})
beforeEach(async () => {
  proxy = await startProxy(cluster.kubeconfig)
  caller = await callerFor(proxy.kubeconfig)
})
afterEach(() => proxy.close())

const map = (name: string, rest = {}) => manifest(CONFIG_MAP, namespace, name, rest)
const failureOf = (call: KubeCall, who = caller) =>
  request(who, call).then(
    () => expect.unreachable(),
    (error) => error,
  )

test('calls share one connection', async () => {
  for (let n = 0; n < 5; n++) await request(caller, { path })
  expect(proxy.connections()).toBe(1)
})

test('a large reply, which the server compresses, arrives whole', async () => {
  const text = 'é€'.repeat(100_000)
  await request(caller, { method: 'POST', path, body: map('large', { data: { text } }) })
  expect((await request<any>(caller, { path: `${path}/large` })).body.data.text).toBe(text)
  expect(proxy.requests[1].headers['accept-encoding']).toBe('gzip')
})

test('warnings are unquoted, and other replies come as text', async () => {
  const { warnings } = await request(caller, { method: 'POST', path, body: map('typo', { dáta: {}, more: 1 }) })
  expect(warnings).toEqual(['unknown field "dáta"', 'unknown field "more"'])
  expect((await request(caller, { path: '/livez' })).body).toBe('ok')
})

test("a DELETE's preconditions reach the server", async () => {
  await cluster.create(map('guarded'))
  const body = { preconditions: { uid: 'another' } }
  expect(await failureOf({ method: 'DELETE', path: `${path}/guarded`, body })).toMatchObject({ status: 409 })
  expect(await cluster.find(map('guarded'))).toBeDefined()
})

test("refusals are Problems that keep the server's status and words", async () => {
  const stranger = await callerFor((await cluster.user(namespace, [])).kubeconfig)
  const failures = await Promise.all([
    failureOf({ path }, stranger),
    failureOf({ path: `${path}/gone` }),
    failureOf({ path: '/apis/absent.example.com/v1' }),
    failureOf({ method: 'POST', path, body: map('Bad_Name') }),
    failureOf({ path, query: { labelSelector: '!!' } }),
  ])
  expect(failures.map((one) => [one.status, httpStatusOf(one), one.message])).toEqual([
    [403, 403, expect.stringContaining('cannot list resource "configmaps"')],
    [404, 404, 'configmaps "gone" not found'],
    [404, 404, '404 page not found'],
    [422, 422, expect.stringContaining('metadata.name: Invalid value')],
    [422, 400, expect.stringContaining('unable to parse requirement')],
  ])
})

test('a 429 is retried after its Retry-After, unless that is past the deadline', async () => {
  proxy.answer(/^POST/, { status: 429, body: 'Too many requests', headers: { 'retry-after': '0' } }, 2)
  await request(caller, { method: 'POST', path, body: map('patient') })
  expect(proxy.requests).toHaveLength(3)
  proxy.answer(/^GET/, { status: 429, headers: { 'retry-after': '600' } })
  const failure = await failureOf({ path })
  expect([failure.status, httpStatusOf(failure), retryAfterOf(failure)]).toEqual([503, 429, 600])
})

test('when a pooled socket dies, a read is sent again but a write is not', async () => {
  await request(caller, { path })
  proxy.loseReply(/^GET/)
  await request(caller, { path })
  proxy.loseReply(/^POST/)
  const failure = await failureOf({ method: 'POST', path, body: map('once') })
  expect([failure.code, httpStatusOf(failure)]).toEqual(['unreachable', undefined])
  expect(proxy.requests.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'POST'])
  expect(await cluster.find(map('once'))).toBeDefined()
})

test('a cluster that is down or frozen is named with the cause, and is used again once it is back', async () => {
  proxy.down()
  expect((await failureOf({ path })).message).toBe(
    `Cannot reach cluster "sandbox" at ${proxy.url}: the connection was refused.`,
  )
  await proxy.up()
  await Promise.all([1, 2, 3].map(() => request(caller, { path })))
  proxy.freeze()
  expect((await failureOf({ path, timeoutMs: 200 })).message).toMatch(/no answer came in 0.2 s/)
  proxy.thaw()
  expect((await request<any>(caller, { path })).body.kind).toBe('ConfigMapList')
})

test('a stream ends with its signal', async () => {
  const ending = new AbortController()
  const watch = await stream(caller, { path, query: { watch: true }, signal: ending.signal })
  const closed = new Promise((resolve) => watch.on('close', resolve))
  await once(watch, 'data')
  ending.abort()
  await closed
  expect(watch.destroyed).toBe(true)
})

test('--read-only lets through only reads, reviews and true dry runs', async () => {
  await cluster.create(map('kept'))
  onTestFinished(changeSettings({ readOnly: true }))
  const kept = `${path}/kept`
  const query = { dryRun: 'All' }
  const writes: KubeCall[] = [
    { method: 'POST', path, body: map('new') },
    { method: 'PUT', path: kept, body: map('kept') },
    { method: 'PATCH', path: kept, body: {} },
    { method: 'DELETE', path: kept },
  ]
  // The last would really delete: a body replaces the query.
  for (const call of [...writes, { method: 'DELETE', path: kept, query, body: {} }]) {
    expect(await failureOf(call)).toMatchObject({ status: 403, code: 'read-only' })
  }
  expect(proxy.requests).toEqual([])
  for (const call of writes) await request(caller, { ...call, query })
  await request(caller, { method: 'DELETE', path: kept, body: { dryRun: ['All'] } })
  await request(caller, { method: 'POST', path: '/apis/authentication.k8s.io/v1/selfsubjectreviews', body: {} })
  expect([await cluster.find(map('kept')), await cluster.find(map('new'))]).toEqual([expect.anything(), undefined])
})

test.each([
  ['/api/v1', 'configmaps', CONFIG_MAP, {}],
  [
    '/apis/gateway.networking.k8s.io/v1',
    'httproutes',
    { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute' },
    { spec: {} },
  ],
])('the pages of %s %s come whole and in order', async (root, plural, type, rest) => {
  const own = await cluster.namespace()
  const names = ['a', 'b', 'c']
  const metadata = { labels: { paged: 'yes' } }
  for (const name of names) await cluster.create({ ...type, ...rest, metadata: { ...metadata, namespace: own, name } })
  const collection = { caller, path: `${root}/namespaces/${own}/${plural}`, query: { labelSelector: 'paged' } }
  const pages = []
  for await (const { items } of listPages(collection, 1)) pages.push(items!.map(({ metadata }) => metadata.name))
  expect(pages).toEqual([['a'], ['b', 'c']])
})
