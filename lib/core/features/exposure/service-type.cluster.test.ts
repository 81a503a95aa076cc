import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import {
  connect,
  deployment,
  eventually,
  manifest,
  quota,
  ROUTE,
  service,
  startTestSandbox,
  type TestCluster,
} from '@/test/cluster'
import { consents, hostIn, route } from '@/test/exposure'
import { RANGES_ANNOTATION } from './allow-list'

const flip = (object, to, more = {}) => ({ type: 'service-type', target: targetOf(object), to, ...more })
const TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer']
const PAIRS = TYPES.flatMap((from) => TYPES.filter((to) => to !== from).map((to) => [from, to]))

describe.for(['current', '1.18.8'])('service-type on Kubernetes %s', (version) => {
  let cluster: TestCluster, portal: Awaited<ReturnType<typeof portalFor>>, ns: string
  let own: Awaited<ReturnType<typeof startTestSandbox>> | undefined
  beforeAll(async () => {
    own = version === 'current' ? undefined : await startTestSandbox({ version })
    cluster = connect(own?.kubeconfig)
    portal = await portalFor(cluster.kubeconfig)
    ns = await cluster.namespace()
  })
  afterAll(() => own?.stop())

  // Undo needs the freed node ports back. A current server hands out the lowest ones last, and on 1.18 these run alone.
  let lowPort = 30_000
  it.for(PAIRS)('goes from %s to %s, and undo restores the spec exactly', async ([from, to]) => {
    const spec = {
      type: from,
      ...(from === 'LoadBalancer' && { loadBalancerSourceRanges: ['192.0.2.0/24'], healthCheckNodePort: lowPort++ }),
      ...(from !== 'ClusterIP' && { externalTrafficPolicy: 'Local', ports: [{ port: 80, nodePort: lowPort++ }] }),
    }
    const before = await cluster.create(service(ns, `${from}-${to}`.toLowerCase(), { spec }))
    const change = await portal.change(flip(before, to))
    expect((await cluster.get(before)).spec).toMatchObject({ type: to, clusterIP: before.spec.clusterIP })
    expect((await portal.review(flip(before, to))).steps).toEqual([])
    await portal.undo(change)
    const after = await cluster.get(before)
    expect(after.spec).toEqual(before.spec)
    expect(after.metadata.annotations).toBeUndefined()
  })

  it.concurrent('one update clears what ClusterIP forbids, and the way back restores it', async () => {
    const kept = {
      loadBalancerSourceRanges: ['192.0.2.0/24'],
      externalTrafficPolicy: 'Local',
      ...(!own && { loadBalancerClass: 'example.com/edge' }),
    }
    const shop = await cluster.create(service(ns, 'shop', { spec: { type: 'LoadBalancer', ...kept } }))
    if (own)
      await expect(cluster.patch(shop, { spec: { type: 'ClusterIP' } })).rejects.toThrow(
        'spec.ports[0].nodePort: Forbidden',
      )

    const review = await portal.review(flip(shop, 'ClusterIP'))
    expect(review.steps).toMatchObject([{ verb: 'patch', verified: true }])
    expect(review.warnings).toMatchObject([
      { code: 'address-released', message: expect.stringContaining('is released') },
    ])
    await portal.change(flip(shop, 'ClusterIP'))
    const { spec } = await cluster.get(shop)
    expect(spec).toMatchObject({ clusterIP: shop.spec.clusterIP, selector: shop.spec.selector })
    expect(spec.ports).toEqual([{ name: 'http', port: 80, targetPort: 8080, protocol: 'TCP' }])
    expect(Object.keys(spec).filter((key) => key in kept || key === 'healthCheckNodePort')).toEqual([])

    await portal.change(flip(shop, 'NodePort'))
    const back = await portal.review(flip(shop, 'LoadBalancer'))
    expect(back.warnings[0].message).toContain('192.0.2.0/24')
    await portal.apply(flip(shop, 'LoadBalancer', { accept: ['wider-exposure'] }))
    expect((await cluster.get(shop)).spec).toMatchObject(kept)
  })

  it.concurrent('keeps an allow-list that was given as an annotation', async () => {
    const metadata = { annotations: { [RANGES_ANNOTATION]: '192.0.2.0/24, 198.51.100.0/24' } }
    const shop = await cluster.create(service(ns, 'annotated', { metadata, spec: { type: 'LoadBalancer' } }))
    await portal.change(flip(shop, 'ClusterIP'))
    await portal.change(flip(shop, 'LoadBalancer'))
    expect((await cluster.get(shop)).metadata.annotations).toEqual(metadata.annotations)
  })

  it.concurrent('converts a Route to the Ingress version that is served, and back', async () => {
    const home = await cluster.namespace()
    await cluster.create(service(home, 'shop'))
    const old = await cluster.create(route(home, 'shop', { spec: { path: '/cart' } }))
    const convert = (kind, to) =>
      portal.change({ type: 'entry-point', target: { kind, namespace: home, name: 'shop' }, to })
    const { steps } = await convert('Route', 'Ingress')
    expect(steps[0].object.apiVersion).toBe(`networking.k8s.io/${own ? 'v1beta1' : 'v1'}`)
    await convert('Ingress', 'Route')
    expect((await cluster.get(manifest(ROUTE, home, 'shop'))).spec).toEqual({ ...old.spec, host: hostIn(home) })
  })
})

