import { describe, test } from 'vitest'
import { connect, eventually, GATEWAY, HTTP_ROUTE, ingressType, manifest, ROUTE, service } from '@/test/cluster'

const cluster = connect()

describe.concurrent('the network', () => {
  test('a load balancer gets a documentation address', async ({ expect }) => {
    const created = await cluster.create(service(await cluster.namespace(), 'app', { spec: { type: 'LoadBalancer' } }))
    await eventually(async () =>
      expect((await cluster.get(created)).status.loadBalancer.ingress[0].ip).toMatch(/^203\.0\.113\./),
    )
  })

  test('the older Route owns a host until it is deleted', async ({ expect }) => {
    const namespace = await cluster.namespace()
    const host = `first-${namespace}.apps.example.com`
    const verdict = async (route: any) => (await cluster.get(route)).status.ingress[0]
    const first = await cluster.create(manifest(ROUTE, namespace, 'first', { spec: { to: { name: 'app' } } }))
    await eventually(async () => expect(await verdict(first)).toMatchObject({ host, conditions: [{ status: 'True' }] }))
    const second = await cluster.create(manifest(ROUTE, namespace, 'second', { spec: { host, to: { name: 'app' } } }))
    await eventually(async () =>
      expect(await verdict(second)).toMatchObject({ conditions: [{ status: 'False', reason: 'HostAlreadyClaimed' }] }),
    )
    await cluster.delete(first)
    await eventually(async () => expect(await verdict(second)).toMatchObject({ conditions: [{ status: 'True' }] }))
  })

  test('an Ingress of the Route class gets a Route for each rule that one can express', async ({ expect }) => {
    const namespace = await cluster.namespace()
    await cluster.create(service(namespace, 'app'))
    const backend = { service: { name: 'app', port: { number: 80 } } }
    const paths = [
      { path: '/', pathType: 'Prefix', backend },
      { path: '/exact', pathType: 'Exact', backend },
    ]
    const rules = [{ host: `${namespace}.example.com`, http: { paths } }, { http: { paths } }]
    const spec = { ingressClassName: 'openshift-default', rules, tls: [{}] }
    const ingress = await cluster.create(manifest(ingressType('1.34.3'), namespace, 'app', { spec }))
    await eventually(async () => (await cluster.get(ingress)).status.loadBalancer.ingress.length > 0)
    const routes = await cluster.list(ROUTE, namespace)
    const tls = { termination: 'edge', insecureEdgeTerminationPolicy: 'Redirect' }
    const metadata = { ownerReferences: [{ kind: 'Ingress', controller: true }] }
    expect(routes).toMatchObject([{ metadata, spec: { path: '/', port: { targetPort: 'http' }, tls } }])
    await cluster.patch(routes[0], { spec: { path: '/edited' } })
    await eventually(async () => expect(await cluster.get(routes[0])).toMatchObject({ spec: { path: '/' } }))
  })

  test('an HTTPRoute is accepted by its Gateway, and resolves once its Service exists', async ({ expect }) => {
    const namespace = await cluster.namespace()
    const listeners = [{ name: 'http', port: 80, protocol: 'HTTP' }]
    const gateway = await cluster.create(
      manifest(GATEWAY, namespace, 'g', { spec: { gatewayClassName: 'sandbox', listeners } }),
    )
    const spec = { parentRefs: [{ name: 'g' }], rules: [{ backendRefs: [{ name: 'app', port: 80 }] }] }
    const route = await cluster.create(manifest(HTTP_ROUTE, namespace, 'app', { spec }))
    const reasons = async () => (await cluster.get(route)).status.parents[0].conditions.map((one: any) => one.reason)
    await eventually(async () => expect(await reasons()).toEqual(['Accepted', 'BackendNotFound']))
    await cluster.create(service(namespace, 'app'))
    await eventually(async () => expect(await reasons()).toEqual(['Accepted', 'ResolvedRefs']))
    await eventually(async () => expect((await cluster.get(gateway)).status.addresses).toHaveLength(1))
  })
})
