import { prepare } from '@/lib/core/features/changes/prepare'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { exposureView } from './exposure-view'
import { planEntryPoint } from './plan-entry-point'
import { describe, expect, it } from 'vitest'
import { intentSchema } from '@/lib/core/registry'
import { portalFor, targetOf } from '@/test/changes'
import { factsOf } from '@/test/listed-facts'
import { connect, deployment, eventually, HTTP_ROUTE, manifest, ROUTE, SECRET, service } from '@/test/cluster'
import {
  CERTIFICATE,
  consents,
  gateway,
  hostIn,
  INGRESS,
  ingress,
  ingressPath,
  KEY,
  leaksKey,
  route,
  stepFunction,
  tlsSecret,
} from '@/test/exposure'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

const TYPES = { Route: ROUTE, Ingress: INGRESS, HTTPRoute: HTTP_ROUTE }
const convert = (object, to, more = {}) => ({
  type: 'entry-point',
  target: targetOf(object),
  to,
  ...(to === 'HTTPRoute' && { gateway: 'edge' }),
  ...more,
})
const inlineTls = { termination: 'edge', insecureEdgeTerminationPolicy: 'Redirect', certificate: CERTIFICATE, key: KEY }

async function shop(spec = {}) {
  const ns = await cluster.namespace()
  await Promise.all([cluster.create(service(ns, 'shop', { spec })), cluster.create(gateway(ns))])
  return ns
}

async function entriesIn(ns) {
  const lists = await Promise.all(Object.values(TYPES).map((type) => cluster.list(type, ns)))
  return lists.flat().map(({ kind, metadata }) => `${kind} ${metadata.name}`)
}

function secured(kind, ns) {
  const host = hostIn(ns)
  if (kind === 'Route') return route(ns, 'shop', { spec: { path: '/cart', tls: inlineTls } })
  if (kind === 'Ingress')
    return ingress(ns, 'shop', {
      paths: [ingressPath('/cart')],
      spec: { tls: [{ hosts: [host], secretName: 'shop-tls' }] },
    })
  const rules = [
    { matches: [{ path: { type: 'PathPrefix', value: '/cart' } }], backendRefs: [{ name: 'shop', port: 80 }] },
  ]
  return manifest(HTTP_ROUTE, ns, 'shop', {
    spec: { parentRefs: [{ name: 'edge', sectionName: 'https' }], hostnames: [host], rules },
  })
}

