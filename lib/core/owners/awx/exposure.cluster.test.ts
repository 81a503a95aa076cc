import { describe, expect, it } from 'vitest'
import { RANGES_ANNOTATION } from '@/lib/core/features/exposure/allow-list'
import { portalFor, targetOf } from '@/test/changes'
import { awx, connect, deployment, eventually, HTTP_ROUTE, manifest, quota, service, statefulSet } from '@/test/cluster'
import { consents, gateway, hostIn, ingress, KEY, leaksKey, route, stepFunction, tlsSecret } from '@/test/exposure'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

const intent = (type, object, more) => ({ type, target: targetOf(object), ...more })
const live = (object) => eventually(() => cluster.get(object))

const oldCrd = process.env.TRIMTAB_TEST_AWX_CRD === 'awx-2.0.0.yaml'

async function install(spec: (ns: string) => object = () => ({}), operator?: string) {
  const ns = await cluster.namespace()
  await cluster.create(tlsSecret(ns, 'shop-tls'))
  const resource = await cluster.create(awx(ns, 'awx', { spec: spec(ns), operator }))
  await cluster.ready(deployment(ns, 'awx-task'))
  return { ns, resource, front: await live(service(ns, 'awx-service')) }
}

const secureRoute = (ns) => ({ ingress_type: 'route', route_host: hostIn(ns), route_tls_secret: 'shop-tls' })

