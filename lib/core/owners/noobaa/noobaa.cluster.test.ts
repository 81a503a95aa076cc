import { describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { connect, eventually, manifest, NOOBAA, service, startTestSandbox, STORAGE_CLUSTER } from '@/test/cluster'
import { consents, route, stepFunction } from '@/test/exposure'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

const flip = (object, to, more = {}) => ({ type: 'service-type', target: targetOf(object), to, ...more })
const FOLLOWERS = ['iam', 's3', 'sts', 'vectors']
const specsIn = (ns) => Promise.all(FOLLOWERS.map(async (name) => (await cluster.get(service(ns, name))).spec))
const typesIn = async (ns) => [...new Set((await specsIn(ns)).map(({ type }) => type))]

async function install(type = NOOBAA, on = cluster) {
  const ns = await on.namespace()
  const top = await on.create(manifest(type, ns, type === NOOBAA ? 'noobaa' : 'store', { spec: {} }))
  const noobaa = manifest(NOOBAA, ns, 'noobaa')
  await eventually(async () => (await on.get(noobaa)).status?.phase === 'Ready')
  return { ns, top, noobaa, s3: service(ns, 's3') }
}

describe.concurrent('NooBaa', () => {
  it('one switch moves every Service, and the review lists them', async () => {
    const { ns, noobaa, s3 } = await install()
    const labels = async () => (await portal.view('exposure', noobaa)).published?.groups.map(({ label }) => label)
    await eventually(async () => expect(await labels()).toContain('Node ports'))
    const change = await portal.change(flip(s3, 'ClusterIP'))
    expect(change.summary).toBe('Change Services iam, s3, sts and vectors from LoadBalancer to ClusterIP.')
    expect(change.steps).toMatchObject([
      { object: { kind: 'NooBaa' }, fields: [{ path: '/spec/disableLoadBalancerService', after: true }] },
    ])
    expect(change.effects).toContain('Route s3 still exposes Service s3.')
    expect(await typesIn(ns)).toEqual(['ClusterIP'])
    expect(await labels()).toEqual(['External DNS', 'Internal DNS'])
    expect((await portal.view('exposure', noobaa)).services[0]).toMatchObject({
      ref: { name: 's3' },
      types: { NodePort: { off: expect.stringContaining('offers only') } },
    })

    expect(consents(await portal.undo(change))).toEqual(['wider-exposure'])
    expect(await typesIn(ns)).toEqual(['LoadBalancer'])
    expect((await cluster.get(noobaa)).spec).not.toHaveProperty('disableLoadBalancerService')
  })

  it('reports the switch as unsupported where the CRD prunes it', async ({ onTestFinished }) => {
    const sandbox = await startTestSandbox()
    onTestFinished(() => sandbox.stop())
    const old = connect(sandbox.kubeconfig)
    const { s3 } = await install(NOOBAA, old)
    const crd = await old.get({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      name: 'noobaas.noobaa.io',
    })
    const properties = {
      spec: { type: 'object' },
      status: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    }
    await old.patch(crd, {
      spec: { versions: [{ ...crd.spec.versions[0], schema: { openAPIV3Schema: { type: 'object', properties } } }] },
    })
    const { review } = await portalFor(sandbox.kubeconfig)
    await eventually(() =>
      expect(review(flip(s3, 'ClusterIP'))).rejects.toMatchObject({ status: 422, code: 'unsupported-field' }),
    )
  })

  it('restricts one Service or all, and keeps the lists through ClusterIP', async () => {
    const { ns, noobaa, s3 } = await install()
    const ranges = async () => (await specsIn(ns)).map((spec) => spec.loadBalancerSourceRanges?.join())
    const one = await portal.change(flip(s3, 'LoadBalancer', { sourceRanges: ['192.0.2.0/24'] }))
    expect(one.warnings).toMatchObject([{ code: 'others-open' }])
    expect(await ranges()).toEqual([undefined, '192.0.2.0/24', undefined, undefined])
    expect((await portal.undo(one)).expect).toContainEqual(
      expect.objectContaining({ holds: { spec: { loadBalancerSourceRanges: null } } }),
    )
    expect(await ranges()).toEqual(FOLLOWERS.map(() => undefined))
    expect((await cluster.get(noobaa)).spec).not.toHaveProperty('loadBalancerSourceSubnets')

    await portal.change(flip(noobaa, 'LoadBalancer', { sourceRanges: ['198.51.100.0/24'] }))
    await portal.change(flip(noobaa, 'ClusterIP'))
    await portal.change(flip(noobaa, 'LoadBalancer'))
    expect(await ranges()).toEqual(FOLLOWERS.map(() => '198.51.100.0/24'))
  })

  it('writes to the StorageCluster above, keeps the other switches, and undoes', async () => {
    const { ns, top, noobaa, s3 } = await install(STORAGE_CLUSTER)
    await cluster.patch(noobaa, { spec: { denyHTTP: true } })
    expect(stepFunction(await portal.review(flip(top, 'ClusterIP')))).toEqual(['patch StorageCluster store'])
    const change = await portal.change(flip(s3, 'ClusterIP'))
    expect(stepFunction(change)).toEqual(['patch StorageCluster store'])
    expect((await cluster.get(top)).spec.multiCloudGateway).toEqual({
      disableLoadBalancerService: true,
      denyHTTP: true,
    })
    expect(await typesIn(ns)).toEqual(['ClusterIP'])

    await portal.undo(change)
    expect((await cluster.get(top)).spec).toEqual({})
    expect((await cluster.get(noobaa)).spec.denyHTTP).toBe(true)
    expect(await typesIn(ns)).toEqual(['LoadBalancer'])
  })

  it.for([NOOBAA, STORAGE_CLUSTER])('stops the operator making Routes before it removes one ($kind)', async (type) => {
    const { ns, top } = await install(type)
    const change = await portal.change({ type: 'entry-point', target: targetOf(route(ns, 's3')), to: 'None' })
    expect(stepFunction(change)).toEqual([
      `patch ${type.kind} ${top.metadata.name}`,
      'wait NooBaa noobaa',
      'delete Route s3',
    ])
    expect(await cluster.find(route(ns, 's3'))).toBeUndefined()
    await portal.undo(change)
    expect(await cluster.find(route(ns, 's3'))).toBeDefined()
  })

  it('keeps the Route until the operator has the switch, since it would make the Route again', async () => {
    const { ns, top } = await install(STORAGE_CLUSTER)
    await cluster.setDials(top, { fault: 'operator-failure' })
    await eventually(async () => (await cluster.get(top)).status.phase === 'Error')
    const old = await cluster.get(route(ns, 's3'))
    const change = await portal.apply({
      type: 'entry-point',
      target: targetOf(old),
      to: 'None',
      accept: ['entry-point-removed'],
    })
    await eventually(async () => (await portal.reaches(change, 'applying')).message?.includes('disableRoutes') ?? false)
    expect((await cluster.get(old)).metadata.uid).toBe(old.metadata.uid)
    await cluster.setDials(top, {})
    await portal.reaches(change)
    expect(await cluster.find(old)).toBeUndefined()
  })
})
