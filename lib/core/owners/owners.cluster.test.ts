import { beforeAll, describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, hpa, manifest, statefulSet } from '@/test/cluster'
import { startProxy } from '@/test/proxy'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)
let ns: string
beforeAll(async () => void (ns = await cluster.namespace()))

const scale = (object, replicas, more = {}) => ({ type: 'scale', target: targetOf(object), replicas, ...more })
const tracked = (name, id = name) => ({
  annotations: { 'argocd.argoproj.io/tracking-id': `shop:apps/Deployment:${ns}/${id}` },
})
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid }],
})

describe.concurrent('autoscalers', () => {
  it('names the HPA’s range and Argo CD, and writes to the HPA', async () => {
    const shop = await cluster.create(deployment(ns, 'bounce', { replicas: 2, metadata: tracked('bounce') }))
    const scaler = await cluster.create(hpa(ns, 'bounce', { spec: { minReplicas: 2, maxReplicas: 6 } }))
    await expect(portal.apply(scale(shop, 1))).rejects.toMatchObject({
      status: 409,
      message: expect.stringMatching(
        /HorizontalPodAutoscaler bounce keeps .* between 2 and 6 .* Argo CD application shop/,
      ),
    })
    expect((await cluster.get(shop)).spec.replicas).toBe(2)

    const raised = await portal.change(scale(shop, 3, { autoscaler: 'min' }))
    expect(raised.steps).toMatchObject([
      { object: targetOf(scaler), fields: [{ path: '/spec/minReplicas', before: 2, after: 3 }] },
    ])
    const pinned = await portal.change(scale(scaler, 1, { autoscaler: 'pin' }))
    expect(await cluster.podsOf(shop)).toHaveLength(1)
    await portal.undo(pinned)
    expect((await cluster.get(scaler)).spec).toMatchObject({ minReplicas: 3, maxReplicas: 6 })
  })

  it('stops and starts under an HPA', async () => {
    const shop = await cluster.create(deployment(ns, 'rests', { replicas: 2 }))
    await cluster.create(hpa(ns, 'rests', { spec: { minReplicas: 2 } }))
    await portal.change({ type: 'stop', target: targetOf(shop) })
    expect(await cluster.podsOf(shop)).toEqual([])
    await portal.change({ type: 'start', target: targetOf(shop) })
    expect(await cluster.podsOf(shop)).toHaveLength(2)
  })

  it('writes bounds to a ScaledObject, and stops by pausing it', async () => {
    const shop = await cluster.create(deployment(ns, 'queue'))
    const triggers = [{ type: 'cpu', metricType: 'Utilization', metadata: { value: '80' } }]
    const spec = { scaleTargetRef: { name: 'queue' }, minReplicaCount: 1, maxReplicaCount: 4, triggers }
    const scaled = await cluster.create(
      manifest({ apiVersion: 'keda.sh/v1alpha1', kind: 'ScaledObject' }, ns, 'queue', { spec }),
    )
    await portal.change(scale(shop, 2, { autoscaler: 'pin' }))
    expect((await cluster.get(scaled)).spec).toMatchObject({ minReplicaCount: 2, maxReplicaCount: 2 })

    await portal.change({ type: 'stop', target: targetOf(shop) })
    expect((await cluster.get(scaled)).metadata.annotations['autoscaling.keda.sh/paused-replicas']).toBe('0')
    // Paused, it has no HPA, and still owns the count.
    expect((await portal.review(scale(shop, 3))).steps).toMatchObject([
      { object: targetOf(scaled), fields: [{ after: '3' }] },
    ])
    // Once resumed, KEDA may leave 0 before the count is restored.
    const proxy = await startProxy(cluster.kubeconfig)
    proxy.before(
      ({ method, path, query }) => method === 'PATCH' && path.endsWith('/scale') && !query.has('dryRun'),
      () => cluster.patch(shop, { spec: { replicas: 1 } }),
    )
    await (await portalFor(proxy.kubeconfig)).change({ type: 'start', target: targetOf(shop) })
    await proxy.close()
    expect([(await cluster.get(scaled)).metadata.annotations, (await cluster.podsOf(shop)).length]).toEqual([
      undefined,
      2,
    ])
  })
})

