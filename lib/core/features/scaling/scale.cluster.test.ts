import { beforeAll, describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually, manifest, pod, quota, statefulSet } from '@/test/cluster'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)
let ns: string
beforeAll(async () => void (ns = await cluster.namespace()))

const scale = (object, replicas, more = {}) => ({ type: 'scale', target: targetOf(object), replicas, ...more })
const replicasOf = async (object) => (await cluster.get(object)).spec.replicas

describe.concurrent('scale', () => {
  it.for([deployment, statefulSet])('reviews without writing, applies, follows and undoes (%#)', async (make) => {
    const shop = await cluster.create(make(ns, make.name.toLowerCase(), { replicas: 2 }))
    const review = await portal.review(scale(shop, 3))
    expect(review).toMatchObject({
      summary: `Scale ${shop.kind} ${shop.metadata.name} from 2 to 3.`,
      steps: [
        {
          verb: 'patch',
          object: targetOf(shop),
          verified: true,
          fields: [{ path: '/spec/replicas', before: 2, after: 3 }],
        },
      ],
      warnings: [],
      undoable: true,
      commands: [`kubectl -n ${ns} scale ${shop.kind.toLowerCase()}.apps/${shop.metadata.name} --replicas=3`],
    })
    expect(await replicasOf(shop)).toBe(2)

    const change = await portal.change(scale(shop, 3))
    expect((await cluster.get(shop)).status.readyReplicas).toBe(3)
    expect((await portal.review(scale(shop, 3))).steps).toEqual([])
    await portal.undo(change)
    expect(await cluster.podsOf(shop)).toHaveLength(2)
  })

  it('takes the kind and name as people type them', async () => {
    const shop = await cluster.create(deployment(ns, 'typed'))
    for (const kind of ['deployment', ' Deployments ', 'deploy', 'deployment.apps']) {
      const review = await portal.review({
        type: 'scale',
        target: { kind, namespace: ns, name: ' Typed ' },
        replicas: 2,
      })
      expect(review.steps[0].object).toEqual(targetOf(shop))
    }
  })

  it.for([
    [-1, /negative/],
    [1.5, /whole number/],
    ['', /whole number/],
    [null, /whole number/],
    [undefined, /whole number/],
    [1e12, /at most 10,000/],
  ])('refuses the count %s by name', async ([replicas, message]) => {
    const intent = scale(deployment(ns, 'any'), replicas)
    await expect(portal.apply(intent)).rejects.toMatchObject({
      status: 400,
      field: 'replicas',
      message: expect.stringMatching(message),
    })
  })

  it('names a missing object', async () => {
    await expect(portal.apply(scale(deployment(ns, 'nobody'), 1))).rejects.toMatchObject({
      status: 404,
      message: `Deployment nobody in ${ns} does not exist.`,
    })
  })

  it('forecasts the quota, is blocked by it, and goes on once it is raised', async () => {
    const tight = await cluster.namespace()
    const limit = await cluster.create(quota(tight, { 'requests.cpu': '400m' }))
    await eventually(async () => (await cluster.get(limit)).status.used !== undefined)
    const shop = await cluster.ready(await cluster.create(deployment(tight, 'shop')))
    expect((await portal.view('scaling', shop)).components[0].slider.ceiling).toBe(4)
    const { warnings } = await portal.review(scale(shop, 6))
    expect(warnings).toMatchObject([
      { code: 'quota', message: expect.stringContaining('allows 3 more pods; this needs 5.') },
    ])
    const change = await portal.change(scale(shop, 6), 'blocked')
    expect(change.message).toMatch(/exceeded quota/)
    await cluster.patch(limit, { spec: { hard: { 'requests.cpu': '4' } } })
    // The ReplicaSet controller backs off; any edit makes it try again.
    await eventually(async () => {
      await cluster.patch(shop, { metadata: { annotations: { nudge: String(Math.random()) } } })
      return (await cluster.podsOf(shop)).length === 6
    })
    await portal.reaches(change)
  })

  it('forecasts as many pods with overhead as the quota admits, for a user who cannot read the class', async () => {
    const tight = await cluster.namespace()
    const overhead = { podFixed: { cpu: '400m' } }
    const runtime = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', handler: 'kata', overhead }
    await cluster.create({ ...runtime, metadata: { name: tight } })
    const limit = await cluster.create(quota(tight, { 'requests.cpu': '1' }))
    await eventually(async () => (await cluster.get(limit)).status.used !== undefined)
    const shop = await cluster.create(deployment(tight, 'shop', { podSpec: { runtimeClassName: tight } }))
    await cluster.ready(shop)
    const rules = [{ apiGroups: ['apps', 'autoscaling', ''], resources: ['*'], verbs: ['*'] }]
    for (const user of [portal, await portalFor((await cluster.user(tight, rules)).kubeconfig)]) {
      expect((await user.review(scale(shop, 4))).warnings[0].message).toContain('allows 1 more pod; this needs 3.')
    }
    await portal.change(scale(shop, 4), 'blocked')
    expect(await cluster.podsOf(shop)).toHaveLength(2)
  })

  it('is blocked by an image that cannot be pulled', async () => {
    const shop = await cluster.create(
      deployment(ns, 'no-image', { replicas: 0, image: 'registry.example.com/app:missing' }),
    )
    expect((await portal.change(scale(shop, 1), 'blocked')).message).toMatch(/ErrImagePull|ImagePullBackOff/)
  })

  it('says who put the old value back', async () => {
    const shop = await cluster.create(deployment(ns, 'contested'))
    const change = await portal.apply(scale(shop, 2))
    await cluster.apply(deployment(ns, 'contested'), 'argocd-controller')
    expect((await portal.reaches(change, 'reverted')).message).toBe(
      'Argo CD changed spec.replicas of Deployment contested back to 1.',
    )
  })

  it('is superseded by a later change, and undo says that the field has moved', async () => {
    const shop = await cluster.create(
      deployment(ns, 'twice', { podSpec: { schedulingGates: [{ name: 'example.com/hold' }] } }),
    )
    const first = await portal.apply(scale(shop, 2))
    await portal.apply(scale(shop, 3))
    await portal.reaches(first, 'superseded')
    await expect(portal.apply({ type: 'undo', change: first.id })).rejects.toMatchObject({
      code: 'needs-consent',
      message: expect.stringContaining('it is 3 now'),
    })
  })

  it('keeps its review through status churn, but not through another value', async () => {
    const shop = await cluster.create(deployment(ns, 'hashed'))
    const { reviewHash } = await portal.review(scale(shop, 2))
    await cluster.ready(shop)
    expect((await portal.review(scale(shop, 2))).reviewHash).toBe(reviewHash)
    await cluster.patch(shop, { spec: { replicas: 4 } })
    await expect(portal.apply(scale(shop, 2, { reviewHash }))).rejects.toMatchObject({
      status: 409,
      code: 'review-changed',
    })
    expect(await replicasOf(shop)).toBe(4)
  })

  it('needs consent to delete a StatefulSet’s volumes', async () => {
    const spec = { persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } }
    const data = await cluster.create(statefulSet(ns, 'data', { replicas: 2, spec }))
    expect((await portal.review(scale(data, 1))).warnings).toMatchObject([{ code: 'data-loss', needsConsent: true }])
    expect((await portal.review(scale(data, 3))).warnings).toEqual([])
  })

  it('refuses what has no count', async () => {
    const { replicas, ...spec } = deployment(ns, 'agent').spec
    const agent = await cluster.create(manifest({ apiVersion: 'apps/v1', kind: 'DaemonSet' }, ns, 'agent', { spec }))
    await expect(portal.review(scale(agent, 2))).rejects.toMatchObject({ status: 409, code: 'not-scalable' })
  })
})