describe.concurrent('service-type', async () => {
  const cluster = connect()
  const portal = await portalFor(cluster.kubeconfig)
  const ns = await cluster.namespace()

  it('asks for consent to widen an allow-list, and not to narrow it', async () => {
    const shop = await cluster.create(
      service(ns, 'listed', { spec: { type: 'LoadBalancer', loadBalancerSourceRanges: ['192.0.2.0/24'] } }),
    )
    const allow = (...sourceRanges) => flip(shop, 'LoadBalancer', { sourceRanges })
    expect(consents(await portal.review(allow(' 192.0.2.128/25 ')))).toEqual([])
    expect(consents(await portal.review(allow('192.0.0.0/16')))).toEqual(['wider-exposure'])
    await expect(portal.apply(allow())).rejects.toMatchObject({ status: 409, code: 'needs-consent' })
    const change = await portal.change(allow('192.0.2.128/25'))
    expect(consents(await portal.review({ type: 'undo', change: change.id }))).toEqual(['wider-exposure'])
    await cluster.patch(shop, { spec: { loadBalancerSourceRanges: ['203.0.113.0/24'] } })
    expect(consents(await portal.review({ type: 'undo', change: change.id }))).toContain('changed-since')
  })

  it('does not reopen to everyone when the kept allow-list is damaged', async () => {
    const shop = await cluster.create(
      service(ns, 'damaged', { metadata: { annotations: { 'trimtab.dev/load-balancer': '{"version":1,"sourceR' } } }),
    )
    await expect(portal.review(flip(shop, 'LoadBalancer'))).rejects.toMatchObject({
      status: 409,
      field: 'sourceRanges',
    })
    await portal.change(flip(shop, 'LoadBalancer', { sourceRanges: ['192.0.2.0/24'] }))
  })

  it.for([
    ['headless', { clusterIP: 'None' }],
    ['ExternalName', { type: 'ExternalName', externalName: 'db.example.com' }],
  ] as const)('refuses a %s Service by that name', async ([word, spec]) => {
    const fixed = await cluster.create(service(ns, word.toLowerCase(), { spec }))
    for (const to of TYPES)
      await expect(portal.review(flip(fixed, to))).rejects.toMatchObject({
        status: 409,
        message: expect.stringContaining(` ${word}`),
      })
  })

  it('shows an exhausted load balancer quota in the review', async () => {
    const tight = await cluster.namespace()
    const limit = await cluster.create(quota(tight, { 'services.loadbalancers': '0' }))
    await eventually(async () => Boolean((await cluster.get(limit)).status.hard))
    const shop = await cluster.create(service(tight, 'shop'))
    await expect(portal.review(flip(shop, 'LoadBalancer'))).rejects.toMatchObject({
      status: 422,
      message: expect.stringMatching(/exceeded quota.*services.loadbalancers/),
    })
  })

  it('gives a workload a Service, once, and takes it away again', async () => {
    const bare = await cluster.create(deployment(ns, 'bare', { container: { ports: [] } }))
    await expect(portal.review(flip(bare, 'ClusterIP'))).rejects.toMatchObject({ status: 400, field: 'port' })
    expect((await portal.view('exposure', bare)).newService).toMatchObject({ ports: [] })
    const change = await portal.change(flip(bare, 'ClusterIP', { port: 3000 }))
    await eventually(async () =>
      expect((await portal.view('exposure', bare)).services).toMatchObject([
        { ports: [{ port: 3000 }], pods: { ready: 1 } },
      ]),
    )
    expect((await portal.review(flip(bare, 'ClusterIP', { port: 3000 }))).steps).toEqual([])
    await portal.undo(change)
    expect(await cluster.find(service(ns, 'bare'))).toBeUndefined()
  })
})