describe.concurrent('operators with /scale', () => {
  it('redirects to a kind whose /scale means replicas', async () => {
    const database = await cluster.create(
      manifest({ apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster' }, ns, 'db', { spec: { instances: 1 } }),
    )
    const child = await cluster.create(statefulSet(ns, 'db', { metadata: ownedBy(database) }))
    const { steps, warnings } = await portal.review(scale(child, 3))
    expect([steps, warnings]).toMatchObject([
      [{ object: targetOf(database), verified: true, fields: [{ path: '/spec/instances', after: 3 }] }],
      [],
    ])
    await expect(portal.review({ type: 'stop', target: targetOf(child) })).rejects.toMatchObject({
      code: 'below-minimum',
    })
  })

  it('never re-shards a Prometheus, and does not take any StatefulSet of it for its replicas', async () => {
    const prometheus = await cluster.create(
      manifest({ apiVersion: 'monitoring.coreos.com/v1', kind: 'Prometheus' }, ns, 'mon', { spec: {} }),
    )
    const child = await cluster.create(statefulSet(ns, 'mon', { metadata: ownedBy(prometheus) }))
    expect(await portal.review(scale(child, 2))).toMatchObject({
      steps: [{ object: targetOf(child) }],
      warnings: [{ code: 'unknown-owner', needsConsent: true }],
    })
    const { steps } = await portal.review(scale(prometheus, 2))
    expect(steps).toMatchObject([{ object: targetOf(prometheus), fields: [{ path: '/spec/replicas', after: 2 }] }])
  })
})

describe.concurrent('owners outside the cluster', () => {
  const flux = { 'kustomize.toolkit.fluxcd.io/name': 'apps' }
  const release = {
    annotations: { 'meta.helm.sh/release-name': 'shop' },
    labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  }

  it.for([
    ['argo', () => tracked('argo'), 'test', 'argo-cd', /self-heals/, /spec:\n {2}replicas: 2/],
    ['flux', () => ({ labels: flux }), 'test', 'flux', /next interval/, /replicas: 2/],
    [
      'flux-helm',
      () => ({ ...release, labels: { 'helm.toolkit.fluxcd.io/name': 'shop' } }),
      'test',
      'flux',
      /drift/,
      /replicas: 2/,
    ],
    ['helm-3', () => release, 'test', 'helm', /puts its value back/, /replicas: 2/],
    ['helm-4', () => release, 'helm', 'helm', /fails on a conflict/, /replicas: 2/],
    ['terraform', () => ({}), 'HashiCorp', 'terraform', /terraform apply/, /^spec {\n {2}replicas = 2\n}$/],
  ] as const)(
    '%s needs consent, and gives what to commit',
    async ([name, metadata, manager, code, message, snippet]) => {
      const shop = await cluster.apply(deployment(ns, name, { metadata: metadata() }), manager)
      expect((await portal.review(scale(shop, 2))).warnings).toEqual([
        { code, needsConsent: true, message: expect.stringMatching(message), snippet: expect.stringMatching(snippet) },
      ])
      await expect(portal.apply(scale(shop, 2))).rejects.toMatchObject({ status: 409, code: 'needs-consent' })
      expect((await cluster.get(shop)).spec.replicas).toBe(1)
      expect((await portal.review({ type: 'restart', target: targetOf(shop) })).warnings).toEqual([])
      await portal.apply(scale(shop, 2, { accept: [code] }))
      expect((await cluster.get(shop)).spec.replicas).toBe(2)
    },
  )

  it.for([
    ['copied-id', () => tracked('copied-id', 'another')],
    ['old-label', () => ({ labels: { 'app.kubernetes.io/instance': 'shop' } })],
    ['rendered', () => ({ labels: release.labels })],
    ['flux-off', () => ({ labels: flux, annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'Disabled' } })],
  ] as const)('%s is no owner', async ([name, metadata]) => {
    const shop = await cluster.create(deployment(ns, name, { replicas: 0, metadata: metadata() }))
    expect((await portal.review(scale(shop, 1))).warnings).toEqual([])
  })
})