describe.concurrent('stop, start, restart and delete-pod', () => {
  it('starts with the count that stop found, even after a second stop', async () => {
    const shop = await cluster.create(deployment(ns, 'nightly', { replicas: 3 }))
    const target = targetOf(shop)
    await portal.change({ type: 'stop', target })
    expect(await cluster.podsOf(shop)).toEqual([])
    expect((await portal.change({ type: 'stop', target })).steps).toEqual([])
    await portal.change({ type: 'start', target })
    const started = await cluster.get(shop)
    expect(started.status.readyReplicas).toBe(3)
    expect(started.metadata.annotations).not.toHaveProperty(['trimtab.dev/stopped'])
  })

  it('starts with 1 where the saved count is missing or damaged', async () => {
    const metadata = { annotations: { 'trimtab.dev/stopped': '{"replicas": -3' } }
    const shop = await cluster.create(deployment(ns, 'damaged', { replicas: 0, metadata }))
    const change = await portal.change({ type: 'start', target: targetOf(shop) })
    expect(change.warnings).toMatchObject([{ code: 'no-saved-count' }])
    expect(await replicasOf(shop)).toBe(1)
  })

  it('restarts by replacing every pod', async () => {
    const shop = await cluster.ready(await cluster.create(deployment(ns, 'stale', { replicas: 2 })))
    const old = (await cluster.podsOf(shop)).map(({ metadata }) => metadata.uid)
    const change = await portal.change({ type: 'restart', target: targetOf(shop) })
    const fresh = (await cluster.podsOf(shop)).filter(({ metadata }) => !old.includes(metadata.uid))
    expect(fresh).toHaveLength(2)
    await expect(portal.undo(change)).rejects.toMatchObject({ code: 'not-undoable' })
  })

  it('is done with a partitioned restart only once the partition is lowered', async () => {
    const staged = (partition) => ({ spec: { updateStrategy: { rollingUpdate: { partition } } } })
    const set = await cluster.ready(await cluster.create(statefulSet(ns, 'staged', { replicas: 2, ...staged(1) })))
    const change = await portal.change({ type: 'restart', target: targetOf(set) }, 'blocked')
    expect(change.message).toMatch(/reached 1 of 2 pods.*pod staged-0/)
    await cluster.patch(set, staged(0))
    await portal.reaches(change)
  })

  it('is done with an image under OnDelete only once the old pod is deleted', async () => {
    const spec = { updateStrategy: { type: 'OnDelete' } }
    const set = await cluster.ready(await cluster.create(statefulSet(ns, 'manual', { spec })))
    const settings = { image: 'registry.example.com/app:next' }
    const change = await portal.change({ type: 'configure', target: targetOf(set), settings }, 'blocked')
    await portal.change({ type: 'delete-pod', target: targetOf((await cluster.podsOf(set))[0]) })
    await portal.reaches(change)
  })

  it('deletes a pod only when applied, and asks first if nothing will replace it', async () => {
    const set = await cluster.ready(await cluster.create(statefulSet(ns, 'solo')))
    const [old] = await cluster.podsOf(set)
    const intent = { type: 'delete-pod', target: targetOf(old) }
    expect((await portal.review(intent)).steps).toMatchObject([{ verb: 'delete', verified: true }])
    expect((await cluster.get(old)).metadata.deletionTimestamp).toBeUndefined()
    await portal.change(intent)
    await eventually(async () => (await cluster.get(old)).metadata.uid !== old.metadata.uid)

    const bare = await cluster.create(pod(ns, 'bare'))
    await expect(portal.apply({ type: 'delete-pod', target: targetOf(bare) })).rejects.toMatchObject({
      code: 'needs-consent',
    })
  })
})

