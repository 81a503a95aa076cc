import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import https from 'node:https'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { adviceRequestSchema, adviceSchema } from '@/lib/core/features/advice/advice'
import { DAY, HOUR, peak, quantile, type Values } from '@/lib/core/features/usage/usage'
import { partsFromSettings } from '@/lib/server/engine'
import { listen } from '@/sandbox/control-plane/ports'
import { alongside, cadvisorSeries, CPU, type Past } from '@/sandbox/prometheus/past'
import type { Series } from '@/sandbox/prometheus/remote-write'
import { scratchFolder } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually, hpa, manifest, quota, service, statefulSet } from '@/test/cluster'
import { startTestPrometheus } from '@/test/prometheus'
import { certificateFor, startProxy } from '@/test/proxy'
import type { PrometheusSettings } from './advisor'
import { createEngine, type Engine } from './engine'

const MIB = 2 ** 20
const cluster = connect()
const now = Math.floor(Date.now() / 60_000) * 60
const engines: Engine[] = []
let prometheus: Awaited<ReturnType<typeof startTestPrometheus>>

beforeAll(async () => void (prometheus = await startTestPrometheus()))
afterAll(() => (engines.forEach((one) => one.close()), prometheus?.stop()))

async function portalWith(settings: Partial<PrometheusSettings> = {}, kubeconfig = cluster.kubeconfig) {
  const given = { entries: [{ url: prometheus.url }], discover: false, ...settings }
  engines.push(createEngine({ ...partsFromSettings(), connect: undefined, prometheus: () => given }))
  const portal = await portalFor(kubeconfig, engines.at(-1))
  const { advisor } = portal.engine
  return {
    ...portal,
    usage: (app, range = 6 * HOUR) => advisor.usage(portal.caller, { target: targetOf(app), range }),
    load: (app, range: number) => advisor.recordedCpu(portal.caller, { target: targetOf(app), range }),
    advise: async (app) =>
      adviceSchema.parse(await advisor.advise(portal.caller, adviceRequestSchema.parse({ target: targetOf(app) }))),
  }
}

/** By default a day of two pods that use 0.4 cores together, and 100Mi each. It runs on, so that a slow test finds no gap. */
function past({ kind, metadata: { namespace, name } }, changes: Partial<Past> = {}) {
  const steady = { cores: () => 0.4, pods: () => 2, memory: () => 100 * MIB }
  return cadvisorSeries({
    kind,
    namespace,
    name,
    container: 'app',
    from: now - DAY,
    to: now + 900,
    every: 60,
    ...steady,
    ...changes,
  })
}

const relabel = (all: Series[], labels: object) => all.map((one) => ({ ...one, labels: { ...one.labels, ...labels } }))
const during = (all: Series[], keeps: (at: number) => boolean) =>
  all.map((one) => ({ ...one, samples: one.samples.filter(([at]) => keeps(at)) }))
const distinct = (values: Values) => [...new Set(values.map((value) => value && Number(value.toFixed(2))))]
const idle = async (name = 'web') => cluster.create(deployment(await cluster.namespace('usage'), name, { replicas: 0 }))