describe.concurrent('AWX', () => {
  it('writes service_type, keeps the allow-list through ClusterIP, and undoes', async () => {
    const { resource, front } = await install(() => ({ service_annotations: 'team: a\n' }))
    const opening = { to: 'LoadBalancer', sourceRanges: ['192.0.2.0/24'] }
    const review = await portal.review(intent('service-type', front, opening))
    expect(review.steps).toEqual((await portal.review(intent('service-type', resource, opening))).steps)
    expect(stepFunction(review)).toEqual(['patch AWX awx'])
    await portal.change(intent('service-type', front, opening))
    const open = {
      metadata: { annotations: { team: 'a', [RANGES_ANNOTATION]: '192.0.2.0/24' } },
      spec: { type: 'LoadBalancer' },
    }
    expect(await cluster.get(front)).toMatchObject(open)
    await portal.undo(
      await portal.change(intent('service-type', front, { ...opening, sourceRanges: ['192.0.2.0/25'] })),
    )
    expect(await cluster.get(front)).toMatchObject(open)

    await portal.change(intent('service-type', front, { to: 'ClusterIP' }))
    const closed = await cluster.get(resource)
    const change = await portal.change(intent('service-type', front, { to: 'LoadBalancer' }))
    expect(await cluster.get(front)).toMatchObject(open)
    await portal.undo(change)
    expect((await cluster.get(resource)).spec).toEqual(closed.spec)
    expect((await cluster.get(front)).spec.type).toBe('ClusterIP')
  })

  it('clears what would keep the Service a LoadBalancer: https, and an allow-list set by hand', async () => {
    const { front } = await install(() => ({ service_type: 'loadbalancer', loadbalancer_protocol: 'https' }))
    await cluster.patch(front, { spec: { loadBalancerSourceRanges: ['192.0.2.0/24'] } })
    await portal.apply({
      ...intent('service-type', front, { to: 'ClusterIP' }),
      accept: ['address-released', 'loses-protocol'],
    })
    // A run that began on the old spec can put the type back. Only one on the new spec renames the port.
    await eventually(async () =>
      expect((await cluster.get(front)).spec).toMatchObject({ type: 'ClusterIP', ports: [{ name: 'http' }] }),
    )
    await portal.change(intent('service-type', front, { to: 'LoadBalancer' }))
    expect((await portal.view('exposure', front)).services[0].ranges).toEqual(['192.0.2.0/24'])
  })

  it('foresees the quota that the operator would meet', async () => {
    const { ns, front } = await install()
    await cluster.create(quota(ns, { 'services.loadbalancers': '0' }))
    await eventually(async () =>
      expect(consents(await portal.review(intent('service-type', front, { to: 'LoadBalancer' })))).toContain('quota'),
    )
  })

  it.for([undefined, '2.0.0'])(
    'carries host and certificate to an Ingress, removes the Route, and undoes (operator %s)',
    async (operator, { skip }) => {
      skip(!operator && oldCrd, 'That CRD has no ingress_hosts.')
      const { ns, resource } = await install(secureRoute, operator)
      const old = await live(route(ns, 'awx'))
      const change = await portal.change(intent('entry-point', old, { to: 'Ingress' }))
      expect(stepFunction(change)).toEqual(['patch AWX awx', 'wait Ingress awx-ingress', 'delete Route awx'])
      expect((await cluster.get(ingress(ns, 'awx-ingress'))).spec).toMatchObject({
        rules: [{ host: hostIn(ns) }],
        tls: [{ hosts: [hostIn(ns)], secretName: 'shop-tls' }],
      })
      expect(await cluster.find(old)).toBeUndefined()
      expect((await portal.review(intent('entry-point', old, { to: 'Ingress' }))).steps).toEqual([])

      const undone = await portal.undo(change)
      expect((await cluster.get(resource)).spec).toEqual(resource.spec)
      expect((await cluster.get(old)).spec.tls.key).toBe(KEY)
      expect(await cluster.find(ingress(ns, 'awx-ingress'))).toBeUndefined()
      expect(leaksKey([change, undone])).toBe(false)
    },
  )

  it('is done with a new host only once the operator has written it', async () => {
    const { ns, resource } = await install(() => ({ ingress_type: 'Ingress', hostname: 'old.example.com' }))
    await live(ingress(ns, 'awx-ingress'))
    await portal.change(
      intent('entry-point', resource, { to: 'Ingress', host: hostIn(ns), path: '/awx', tlsSecret: 'shop-tls' }),
    )
    expect((await cluster.get(ingress(ns, 'awx-ingress'))).spec).toMatchObject({
      rules: [{ host: hostIn(ns), http: { paths: [{ path: '/awx' }] } }],
      tls: [{ secretName: 'shop-tls' }],
    })
  })

  it('shows in the form what it will write, and forgets the path of an earlier Ingress', async ({ skip }) => {
    skip(oldCrd, 'That CRD has no ingress_hosts.')
    const { ns, resource } = await install((ns) => ({
      ingress_type: 'route',
      route_host: hostIn(ns),
      ingress_path: '/awx',
    }))
    const old = await live(route(ns, 'awx'))
    const [{ choices }] = (await portal.view('exposure', resource)).services[0].entries
    expect(choices.Ingress.carried).toMatchObject({ host: hostIn(ns), path: '/', termination: 'none' })
    await expect(
      portal.review(intent('entry-point', old, { to: 'Ingress', termination: 'edge' })),
    ).rejects.toMatchObject({ field: 'tlsSecret' })
    await portal.change(intent('entry-point', old, { to: 'Ingress' }))
    expect((await cluster.get(ingress(ns, 'awx-ingress'))).spec.rules[0].http.paths[0].path).toBe('/')
  })

  it('flags the Route that its operator left behind, and removes only that', async () => {
    const { ns, resource } = await install(secureRoute)
    const old = await live(route(ns, 'awx'))
    await cluster.patch(resource, { spec: { ingress_type: 'ingress', hostname: hostIn(ns, 'new') } })
    await live(ingress(ns, 'awx-ingress'))
    const { entries } = (await portal.view('exposure', resource)).services[0]
    expect(entries.map(({ ref, leftBehindBy }) => [ref.kind, leftBehindBy])).toEqual([
      ['Route', 'AWX awx'],
      ['Ingress', undefined],
    ])
    expect(stepFunction(await portal.review(intent('entry-point', old, { to: 'Ingress' }))).at(-1)).toBe(
      'delete Route awx',
    )
    const change = await portal.change(intent('entry-point', old, { to: 'None' }))
    expect(stepFunction(change)).toEqual(['delete Route awx'])
    await portal.undo(change)
    expect((await cluster.get(old)).spec).toEqual(old.spec)
  })

  it('goes from passthrough to an HTTPRoute beside the operator, back to a Route, and to none', async () => {
    const { ns, resource } = await install((ns) => ({
      ...secureRoute(ns),
      route_tls_termination_mechanism: 'Passthrough',
    }))
    await Promise.all([cluster.create(gateway(ns)), live(route(ns, 'awx'))])
    const change = await portal.change(intent('entry-point', resource, { to: 'HTTPRoute', gateway: 'edge' }))
    expect(consents(change)).toContain('loses-passthrough')
    expect((await cluster.get(resource)).spec).toMatchObject({
      ingress_type: 'none',
      route_tls_termination_mechanism: 'Edge',
    })
    const standIn = await cluster.get(manifest(HTTP_ROUTE, ns, 'awx'))
    expect(standIn.spec).toMatchObject({
      hostnames: [hostIn(ns)],
      rules: [{ backendRefs: [{ name: 'awx-service', port: 80 }] }],
    })

    expect(stepFunction(await portal.change(intent('entry-point', standIn, { to: 'Route' })))).toEqual([
      'patch AWX awx',
      'wait Route awx',
      'delete HTTPRoute awx',
    ])
    const closing = await portal.change(intent('entry-point', resource, { to: 'None' }))
    expect((await portal.view('exposure', resource)).services[0].entries).toEqual([])
    await portal.undo(closing)
    expect((await cluster.get(route(ns, 'awx'))).spec).toMatchObject({ host: hostIn(ns), tls: { key: KEY } })
  })

  it('makes the task container privileged only with consent, and says what that needs', async () => {
    const { ns, resource } = await install()
    const privileged = intent('configure', resource, { settings: { taskPrivileged: true } })
    await expect(portal.apply(privileged)).rejects.toMatchObject({ code: 'needs-consent' })
    const change = await portal.change(privileged)
    expect(change.warnings.map(({ snippet }) => snippet)).toContain(
      `oc adm policy add-scc-to-user privileged -z awx -n ${ns}`,
    )
    expect(JSON.stringify(await cluster.get(deployment(ns, 'awx-task')))).toContain('"privileged":true')
    await portal.undo(change)
    expect(JSON.stringify(await cluster.get(deployment(ns, 'awx-task')))).not.toContain('"privileged":true')
    await expect(
      portal.review(intent('configure', resource, { settings: { postgresDataPath: '/data/pg' } })),
    ).rejects.toMatchObject({
      field: 'settings.postgresDataPath',
      message: expect.stringContaining('2.15.0'),
    })
  })

  it('sets the data path where the operator has one, or says that the CRD drops it', async () => {
    const { ns, resource } = await install(undefined, '2.0.0')
    const moving = intent('configure', resource, { settings: { postgresDataPath: '/srv/pg/data/' } })
    if (process.env.TRIMTAB_TEST_CRDS && process.env.TRIMTAB_TEST_AWX_CRD !== 'awx-2.0.0.yaml')
      return expect(portal.review(moving)).rejects.toMatchObject({ code: 'unsupported-field' })
    const change = await portal.change(moving)
    expect(consents(change)).toEqual(['data-hidden'])
    const { spec } = await cluster.get(statefulSet(ns, 'awx-postgres-13'))
    expect(spec.template.spec.containers[0].volumeMounts).toMatchObject([{ mountPath: '/srv/pg', subPath: 'pg' }])
    await portal.undo(change)
    expect((await cluster.get(resource)).spec.postgres_data_path).toBeUndefined()
  })
})
