import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { average, external, utilization } from '@/test/autoscalers'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually, hpa, quota, startTestSandbox, statefulSet } from '@/test/cluster'
import { startProxy } from '@/test/proxy'
import { hpaSpec } from './spec'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)
let ns: string
beforeAll(async () => void (ns = await cluster.namespace()))

const SPEC = { minReplicas: 2, maxReplicas: 6, metrics: [utilization('cpu', 70)] }
const autoscale = (object, spec, more = {}) => ({ type: 'autoscale', target: targetOf(object), spec, ...more })
const codes = ({ warnings }) => warnings.map(({ code }) => code)
const selector = { matchLabels: { queue: 'a', tier: 'b' }, matchExpressions: [{ key: 'zone', operator: 'Exists' }] }
const CUSTOM = [
  { type: 'Pods', pods: { metric: { name: 'jobs', selector }, target: { type: 'AverageValue', averageValue: '25' } } },
  {
    type: 'Object',
    object: {
      describedObject: { apiVersion: 'v1', kind: 'Service', name: 'shop' },
      metric: { name: 'hits' },
      target: { type: 'Value', value: '2000' },
    },
  },
  external('depth'),
]

/** Create, save untouched, edit, strip, remove and undo: the same on every version. */
async function livesItsLife(cluster, portal, workload, apiVersion) {
  const object = { ...hpa(workload.metadata.namespace, workload.metadata.name), apiVersion }
  const stored = async () => hpaSpec(await cluster.get(object))
  const spec = {
    ...SPEC,
    metrics: [average('memory', '1.5Gi'), ...CUSTOM],
    behavior: { scaleDown: { selectPolicy: 'Min' } },
  }
  await portal.change(autoscale(workload, spec))
  expect((await cluster.get(workload)).spec.replicas).toBeGreaterThanOrEqual(2)
  const before = await stored()
  // Neither the spelling that was sent nor the one that is stored is a change.
  for (const same of [spec, before]) expect((await portal.review(autoscale(workload, same))).steps).toEqual([])

  const wider = autoscale(object, { ...spec, maxReplicas: 8 })
  expect((await portal.review(wider)).steps).toMatchObject([
    { verified: true, fields: [{ path: '/spec/maxReplicas', before: 6, after: 8 }] },
  ])
  await portal.change(wider)
  expect(await stored()).toEqual({ ...before, maxReplicas: 8 })

  const fewer = {
    ...before,
    metrics: JSON.parse(JSON.stringify(before.metrics).replace(',"tier":"b"', '')),
    behavior: undefined,
  }
  const stripped = await portal.change(autoscale(workload, fewer))
  expect(await stored()).toEqual(fewer)
  await portal.undo(stripped)
  expect(await stored()).toEqual({ ...before, maxReplicas: 8 })

  const removed = await portal.change(autoscale(workload, null))
  expect(await cluster.find(object)).toBeUndefined()
  await portal.undo(removed)
  expect(await stored()).toEqual({ ...before, maxReplicas: 8 })
}