describe('what is read', () => {
  test('counts each container once, and nothing of other apps, clusters or namespaces', async () => {
    const app = await idle()
    const { namespace } = app.metadata
    const own = past(app)
    const named = (name: string, kind = 'Deployment') => past({ kind, metadata: { namespace, name } })
    await prometheus.write(
      relabel(
        [
          ...own,
          ...relabel(own, { job: 'second-scraper' }),
          ...relabel(own, { container: 'POD' }),
          ...relabel(own, { container: '' }),
          ...relabel(own, { namespace: `${namespace}-2` }),
          ...['web-admin', 'web-2', 'webs'].flatMap((name) => named(name)),
          ...named('web-cache', 'StatefulSet'),
        ],
        { cluster: 'pro"d' },
      ),
      relabel(past(app, { cores: () => 9 }), { cluster: 'staging' }),
    )
    const usage = await (
      await portalWith({ entries: [{ url: prometheus.url, labels: { cluster: 'pro"d' } }] })
    ).usage(app)
    expect([usage.cpu, usage.memory, usage.pods].map(distinct)).toEqual([[0.4], [100 * MIB], [2]])
    expect(distinct(usage.requests.cpu)).toEqual([0.1])
    expect(distinct(usage.limits.cpu)).toEqual([null])
  })

  test('sees through a counter that resets, and a restart whose old series lingers', async () => {
    const app = await idle()
    const [reset, restart] = [now - 4 * HOUR, now - 2 * HOUR]
    const [cpu, memory] = past(app, { pods: () => 1 })
    const counted = (since: (at: number) => number) => ({
      ...cpu,
      samples: cpu.samples.map(([at]): [number, number] => [
        at,
        (Math.min(at, since(at) === restart ? at : restart) - since(at)) * 0.4,
      ]),
    })
    const before = during([counted((at) => (at > reset ? reset : now - DAY)), memory], (at) => at <= restart + 240)
    const after = relabel(
      during([counted(() => restart), memory], (at) => at >= restart),
      { id: 'restarted' },
    )
    const started = { __name__: 'container_start_time_seconds' }
    await prometheus.write(
      before,
      after,
      alongside(before, started, () => now - DAY),
      alongside(after, started, () => restart),
    )
    const usage = await (await portalWith()).usage(app)
    expect(peak(usage.cpu)).toBeCloseTo(0.4)
    expect(quantile(usage.cpu, 0)).toBeGreaterThan(0.19)
    expect(distinct(usage.memory)).toEqual([100 * MIB])
    expect(usage.restarts.filter(Boolean)).toEqual([1])
  })

  test('follows pods long gone past the limit on points, and leaves a gap empty', async () => {
    const app = await idle()
    const from = now - 15 * DAY
    const series = past(app, {
      from,
      revision: (at) => Math.floor((at - from) / DAY),
      cores: (at) => (at < now - 7 * DAY ? 1 : 2),
    })
    await prometheus.write(during(series, (at) => at < now - 3.5 * DAY || at > now - 3.25 * DAY))
    const { containers, start, step } = await (await portalWith()).load(app, 14 * DAY)
    const at = (days: number) => containers.app[Math.round((now - days * DAY - start) / step)]
    expect(containers.app).toHaveLength(20_160)
    expect([13.5, 7.5, 6.5, 3.4, 0.5].map(at)).toEqual([1, 1, 2, null, 2])
    // Prometheus extends the rate of a pod that has ended, so a rollout reads high for a step or two.
    expect(containers.app.filter((cores) => cores > 2.01).length).toBeLessThanOrEqual(2 * 8)
    expect(containers.app.filter((cores) => cores === null).length / 60).toBeCloseTo(6, 0)
  })

  test('has no holes where scrapes were once rarer', async () => {
    const app = await idle()
    await prometheus.write(during(past(app, { every: 15 }), (at) => at > now - 3 * HOUR || at % 120 === 0))
    const { cpu } = await (await portalWith()).usage(app)
    expect(cpu).not.toContain(null)
    expect(quantile(cpu, 0.02)).toBeCloseTo(0.4)
  })

  test('prefers kube-state-metrics, and marks changes', async () => {
    const app = await idle()
    const series = past(app)
    const replicas = { __name__: 'kube_deployment_status_replicas', deployment: 'web' }
    await prometheus.write(
      series,
      alongside(series, replicas, () => 3),
      alongside(series, { __name__: 'kube_pod_container_resource_requests', resource: 'cpu' }, (at) =>
        at < now - HOUR ? 0.5 : 0.1,
      ),
      alongside(series, { __name__: 'kube_pod_container_status_restarts_total' }, (at) => (at < now - HOUR ? 1 : 4)),
    )
    const portal = await portalWith()
    const { id } = await portal.change({ type: 'scale', target: targetOf(app), replicas: 1 })
    const usage = await portal.usage(app)
    expect([usage.pods, usage.requests.cpu].map(distinct)).toEqual([[3], [0.5, 0.1]])
    expect(usage.restarts.filter(Boolean)).toEqual([6])
    expect(usage.changes).toMatchObject([{ id }])
  })

  test('is refused to someone who may read the app but not its pods', async () => {
    const app = await idle()
    const { kubeconfig } = await cluster.user(app.metadata.namespace, [
      { apiGroups: ['apps'], resources: ['*'], verbs: ['get', 'list'] },
    ])
    const portal = await portalWith({}, kubeconfig)
    for (const ask of [portal.usage(app), portal.load(app, DAY), portal.advise(app)].map((one) =>
      one.catch((error) => error),
    )) {
      expect(await ask).toMatchObject({ status: 403, message: expect.stringContaining('"list" on pods') })
    }
  })
})