describe.concurrent('entry-point', () => {
  const pairs = Object.keys(TYPES).flatMap((from) =>
    [...Object.keys(TYPES), 'None'].filter((to) => to !== from).map((to) => [from, to]),
  )
  it.for(pairs)('replaces a secured %s by %s and undoes it, with no key in the history', async ([from, to]) => {
    const ns = await shop()
    if (from !== 'Route') await cluster.create(tlsSecret(ns, 'shop-tls'))
    const old = await cluster.create(secured(from, ns))
    const secrets = await cluster.list(SECRET, ns)

    const change = await portal.change(convert(old, to))
    expect(stepFunction(change).at(-1)).toBe(`delete ${from} shop`)
    expect(await entriesIn(ns)).toEqual(to === 'None' ? [] : [`${to} shop`])
    const view = await portal.view('exposure', service(ns, 'shop'))
    if (to !== 'None') {
      expect(view.services[0].entries).toMatchObject([
        { rules: [{ url: `https://${hostIn(ns)}/cart` }], admission: { state: 'admitted' } },
      ])
      expect((await portal.review(convert(old, to))).steps).toEqual([])
    }

    const undone = await portal.undo(change)
    expect(consents(undone)).not.toContain('changed-since')
    expect(await entriesIn(ns)).toEqual([`${from} shop`])
    expect((await cluster.get(old)).spec).toEqual(old.spec)
    expect(await cluster.list(SECRET, ns)).toEqual(secrets)
    expect(leaksKey([change, undone, view])).toBe(false)
  })

  it('keeps the Route while nothing serves the Ingress', async () => {
    const ns = await shop()
    const old = await cluster.create(route(ns, 'shop'))
    const intent = convert(old, 'Ingress', { ingressClass: 'ngnix' })
    expect(consents(await portal.review(intent))).toEqual(['unknown-class'])
    const change = await portal.apply({ ...intent, accept: ['unknown-class'] })
    await eventually(async () =>
      expect((await portal.engine.getChange(portal.caller, change.id)).message).toContain('Route shop stays'),
    )
    expect(await entriesIn(ns)).toEqual(['Route shop', 'Ingress shop'])
    await cluster.patch(ingress(ns, 'shop'), { spec: { ingressClassName: 'nginx' } })
    await portal.reaches(change)
    expect(await entriesIn(ns)).toEqual(['Ingress shop'])
  })

  it('asks where OpenShift can report nothing until the Route has gone', async () => {
    const ns = await shop()
    const old = await cluster.create(route(ns, 'shop'))
    const change = await portal.change(convert(old, 'Ingress', { ingressClass: 'openshift-default' }))
    expect(consents(change)).toEqual(['unconfirmed-entry-point'])
  })

  it('undoes the first of two replacements to one entry point, in the history of the app behind it', async () => {
    const ns = await shop()
    await cluster.create(deployment(ns, 'shop', { replicas: 0 }))
    const first = await portal.change(convert(await cluster.create(ingress(ns, 'shop')), 'Route'))
    await portal.change(convert(route(ns, 'shop'), 'HTTPRoute'))
    const undone = await portal.undo(first)
    expect(consents(undone)).toEqual(['changed-since'])
    expect(await entriesIn(ns)).toEqual(['Ingress shop'])
    expect([first.app, undone.app]).toMatchObject([{ kind: 'Deployment' }, { kind: 'Deployment' }])
  })

  it('reads as much for a review and for the page among many apps as among few', async () => {
    const ns = await shop()
    const addApps = (names: string[]) =>
      Promise.all(
        names.flatMap((name) => [
          cluster.create(service(ns, name, { spec: { clusterIP: 'None' } })),
          cluster.create(ingress(ns, name, { paths: [ingressPath('/', 'Prefix', name)] })),
          cluster.create(
            route(ns, `${name}-stray`, { spec: { to: { name: `${name}-gone` }, port: { targetPort: 81 } } }),
          ),
        ]),
      )
    const target = targetOf(await cluster.create(ingress(ns, 'shop')))
    const { owners, templates } = factsOf([])
    const count = async (work) => {
      const requests = new Map()
      await readFacts({ owners, templates }, portal.caller, work, { cache: requests })
      return requests.size
    }
    const counts = async () => [
      await count((facts) => prepare(facts, planEntryPoint(facts, target, 'Route', {}))),
      await count((facts) => exposureView(facts, targetOf(service(ns, 'shop')))),
    ]
    await addApps(['a'])
    const few = await counts()
    await addApps([...'bcdefghijk'])
    expect(await counts()).toEqual(few)
  })

  it('stores no key, not even from kubectl’s copy of the Route', async () => {
    const ns = await shop()
    const applied = route(ns, 'shop', { spec: { tls: inlineTls } })
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(applied) }
    const old = await cluster.create({ ...applied, metadata: { ...applied.metadata, annotations } })
    for (const intent of [
      convert(old, 'Ingress'),
      convert(old, 'None'),
      convert(old, 'Route', { termination: 'none' }),
    ]) {
      const { review, prepared } = await portal.engine.review(portal.caller, { intent: intentSchema.parse(intent) })
      expect(leaksKey([review, prepared.undo, prepared.expect, prepared.recordSteps])).toBe(false)
    }
  })

  it.for([1, 2])('finishes a change that stopped after %i of its steps, and undoes all of it', async (done) => {
    const ns = await shop()
    const old = await cluster.create(secured('Route', ns))
    const { review, prepared } = await portal.engine.review(portal.caller, {
      intent: intentSchema.parse(convert(old, 'Ingress')),
    })
    expect(stepFunction(review)).toEqual([
      'create Secret shop-tls',
      'create Ingress shop',
      'wait Ingress shop',
      'delete Route shop',
    ])
    for (const step of prepared.steps.slice(0, done)) await cluster.create((step as any).object)

    const change = await portal.change(convert(old, 'Ingress'))
    expect(stepFunction(change)).toEqual(stepFunction(review).slice(done))
    await portal.undo(change)
    expect(await entriesIn(ns)).toEqual(['Route shop'])
    expect(await cluster.find(tlsSecret(ns, 'shop-tls'))).toBeUndefined()
  })

  it('a Route names the Service’s port, and the Ingress comes back with it', async () => {
    const ns = await shop({
      ports: [
        { name: 'metrics', port: 9100 },
        { name: 'web', port: 80, targetPort: 'app-http' },
      ],
    })
    await portal.change(convert(await cluster.create(ingress(ns, 'shop')), 'Route'))
    const made = await cluster.get(route(ns, 'shop'))
    expect(made.spec.port).toEqual({ targetPort: 'web' })
    await portal.change(convert(made, 'Ingress'))
    expect((await cluster.get(ingress(ns, 'shop'))).spec.rules[0].http.paths).toEqual([
      ingressPath('/', 'Prefix', 'shop', { name: 'web' }),
    ])
  })

  it('a Route’s port number is the pod’s, even behind a named target port', async () => {
    const ns = await shop({
      ports: [
        { name: 'metrics', port: 9100 },
        { name: 'web', port: 80, targetPort: 'http' },
      ],
    })
    await cluster.create(deployment(ns, 'shop'))
    const old = await cluster.create(route(ns, 'shop', { spec: { port: { targetPort: 8080 } } }))
    expect(JSON.stringify((await eventually(() => portal.review(convert(old, 'Ingress')))).steps[0])).toContain(
      '"port":{"name":"web"}',
    )
  })

  it('passthrough needs consent, and survives both ways', async () => {
    const ns = await shop({ ports: [{ name: 'tls', port: 8443 }] })
    const old = await cluster.create(
      route(ns, 'shop', { spec: { port: { targetPort: 'tls' }, tls: { termination: 'passthrough' } } }),
    )
    for (const to of ['Ingress', 'HTTPRoute'])
      expect(consents(await portal.review(convert(old, to)))).toContain('loses-passthrough')
    await expect(portal.apply(convert(old, 'Ingress'))).rejects.toMatchObject({ status: 409 })
    await portal.change(convert(old, 'Ingress'))
    const made = await cluster.get(ingress(ns, 'shop'))
    expect(made.metadata.annotations['route.openshift.io/termination']).toBe('passthrough')
    expect(made.spec.rules[0].http.paths[0].pathType).toBe('ImplementationSpecific')
    expect(made.spec.rules[0].http.paths[0].path ?? '').toBe('')
    await portal.change(convert(made, 'Route'))
    const { spec } = await cluster.get(old)
    expect([spec.tls.termination, spec.path, spec.port]).toEqual(['passthrough', undefined, old.spec.port])
  })

  it('an Ingress with no paths is shown beside the others, and refused for want of a Service', async () => {
    const ns = await shop()
    await cluster.create(ingress(ns, 'shop'))
    const spec = {
      rules: [{ host: '*.apps.example.com' }],
      tls: [{ hosts: ['*.apps.example.com'], secretName: 'apps-tls' }],
    }
    const certs = await cluster.create(ingress(ns, 'certs', { spec }))
    const view = await portal.view('exposure', service(ns, 'shop'))
    expect(view.services[0].entries.map(({ ref }) => ref.name)).toEqual(['shop'])
    expect(view.strays).toMatchObject([
      { ref: { name: 'certs' }, rules: [{ address: '*.apps.example.com/', url: undefined }] },
    ])
    await expect(portal.review(convert(certs, 'Route'))).rejects.toMatchObject({
      status: 409,
      message: expect.stringContaining('no Service to route to'),
    })
  })

  it('edits the Ingress behind a generated Route, and replaces it by a Route of its own', async () => {
    const ns = await shop()
    await cluster.create(ingress(ns, 'shop', { spec: { ingressClassName: 'openshift-default' } }))
    const generated = () => eventually(async () => (await cluster.list(ROUTE, ns))[0] ?? false)
    const moved = await portal.change(convert(await generated(), 'Ingress', { host: hostIn(ns, 'new') }))
    expect(stepFunction(moved)).toEqual(['patch Ingress shop'])
    await eventually(async () =>
      expect((await cluster.list(ROUTE, ns)).map(({ spec }) => spec.host)).toEqual([hostIn(ns, 'new')]),
    )
    expect(stepFunction(await portal.change(convert(await generated(), 'Route')))).toEqual([
      'create Route shop',
      'wait Route shop',
      'delete Ingress shop',
    ])
    await eventually(async () => expect(await entriesIn(ns)).toEqual(['Route shop']))
  })

  it.for(Object.keys(TYPES))('adds a %s once, edits it in place, and undoes both', async (to) => {
    const ns = await shop()
    const adding = convert(service(ns, 'shop'), to, { host: ` ${hostIn(ns).toUpperCase()}. ` })
    expect(consents(await portal.review(adding))).toEqual(['wider-exposure'])
    const added = await portal.change(adding)
    expect((await portal.review(adding)).steps).toEqual([])
    expect(stepFunction(await portal.review({ ...adding, path: '/api' }))).toEqual([
      `create ${to} shop-${to.toLowerCase()}`,
    ])

    const made = await cluster.get(manifest(TYPES[to], ns, 'shop'))
    expect((await portal.review(convert(made, to, { host: hostIn(ns), path: '/' }))).steps).toEqual([])
    const edited = await portal.change(
      convert(made, to, { host: hostIn(ns, 'new'), path: '/api', termination: 'none' }),
    )
    expect((await portal.view('exposure', service(ns, 'shop'))).services[0].entries[0].rules[0].url).toBe(
      `http://${hostIn(ns, 'new')}/api`,
    )
    await portal.undo(edited)
    expect((await cluster.get(made)).spec).toEqual(made.spec)
    await portal.undo(added)
    expect(await entriesIn(ns)).toEqual([])
  })

  it.for([{ termination: 'none' }, { termination: 'passthrough' }, { tlsSecret: 'other' }])(
    'gives a Route its key back after %o',
    async (options) => {
      const ns = await shop()
      await cluster.create({
        ...tlsSecret(ns, 'other'),
        data: { 'tls.crt': btoa('other'), 'tls.key': btoa('another key') },
      })
      const old = await cluster.create(secured('Route', ns))
      const change = await portal.change(convert(old, 'Route', options))
      expect((await cluster.get(old)).spec.tls?.key).not.toBe(KEY)
      expect(leaksKey([change, await portal.undo(change)])).toBe(false)
      expect((await cluster.get(old)).spec).toEqual(old.spec)
    },
  )

  it('tells a caller who may touch only Routes what they cannot see, do or undo', async () => {
    const ns = await shop()
    const old = await cluster.create(secured('Route', ns))
    const { kubeconfig } = await cluster.user(ns, [
      { apiGroups: ['route.openshift.io'], resources: ['routes'], verbs: ['get', 'list', 'delete'] },
      { apiGroups: [''], resources: ['services'], verbs: ['get', 'list'] },
    ])
    const limited = await portalFor(kubeconfig)
    const { services, unseen } = await limited.view('exposure', service(ns, 'shop'))
    expect([unseen, services[0].pods]).toEqual([['Ingress', 'HTTPRoute'], undefined])
    expect(services[0].entries[0].choices.Ingress.denied).toContain('"create" on ingresses')
    await expect(limited.review(convert(old, 'Ingress'))).rejects.toMatchObject({ status: 403 })
    const review = await limited.review(convert(old, 'None'))
    expect([consents(review), review.undoable]).toEqual([['entry-point-removed', 'loses-key'], false])
  })

  it('is blocked, with the router’s reason in view, when another namespace holds the host', async () => {
    const [first, second] = [await shop(), await shop()]
    await portal.change(convert(service(first, 'shop'), 'Route', { host: hostIn(first) }))
    const { metadata } = await cluster.get(route(first, 'shop'))
    // Claims are ordered by timestamps of whole seconds.
    await eventually(() => Date.now() > Date.parse(metadata.creationTimestamp) + 1000)
    await portal.change(convert(service(second, 'shop'), 'Route', { host: hostIn(first) }), 'blocked')
    const { services } = await portal.view('exposure', service(second, 'shop'))
    expect(services[0].entries[0].admission).toMatchObject({
      state: 'refused',
      reason: expect.stringContaining('HostAlreadyClaimed'),
    })
  })

  it.for([
    ['Route', { host: 'https://shop.example.com/' }, 'host'],
    ['Route', { host: 'shop_1.example.com' }, 'host'],
    ['Ingress', { port: 70000 }, 'port'],
    ['Ingress', { port: 8080 }, 'port'],
    ['Ingress', { path: 'cart' }, 'path'],
    ['Route', { tlsSecret: 'absent' }, 'tlsSecret'],
    ['Route', { ingressClass: 'nginx' }, 'ingressClass'],
    ['HTTPRoute', { gateway: 'absent' }, 'gateway'],
  ] as const)('refuses a %s with %o at its field, and writes nothing', async ([to, options, field]) => {
    const ns = await shop()
    await expect(portal.apply(convert(service(ns, 'shop'), to, options))).rejects.toMatchObject({ field })
    expect(await entriesIn(ns)).toEqual([])
  })
})