describe.concurrent('autoscale', () => {
  it.for([deployment, statefulSet])('is lossless from creation to removal (%#)', async (make) => {
    await livesItsLife(cluster, portal, await cluster.create(make(ns, make.name.toLowerCase())), 'autoscaling/v2')
  })

  it('a mislabelled target survives an edit, with a hint', async () => {
    const shop = await cluster.create(deployment(ns, 'labelled'))
    const metrics = [
      { type: 'Pods', pods: { metric: { name: 'jobs' }, target: { type: 'Value', averageValue: '25' } } },
    ]
    const made = await cluster.create(hpa(ns, 'labelled', { spec: { metrics } }))
    const change = await portal.change(autoscale(shop, { ...hpaSpec(made), maxReplicas: 8 }))
    expect(codes(change)).toEqual(['target-type'])
    expect((await cluster.get(made)).spec).toEqual({ ...made.spec, maxReplicas: 8 })
  })

  it('takes memory alone, refuses 0, and says what no metric means', async () => {
    const shop = await cluster.create(deployment(ns, 'memory'))
    await portal.change(autoscale(shop, { maxReplicas: 9, metrics: [utilization('memory', 70)] }))
    expect((await cluster.get(hpa(ns, 'memory'))).spec.metrics).toEqual([utilization('memory', 70)])
    await expect(portal.review(autoscale(shop, { ...SPEC, metrics: [utilization('cpu', 0)] }))).rejects.toMatchObject({
      status: 400,
    })
    expect(codes(await portal.review(autoscale(shop, { maxReplicas: 9, metrics: [] })))).toEqual(['default-metric'])
  })

  it.for([
    [{ minReplicas: 7 }, 'spec.minReplicas'],
    [{ minReplicas: 0 }, 'spec.minReplicas'],
    [{ metrics: [average('memory', '5e-7Ti')] }, 'spec.metrics.0.resource.target.averageValue'],
  ] as const)('refuses %j', async ([mistake, field]) => {
    const shop = await cluster.apply(deployment(ns, 'refused'))
    await expect(portal.review(autoscale(shop, { ...SPEC, ...mistake }))).rejects.toMatchObject({ status: 400, field })
  })

  it('warns of missing requests, a tight quota and a second autoscaler on the same pods', async () => {
    const own = await cluster.namespace()
    const limit = await cluster.create(quota(own, { pods: '4' }))
    await eventually(async () => Boolean((await cluster.get(limit)).status.used))
    const shop = await cluster.create(deployment(own, 'shop', { container: { resources: {} } }))
    await cluster.create({ ...deployment(own, 'shop', { replicas: 0 }), metadata: { namespace: own, name: 'twin' } })
    await cluster.create(hpa(own, 'twin'))
    const { warnings } = await portal.review(autoscale(shop, SPEC))
    expect(warnings.map(({ code, needsConsent }) => [code, needsConsent])).toEqual([
      ['no-requests', false],
      ['second-autoscaler', true],
      ['quota', false],
    ])
  })

  it('asks which of two autoscalers is meant, and never takes over another’s name', async () => {
    const shop = await cluster.create(deployment(ns, 'two'))
    const [first] = await Promise.all(
      ['two-a', 'taken'].map((name) => cluster.create({ ...hpa(ns, 'two'), metadata: { namespace: ns, name } })),
    )
    await expect(portal.review(autoscale(shop, SPEC))).rejects.toMatchObject({ status: 409, code: 'two-autoscalers' })
    expect((await portal.review(autoscale(first, null))).steps).toMatchObject([
      { verb: 'delete', object: { name: 'two-a' } },
    ])
    const taken = await cluster.create(deployment(ns, 'taken'))
    expect((await portal.review(autoscale(taken, SPEC))).steps).toMatchObject([
      { verb: 'create', object: { name: 'taken-2' } },
    ])
  })

  it('gives the snippet to commit for an HPA from Terraform or Helm', async () => {
    const shop = await cluster.create(deployment(ns, 'coded'))
    await cluster.apply(
      hpa(ns, 'coded', { metadata: { annotations: { 'meta.helm.sh/release-name': 'shop' } } }),
      'HashiCorp',
    )
    expect((await portal.review(autoscale(shop, SPEC))).warnings).toMatchObject([
      { code: 'helm', needsConsent: true, snippet: expect.stringContaining('maxReplicas: 6') },
      { code: 'terraform', needsConsent: true, snippet: expect.stringContaining('max_replicas = 6') },
    ])
  })

  it('says that it cannot tell, to someone who may not list autoscalers', async () => {
    const shop = await cluster.create(deployment(ns, 'hidden'))
    const user = await cluster.user(ns, [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['get', 'list'] }])
    const limited = await portalFor(user.kubeconfig)
    expect((await limited.view('autoscaling', shop)).autoscalers).toMatchObject([{ unknown: true }])
    await expect(limited.review(autoscale(shop, SPEC))).rejects.toMatchObject({ status: 403 })
  })

  it('keeps its review when the metrics API misses one health check', async ({ onTestFinished }) => {
    const proxy = await startProxy(cluster.kubeconfig)
    onTestFinished(proxy.close)
    const { review } = await portalFor(proxy.kubeconfig)
    const intent = autoscale(await cluster.create(deployment(ns, 'blink')), SPEC)
    const { reviewHash } = await review(intent)
    proxy.answer(/metrics\.k8s\.io\/v1beta1$/, { status: 503 }, Infinity)
    expect(await review(intent)).toMatchObject({ reviewHash, warnings: [{ code: 'no-metrics-api' }] })
  })

  it('explains what the real controller does under load', async () => {
    const shop = await cluster.create(deployment(ns, 'loaded'))
    await cluster.setDials(shop, { load: 600 })
    await portal.change(autoscale(shop, { ...SPEC, maxReplicas: 3 }))
    await eventually(async () => {
      const [{ explanation, events }] = (await portal.view('autoscaling', shop)).autoscalers
      expect(explanation).toMatchObject({
        tone: 'warning',
        holds: [{ text: 'It is at its maximum of 3 pods and wants more.' }],
      })
      expect(events.map(({ message }) => message).join()).toContain('New size: 3')
    })
    expect((await portal.view('metricNames', shop)).External.length).toBeGreaterThan(0)
  })
})

describe('on a cluster that serves only v2beta2', () => {
  let sandbox
  beforeAll(async () => void (sandbox = await startTestSandbox({ version: '1.18.8' })))
  afterAll(() => sandbox?.stop())

  it('is lossless, says when no metrics API answers, and notices a dropped tolerance', async () => {
    const [old, oldPortal] = [connect(sandbox.kubeconfig), await portalFor(sandbox.kubeconfig)]
    const shop = await old.create(deployment(await old.namespace(), 'shop'))
    await livesItsLife(old, oldPortal, shop, 'autoscaling/v2beta2')
    await expect(
      oldPortal.review(autoscale(shop, { ...SPEC, behavior: { scaleUp: { tolerance: '50m' } } })),
    ).rejects.toThrow('tolerance')
    await old.request('DELETE', '/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io')
    await expect.poll(async () => codes(await oldPortal.review(autoscale(shop, SPEC)))).toEqual(['no-metrics-api'])
  })
})
