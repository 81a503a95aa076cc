import fc from 'fast-check'
import { expect, test } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { connect, eventually, HTTP_ROUTE, service } from '@/test/cluster'
import { consents, gateway, INGRESS, stepFunction } from '@/test/exposure'
import { anyIngresses, HOST, nginxIngress, TLS } from '@/test/nginx'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)
const GRANT = { ...HTTP_ROUTE, kind: 'ReferenceGrant' }
const names = async (ns: string, ...types) =>
  (await Promise.all(types.map((type) => cluster.list(type, ns)))).flat().map(({ metadata }) => metadata.name)

/** Services, and in another namespace a Gateway that has only plain HTTP. */
async function scene() {
  const [ns, home] = await Promise.all([cluster.namespace(), cluster.namespace()])
  const listeners = [
    {
      name: 'http',
      protocol: 'HTTP',
      port: 80,
      allowedRoutes: {
        namespaces: { from: 'Selector', selector: { matchLabels: { 'kubernetes.io/metadata.name': ns } } },
      },
    },
  ]
  const edge = await cluster.create({ ...gateway(home), spec: { gatewayClassName: 'sandbox', listeners } })
  await Promise.all(['shop', 'next'].map((name) => cluster.create(service(ns, name))))
  const moving = (ingress, more = {}) => ({
    type: 'entry-point',
    target: targetOf(ingress),
    to: 'HTTPRoute',
    gateway: `${home}/edge`,
    ...more,
  })
  // A review names both addresses.
  const served = async (ingress) => {
    await cluster.create(ingress)
    await eventually(
      async () =>
        (await cluster.get(edge)).status?.addresses && (await cluster.get(ingress)).status?.loadBalancer?.ingress,
    )
    return ingress
  }
  return { ns, served, moving, listeners: async () => (await cluster.get(edge)).spec.listeners.map(({ name }) => name) }
}

test('goes side by side with its listener and grant, removes the Ingress once DNS has moved, and undoes both', async () => {
  const { ns, served, moving, listeners } = await scene()
  const old = await served(nginxIngress(ns, 'shop', ['~/api(/|$)(.*)'], { 'rewrite-target': '/$2' }, TLS))
  await cluster.create(nginxIngress(ns, 'next', ['~/api(/|$)(.*) next'], { canary: 'true', 'canary-weight': '10' }))
  const first = await portal.change(moving(old, { keep: true }))
  expect(stepFunction(first).map((step) => step.replace(/-for-.*/, ''))).toEqual([
    'create ReferenceGrant shop-tls',
    'patch Gateway edge',
    'create HTTPRoute shop',
    'create HTTPRoute shop-redirect',
  ])
  expect(await listeners()).toEqual(['http', `https-${HOST}`])
  expect((await portal.review(moving(old, { keep: true }))).steps).toEqual([])

  const second = await portal.change(moving(old, { gateway: undefined }))
  expect(consents(second)).toEqual([])
  expect(await names(ns, INGRESS)).toEqual([])
  expect((await portal.review(moving(old))).steps).toEqual([])

  await portal.undo(second)
  expect(await names(ns, INGRESS, HTTP_ROUTE)).toEqual(['next', 'shop', 'shop', 'shop-redirect'])
  expect(consents(await portal.undo(first))).toEqual(['entry-point-removed'])
  expect([await names(ns, HTTP_ROUTE, GRANT), await listeners()]).toEqual([[], ['http']])
})

test('keeps the Ingress while a backend is not resolved', async () => {
  const { ns, moving } = await scene()
  const old = await cluster.create(nginxIngress(ns, 'shop', ['/ late']))
  const change = await portal.apply(moving(old))
  await eventually(async () =>
    expect((await portal.engine.getChange(portal.caller, change.id)).message).toContain('cannot find a backend'),
  )
  expect(await names(ns, INGRESS)).toEqual(['shop'])
  await cluster.create(service(ns, 'late'))
  await portal.reaches(change)
  expect(await names(ns, INGRESS)).toEqual([])
})

test('moves many in one set, with one write to the Gateway', async () => {
  const { ns, served, moving, listeners } = await scene()
  const all = await Promise.all(
    ['a', 'b'].map((name) =>
      served(
        nginxIngress(
          ns,
          name,
          ['/'],
          { 'backend-protocol': name === 'a' ? 'HTTP' : 'GRPC' },
          { tls: [{ hosts: [`${name}.${ns}.test`], secretName: name }] },
          `${name}.${ns}.test`,
        ),
      ),
    ),
  )
  const together = [`${ns}/a`, `${ns}/b`]
  const change = await portal.change({
    type: 'set',
    name: 'Move',
    intents: all.map((one) => moving(one, { together })),
  })
  expect([await names(ns, INGRESS), await listeners()]).toEqual([
    [],
    ['http', `https-a.${ns}.test`, `https-b.${ns}.test`],
  ])
  await portal.undo(change)
  expect([
    await names(ns, INGRESS, HTTP_ROUTE, GRANT, { ...HTTP_ROUTE, kind: 'GRPCRoute' }),
    await listeners(),
  ]).toEqual([['a', 'b'], ['http']])
})

test('the API server accepts every object that is made of generated Ingresses', async () => {
  const { ns, moving } = await scene()
  const special = [
    { 'ssl-passthrough': 'true' },
    {
      'backend-protocol': 'GRPCS',
      'proxy-ssl-verify': 'on',
      'proxy-ssl-name': 'shop.internal',
      'proxy-ssl-secret': `${ns}/ca`,
    },
    {
      'proxy-read-timeout': '999999',
      'enable-cors': 'true',
      'cors-allow-origin': 'https://*.a.test, http://b.test:8080',
      'cors-expose-headers': '*, X-A',
    },
    { 'rewrite-target': '/', 'x-forwarded-prefix': '/a', 'upstream-vhost': 'inner.test' },
  ].map((notes) => [nginxIngress(ns, 'i0', ['/'], notes, TLS)])
  let verified = 0
  for (const [index, group] of [...special, ...fc.sample(anyIngresses(ns), { seed: 18, numRuns: 40 })].entries()) {
    const own = JSON.parse(
      JSON.stringify(group)
        .replaceAll(HOST, `h${index}.${ns}.test`)
        .replaceAll(/"name":"(i\d|canary)"/g, `"name":"$1-${index}"`),
    )
    const [first] = await Promise.all(own.map((one) => cluster.create(one)))
    const review = await portal
      .review(moving(first, { keep: true }))
      .catch((error) => void expect(error).toMatchObject({ code: 'nothing-carries-over' }))
    verified += review?.steps.filter((step) => step.verified).length ?? 0
  }
  expect(verified).toBeGreaterThan(60)
})
