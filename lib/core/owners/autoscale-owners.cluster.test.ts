import { LAST_APPLIED } from '@/lib/core/model/fields'
import { describe, expect, it } from 'vitest'
import { utilization } from '@/test/autoscalers'
import { portalFor, targetOf } from '@/test/changes'
import {
  awx,
  connect,
  deployment,
  eventually,
  hpa,
  manifest,
  NOOBAA,
  SCALED_OBJECT,
  STORAGE_CLUSTER,
  TOWER,
} from '@/test/cluster'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

const BOUNDS = { minReplicas: 2, maxReplicas: 6 }
const SPEC = { ...BOUNDS, metrics: [utilization('cpu', 70)] }
const autoscale = (object, spec, more = {}) => ({ type: 'autoscale', target: targetOf(object), spec, ...more })
const writes = ({ steps }) =>
  steps.map(({ verb, object, fields }) => [
    verb,
    object.kind,
    ...(verb === 'patch' ? fields.map(({ path }) => path) : []),
  ])
const hpaSpec = async (object) => (await cluster.get(object)).spec
const operatorIdle = (app) =>
  eventually(async () => (await cluster.get(app)).status.conditions.some(({ reason }) => reason === 'Successful'))

describe.concurrent('autoscale through an owner', () => {
  it('AWX hands the count over after the HPA exists, and takes it back without a jump', async ({ skip }) => {
    skip(process.env.TRIMTAB_TEST_AWX_CRD === 'awx-2.0.0.yaml', 'That CRD has no web_manage_replicas.')
    const ns = await cluster.namespace()
    const app = await cluster.create(awx(ns, 'awx'))
    const web = await cluster.ready(deployment(ns, 'awx-web'))
    await expect(portal.review(autoscale(app, SPEC))).rejects.toMatchObject({ status: 400, field: 'component' })
    await operatorIdle(app)
    const pinned = { ...SPEC, minReplicas: 3, maxReplicas: 3 }
    const review = await portal.review(autoscale(app, pinned, { component: 'web' }))
    const hold = ['/spec/auto_upgrade', '/metadata/annotations/trimtab.dev~1hand-over']
    expect(writes(review)).toEqual([
      ['create', 'HorizontalPodAutoscaler'],
      ['patch', 'AWX', '/spec/web_manage_replicas', ...hold],
      ['wait', 'AWX'],
      ['patch', 'Deployment', LAST_APPLIED],
      ['patch', 'AWX', ...hold],
    ])
    expect((await portal.review(autoscale(web, pinned))).reviewHash).toBe(review.reviewHash)

    await portal.change(autoscale(web, pinned))
    await eventually(async () => {
      const { metadata, spec } = await cluster.get(web)
      expect(
        JSON.stringify(metadata.managedFields.filter(({ manager }) => manager !== 'kube-controller-manager')),
      ).not.toContain('"f:replicas"')
      expect(spec.replicas).toBe(3)
    })
    await portal.change(autoscale(web, null))
    expect(await hpaSpec(app)).toMatchObject({ web_manage_replicas: true, web_replicas: 3 })
    expect((await hpaSpec(web)).replicas).toBe(3)
  })

  it('AWX keeps its pods through the hand-over, and the raised count through its undo', async ({ skip }) => {
    skip(process.env.TRIMTAB_TEST_AWX_CRD === 'awx-2.0.0.yaml', 'That CRD has no web_manage_replicas.')
    const ns = await cluster.namespace()
    const app = await cluster.create(awx(ns, 'awx', { spec: { web_replicas: 3 } }))
    const web = await cluster.ready(deployment(ns, 'awx-web'), 3)
    // A run that began before the hand-over, and still manages the count, stays under way while the resource is frozen.
    const freeze = (value) => cluster.patch(app, { metadata: { annotations: { 'sandbox.trimtab.dev/frozen': value } } })
    await operatorIdle(app)
    await freeze('true')
    await eventually(async () => (await cluster.get(app)).status.conditions[0].reason === 'Running')
    const applied = portal.apply(autoscale(web, { minReplicas: 4, maxReplicas: 4 }))
    await eventually(async () => (await hpaSpec(app)).web_manage_replicas === false)
    await freeze(null)
    const change = await portal.reaches(await applied)
    expect(await hpaSpec(app)).toMatchObject({ auto_upgrade: true })
    // Only the end of a later run shows that the operator has let go.
    await cluster.patch(app, { spec: { task_replicas: 2 } })
    await cluster.ready(deployment(ns, 'awx-task'), 2)
    const events = await cluster.list({ apiVersion: 'v1', kind: 'Event' }, ns)
    // That run may take the autoscaler's 4 back to its own 3, but never lower.
    expect(events.filter(({ message }) => /Scaled down replica set awx-web.* to [0-2]\b/.test(message))).toEqual([])

    const undone = await portal.undo(change)
    expect(undone.warnings).toMatchObject([
      { code: 'count-stays', message: expect.stringContaining('4 pods; it had 3') },
    ])
    expect(await hpaSpec(app)).toMatchObject({ web_manage_replicas: true, web_replicas: 4 })
    expect(await cluster.find(hpa(ns, 'awx-web'))).toBeUndefined()
  })

  it('refuses where the operator would fight', async () => {
    const ns = await cluster.namespace()
    await cluster.create(awx(ns, 'old', { operator: '2.12.2' }))
    await cluster.create(manifest(TOWER, ns, 'legacy', { spec: {} }))
    for (const name of ['old-web', 'legacy-tower-task']) {
      const workload = await eventually(() => cluster.get(deployment(ns, name)))
      await expect(portal.review(autoscale(workload, SPEC))).rejects.toMatchObject({
        status: 409,
        code: 'operator-fights',
      })
    }
  })

  it('KEDA gets bounds and behavior on its ScaledObject', async () => {
    const ns = await cluster.namespace()
    const shop = await cluster.create(deployment(ns, 'shop'))
    const triggers = [{ type: 'cpu', metricType: 'Utilization', metadata: { value: '60' } }]
    const scaled = await cluster.create(
      manifest(SCALED_OBJECT, ns, 'shop', { spec: { scaleTargetRef: { name: 'shop' }, triggers } }),
    )
    const made = await eventually(() => cluster.get(hpa(ns, 'keda-hpa-shop')))
    const [{ spec: shown }] = (await portal.view('autoscaling', shop)).autoscalers
    expect((await portal.review(autoscale(made, shown))).steps).toEqual([])

    const behavior = { scaleDown: { stabilizationWindowSeconds: 30 } }
    expect((await portal.review(autoscale(shop, SPEC))).warnings).toMatchObject([{ code: 'metrics-not-written' }])
    const change = await portal.change(autoscale(shop, { ...BOUNDS, behavior }))
    expect(await hpaSpec(scaled)).toEqual({
      ...scaled.spec,
      minReplicaCount: 2,
      maxReplicaCount: 6,
      advanced: { horizontalPodAutoscalerConfig: { behavior } },
    })
    expect(await hpaSpec(made)).toMatchObject({ ...BOUNDS, behavior })
    await portal.undo(change)
    expect(await hpaSpec(scaled)).toEqual(scaled.spec)
    await expect(portal.review(autoscale(shop, null))).rejects.toMatchObject({ status: 409 })
  })

  it('NooBaa gets the bounds, and its HPA the rest', async () => {
    const ns = await cluster.namespace()
    const autoscaler = { autoscalerType: 'hpav2', prometheusNamespace: 'monitoring' }
    const noobaa = await cluster.create(manifest(NOOBAA, ns, 'noobaa', { spec: { autoscaler } }))
    const made = await eventually(() => cluster.get(hpa(ns, 'noobaa-hpav2')))
    await portal.change(autoscale(noobaa, SPEC))
    expect((await hpaSpec(noobaa)).endpoints).toEqual({ minCount: 2, maxCount: 6 })
    expect(await hpaSpec(made)).toMatchObject(SPEC)
  })

  it('a StorageCluster gets the bounds of its NooBaa, by autoscale and by scale', async () => {
    const ns = await cluster.namespace()
    const storage = await cluster.create(manifest(STORAGE_CLUSTER, ns, 'ocs', { spec: {} }))
    const made = await eventually(() => cluster.get(hpa(ns, 'noobaa-hpav2')))
    await cluster.patch(manifest(NOOBAA, ns, 'noobaa'), { spec: { disableLoadBalancerService: true } })
    await portal.change(autoscale(made, BOUNDS))
    expect((await hpaSpec(storage)).multiCloudGateway).toEqual({
      endpoints: { minCount: 2, maxCount: 6 },
      disableLoadBalancerService: true,
    })

    const scale = { type: 'scale', target: targetOf(deployment(ns, 'noobaa-endpoint')), replicas: 3 }
    await expect(portal.review(scale)).rejects.toMatchObject({ code: 'under-autoscaler' })
    await portal.change({ ...scale, autoscaler: 'pin' })
    expect((await hpaSpec(storage)).multiCloudGateway.endpoints).toEqual({ minCount: 3, maxCount: 3 })
  })
})