describe('how it is reached', () => {
  test('with a CA, a token and a tenant, below a path', async () => {
    const app = await idle()
    await prometheus.write(past(app))
    const tls = await certificateFor('prometheus.example.test', '127.0.0.1')
    const gate = https.createServer(tls, async ({ url, headers }, response) => {
      if (headers.authorization !== 'Bearer s3cret' || headers['x-scope-orgid'] !== 'shop')
        return response.writeHead(401).end()
      const reply = await fetch(prometheus.url + url.replace(/^\/prometheus/, ''))
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') }).end(await reply.text())
    })
    const [caFile, tokenFile] = [join(scratchFolder(), 'ca'), join(scratchFolder(), 'token')]
    writeFileSync(caFile, tls.cert)
    writeFileSync(tokenFile, 's3cret\r\n')
    const entry = { url: `https://127.0.0.1:${await listen(gate)}/prometheus/`, caFile, tokenFile, tenant: 'shop' }
    const read = async (changes = {}) =>
      (
        await portalWith({
          entries: [
            { url: prometheus.url, cluster: 'other' },
            { ...entry, ...changes },
          ],
        })
      ).usage(app)
    expect(distinct((await read()).cpu)).toEqual([0.4])
    await expect(read({ tenant: 'other' })).rejects.toThrow('401; check its token and tenant')
    await expect(read({ caFile: undefined })).rejects.toThrow('self-signed')
    await expect(read({ url: `${entry.url}wrong` })).rejects.toThrow('404; check its url')
    gate.closeAllConnections()
    await once(gate.close(), 'close')
    await expect(read()).rejects.toMatchObject({ status: 503, code: 'prometheus-failed' })
  })

  test('found in the cluster, as the caller', async () => {
    const app = await idle()
    const { namespace } = app.metadata
    await prometheus.write(past(app))
    const spec = { selector: undefined, ports: [{ port: 9090 }] }
    await cluster.create(
      service(namespace, 'prometheus-operated', { metadata: { labels: { 'operated-prometheus': 'true' } }, spec }),
    )
    const reads = { apiGroups: ['', 'apps'], resources: ['services', 'pods', 'deployments'], verbs: ['get', 'list'] }
    const proxies = { apiGroups: [''], resources: ['services/proxy'], verbs: ['get'] }
    const [refused, allowed] = await Promise.all(
      [[reads], [proxies, reads]].map((rules) => cluster.user(namespace, rules, { clusterWide: true })),
    )
    const { note } = await (await portalWith({ entries: [], discover: true }, refused.kubeconfig)).usage(app)
    expect(note).toContain('needs "get" on services/proxy')

    // An API server does not proxy to loopback, so this hop is made in front of it.
    const proxy = await startProxy(allowed.kubeconfig)
    const root = `/api/v1/namespaces/${namespace}/services/prometheus-operated:9090/proxy`
    proxy.divert(root, prometheus.url)
    const usage = await (
      await portalWith({ entries: [], discover: true }, proxy.kubeconfig)
    )
      .usage(app)
      .finally(proxy.close)
    expect(usage.source.name).toBe(`Service prometheus-operated in ${namespace}`)
    expect(distinct(usage.cpu)).toEqual([0.4])
    const senders = proxy.requests
      .filter(({ path }) => path.startsWith(root))
      .map(({ headers }) => headers.authorization)
    expect(new Set(senders)).toEqual(new Set([`Bearer ${allowed.token}`]))
  })

  test('without one, charts come from metrics-server and advice is refused', async () => {
    const namespace = await cluster.namespace('usage')
    const apps = await Promise.all(
      ['web', 'web-admin'].map((name) => cluster.create(deployment(namespace, name, { replicas: 2 }))),
    )
    await Promise.all(apps.map((app) => cluster.ready(app)))
    const portal = await portalWith({ entries: [] })
    const usage = await eventually(() => portal.usage(apps[0]).then((read) => peak(read.pods) === 2 && read))
    expect(usage.source.type).toBe('metrics-server')
    expect([peak(usage.cpu), peak(usage.memory)]).toEqual([expect.closeTo(0.02), 32 * MIB])
    await expect(portal.advise(apps[0])).rejects.toMatchObject({ status: 409, code: 'no-prometheus' })
  })
})

