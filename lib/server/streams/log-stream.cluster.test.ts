import { afterAll, expect, onTestFinished, test } from 'vitest'
import { LOG_LIMITS, type LogMessage } from '@/lib/core/features/logs/log-wire'
import { serve } from '@/lib/server/api/operation'
import { installPortalAccount, portalKubeconfig } from '@/sandbox/team-roles'
import { changeSettings, scratchFolder } from '@/test/caller'
import { connect, deployment, eventually, pod } from '@/test/cluster'
import { startProxy } from '@/test/proxy'
import { getLogs } from './log-stream'

const cluster = connect()
const home = await cluster.namespace('portal')
await installPortalAccount(cluster, home)
const proxy = await startProxy(await portalKubeconfig(cluster, scratchFolder(), home))
changeSettings({ team: true, kubeconfig: proxy.kubeconfig, publicUrl: 'https://trimtab.example.com' })
afterAll(() => proxy.close())

const READ = [{ apiGroups: ['', 'apps'], resources: ['pods', 'deployments'], verbs: ['get', 'list'] }]
const LOGS = [{ apiGroups: [''], resources: ['pods/log'], verbs: ['get'] }]

async function reader(namespace: string, rules = LOGS) {
  const { username, token } = await cluster.user(namespace, READ)
  return { token, binding: await cluster.grant({ kind: 'User', name: username }, namespace, rules) }
}

async function open(token: string, { kind, metadata: { namespace, name } }, choice = {}) {
  const leaving = new AbortController()
  onTestFinished(() => leaving.abort())
  const url = `https://trimtab.example.com/api/logs?${new URLSearchParams({ namespace, kind, name, ...choice })}`
  const headers = { authorization: `Bearer ${token}` }
  const response = await serve(getLogs)(new Request(url, { headers, signal: leaving.signal }))
  const messages: LogMessage[] = []
  const ended = (async () => {
    if (!response.ok) return
    for await (const event of response.body as any)
      messages.push(JSON.parse(Buffer.from(event).toString().split('data: ')[1]))
  })()
  return {
    response,
    messages,
    ended,
    status: () => messages.findLast(({ status }) => status)?.status,
    lines: () =>
      messages.flatMap(({ batches }) => batches).flatMap(({ pod, lines }) => lines.map((line) => ({ pod, ...line }))),
  }
}

async function webApp(options = {}) {
  const namespace = await cluster.namespace('logs')
  const app = await cluster.create(deployment(namespace, 'web', options))
  await cluster.ready(app)
  return { namespace, app, ...(await reader(namespace)) }
}

test('follows new pods, and goes on after a broken connection without repeating a line', async () => {
  const { app, token } = await webApp()
  const log = await open(token, app)
  await expect.poll(() => log.lines().length).toBeGreaterThan(2)
  proxy.drop()
  const droppedAt = Date.now()
  await cluster.patch(app, { spec: { replicas: 2 } })
  const writers = () => new Set(log.lines().flatMap(({ pod, at }) => (at > droppedAt + 1000 ? pod : []))).size
  await expect.poll(writers).toBe(2)
  const keys = log.lines().map(({ pod, at }) => `${pod} ${at}`)
  expect(new Set(keys).size).toBe(keys.length)
})

test('a flood is cut down, and what was lost is said', async () => {
  const { app, token } = await webApp()
  const log = await open(token, app)
  await cluster.setDials(app, { fault: 'log-flood' })
  await expect.poll(() => log.lines().some(({ dropped }) => dropped)).toBe(true)
  await cluster.setDials(app, {})
  expect(Math.max(...log.lines().map(({ text }) => text.length))).toBeLessThanOrEqual(LOG_LIMITS.lineLength)
})

test('follows no more containers than the limit, and counts the rest', async () => {
  const namespace = await cluster.namespace('logs')
  const containers = Array.from({ length: LOG_LIMITS.containers + 2 }, (_, n) => ({
    name: `c${n}`,
    image: 'example.com/app:1',
  }))
  const crowded = await cluster.create(pod(namespace, 'crowded', { podSpec: { containers } }))
  const { token } = await reader(namespace)
  const all = await open(token, crowded)
  await expect.poll(() => all.status()).toMatchObject({ omitted: 2, following: { length: LOG_LIMITS.containers } })
  const one = await open(token, crowded, { container: 'c31' })
  await expect.poll(() => one.status()).toMatchObject({ omitted: 0, following: [{ container: 'c31' }] })

  await cluster.delete(crowded)
  await one.ended
  expect(one.messages.at(-1)?.error).toMatchObject({ status: 404 })
})

test('needs the right to read logs, and ends when that is revoked', async () => {
  const { namespace, app, token, binding } = await webApp()
  const { response } = await open((await cluster.user(namespace, READ)).token, app)
  expect([response.status, (await response.json()).error.message]).toEqual([403, expect.stringContaining('pods/log')])

  const log = await open(token, app)
  await eventually(() => log.lines().length > 0)
  await cluster.delete(binding)
  await log.ended
  expect(log.messages.at(-1)).toMatchObject({ batches: [], error: { status: 403 } })
})

test('a viewer that returns gets the last words of a run that ended meanwhile', async () => {
  const { app, token } = await webApp()
  const [target] = await cluster.podsOf(app)
  const resumeAt = Date.now()
  await cluster.setDials(app, { fault: 'crash-loop' })
  await eventually(async () => (await cluster.get(target)).status.containerStatuses[0].restartCount > 0)
  await cluster.setDials(app, {})
  await eventually(async () => (await cluster.get(target)).status.containerStatuses[0].ready)
  const [previous, resumed] = [await open(token, app, { previous: true }), await open(token, app, { resumeAt })]
  await expect.poll(() => previous.lines().length > 0 && resumed.lines().some(({ restarted }) => restarted)).toBe(true)
  expect(resumed.lines()).toEqual(expect.arrayContaining(previous.lines()))
})