describe.concurrent('a user with few rights', () => {
  const scaleRule = { apiGroups: ['apps'], resources: ['deployments/scale'], verbs: ['patch'] }
  const readRule = { apiGroups: ['', 'apps'], resources: ['pods', 'deployments'], verbs: ['get', 'list', 'watch'] }

  it('can scale, follow and undo with nothing but patch on deployments/scale', async () => {
    const shop = await cluster.create(deployment(ns, 'narrow', { replicas: 0 }))
    const user = await portalFor((await cluster.user(ns, [scaleRule])).kubeconfig)
    const change = await user.change(scale(shop, 2))
    expect(change.warnings.map(({ code }) => code)).toContain('owner-unreadable')
    expect(await replicasOf(shop)).toBe(2)
    await user.undo(change)
    expect(await replicasOf(shop)).toBe(0)
  })

  it('is told why the other controls are off', async () => {
    const shop = await cluster.create(deployment(ns, 'reasons'))
    const user = await portalFor((await cluster.user(ns, [scaleRule, readRule])).kubeconfig)
    const view = await user.view('scaling', shop)
    expect(view.components[0].slider).toMatchObject({
      writesTo: 'Deployment reasons · spec.replicas',
      denied: undefined,
    })
    expect(view.restart.denied).toBe(
      `You may not patch Deployment reasons: that needs "patch" on deployments in ${ns}.`,
    )
    await expect(user.apply({ type: 'restart', target: targetOf(shop) })).rejects.toMatchObject({ status: 403 })
  })
})