describe('advice', () => {
  const weeks = { from: now - 14 * DAY, every: 120 }
  // It begins at its peak, where a replay that starts too low is overloaded at once.
  const wave = (at: number) => 0.1 + 0.25 * (1 - Math.cos((2 * Math.PI * (at - now + 12 * HOUR)) / DAY))
  const sized = (limits = {}) => ({ container: { resources: { requests: { cpu: '200m', memory: '512Mi' }, limits } } })
  const running = async (replicas: number, limits = {}, make = deployment) =>
    cluster.ready(await cluster.create(make(await cluster.namespace('advice'), 'web', { replicas, ...sized(limits) })))

  test('frees what a daily wave leaves idle, within the budget and quota, and is applied as one set', async () => {
    const app = await running(6)
    const { namespace } = app.metadata
    const budget = { spec: { minAvailable: 2, selector: app.spec.selector } }
    await cluster.create(manifest({ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget' }, namespace, 'web', budget))
    await cluster.create(hpa(namespace, 'web', { spec: { minReplicas: 6, maxReplicas: 20 } }))
    const limit = await cluster.create(quota(namespace, { pods: '9' }))
    await eventually(async () => (await cluster.get(limit)).status?.used?.pods === '6')
    // One scrape in two weeks sees the peak.
    await prometheus.write(
      past(app, {
        ...weeks,
        pods: () => 6,
        cores: wave,
        memory: (at) => (at === now - 2 * DAY - 480 ? 300 : 100) * MIB,
      }),
    )
    const portal = await portalWith()
    const { current, proposed, intents, options } = await portal.advise(app)
    expect(current).toMatchObject({ replicaHours: expect.closeTo(6 * 14 * 24, -1), overloadedSeconds: 0 })
    expect(proposed).toMatchObject({ overloadedSeconds: 0, resources: { requests: { memory: '352Mi' } } })
    expect(proposed.cores).toBeLessThan(current.cores / 2)
    expect(options.map(({ name }) => name)).toEqual(['lean', 'balanced', 'safe'])
    for (const { spec, sentence } of options) {
      expect(spec.minReplicas).toBeGreaterThanOrEqual(3)
      expect(spec.maxReplicas).toBeLessThanOrEqual(9)
      expect(sentence).toMatch(/^\d+% fewer pod-hours, .*; never overloaded in the last 7 days\.$/)
    }

    await portal.change({ type: 'set', name: 'Advice', intents })
    expect((await cluster.get(hpa(namespace, 'web'))).spec).toMatchObject(proposed.spec)
    expect((await cluster.get(app)).spec.template.spec.containers[0].resources).toEqual(proposed.resources)
  })

  test("sizes a StatefulSet's pods, and gives it no autoscaler", async () => {
    const app = await running(2, {}, statefulSet)
    await prometheus.write(past(app, { ...weeks, cores: () => 0.098 }))
    const { proposed, intents } = await (await portalWith()).advise(app)
    expect(proposed).toMatchObject({ replicas: 2, resources: { requests: { cpu: '55m', memory: '128Mi' } } })
    expect(intents).toMatchObject([{ type: 'configure' }])
  })

  test.each([
    { __name__: 'kube_pod_container_status_last_terminated_reason', reason: 'OOMKilled' },
    { __name__: 'container_oom_events_total' },
  ])('never lowers memory after an OOM kill in $__name__', async (labels) => {
    const app = await running(1)
    const series = past(app, { ...weeks, pods: () => 1, cores: () => 0.05 })
    await prometheus.write(
      series,
      during(
        alongside(series, labels, () => 1),
        (at) => at === now - 9 * DAY,
      ),
    )
    const { proposed, warnings } = await (await portalWith()).advise(app)
    expect(proposed.resources.requests).toEqual({ cpu: expect.not.stringMatching('200m'), memory: '512Mi' })
    expect(warnings).toMatchObject([{ code: 'oom-killed' }])
  })

  const periods = (series: Series[], __name__: string) =>
    relabel(
      series.filter(({ labels }) => labels.__name__ === CPU),
      { __name__ },
    )
  test.each<[string, string, (app) => Series[][]]>([
    ['no history', 'too-little-history', () => []],
    ['a day of history', 'too-little-history', (app) => [past(app)]],
    [
      'use at the limit',
      'throttled',
      (app) => [past(app, { ...weeks, pods: () => 1, cores: (at) => Math.min(wave(at), 0.5) })],
    ],
    [
      'throttled periods',
      'throttled',
      (app) => [
        past(app, { ...weeks, cores: () => 0.1 }),
        periods(past(app, { ...weeks, cores: () => 10 }), 'container_cpu_cfs_periods_total'),
        periods(past(app, { ...weeks, cores: () => 4 }), 'container_cpu_cfs_throttled_periods_total'),
      ],
    ],
  ])('is withheld with %s', async (_, code, series) => {
    const app = await running(1, { cpu: '500m' })
    await prometheus.write(...series(app))
    const advice = await (await portalWith()).advise(app)
    expect(advice).toMatchObject({ proposed: advice.current, intents: [], options: [], warnings: [{ code }] })
  })
})
