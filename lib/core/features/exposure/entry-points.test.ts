import { withValues } from '@/lib/core/model/pointer'
import { exposureView } from './exposure-view'
import { reachSentence } from './reach-sentence'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { deployment, HTTP_ROUTE, manifest, service } from '@/test/cluster'
import { CERTIFICATE, consents, gateway, ingress, ingressPath, KEY, leaksKey, route, tlsSecret } from '@/test/exposure'
import { factsOf } from '@/test/listed-facts'
import { isEntryPoint, readTraffic, writeTraffic } from './entry-points'
import { ENTRY_KINDS } from './inputs'
import { entryPoint } from './intents'
import { planEntryPoint } from './plan-entry-point'
import type { Rule } from './traffic'

const ns = 'team-a'
const ports = [
  { name: 'http', port: 80, targetPort: 8080 },
  { name: 'admin', port: 8080, targetPort: 80 },
]
const WORLD = [
  ...['shop', 'canary'].map((name) => service(ns, name, { spec: { ports } })),
  service(ns, 'unnamed', { spec: { ports: [{ port: 81, targetPort: 3000 }] } }),
  tlsSecret(ns, 'shop-tls'),
  gateway(ns),
]

/** Writes rules as one kind, and reads back what those objects serve. */
function through(kind, rules: Rule[]) {
  const { objects, losses } = writeTraffic(
    factsOf(WORLD),
    kind,
    { rules, losses: [] },
    { namespace: ns, name: 'made', annotations: {} },
    {},
  )
  const facts = factsOf([...WORLD, ...objects])
  return { rules: objects.filter(isEntryPoint).flatMap((entry) => readTraffic(facts, entry).rules), losses }
}

function meaning(rules: Rule[]) {
  return rules
    .map(({ host, path, match, backends, tls }) => {
      const total = backends.reduce((sum, { weight }) => sum + weight, 0)
      const shares = backends.map(({ service, port, weight }) => [service, port?.number, weight / total]).sort()
      return JSON.stringify([host, path, match, shares, tls?.termination, tls?.secret])
    })
    .sort()
}

const backend = fc.constantFrom(
  { service: 'shop', port: { name: 'http', number: 80 } },
  { service: 'shop', port: { name: 'admin', number: 8080 } },
  { service: 'canary', port: { name: 'http', number: 80 } },
  { service: 'unnamed', port: { number: 81 } },
)

function effectiveRules(matches: Rule['match'][], weights: number, terminations: string[]) {
  const path = fc.record({
    path: fc.constantFrom('/', '/api', '/api/v1', '/a.b-c'),
    match: fc.constantFrom(...matches),
    backends: fc.uniqueArray(
      fc.tuple(backend, fc.integer({ min: 1, max: 1000 })).map(([to, weight]) => ({ ...to, weight })),
      { minLength: 1, maxLength: weights, selector: ({ service }) => service },
    ),
  })
  const host = fc.record({
    host: fc.constantFrom('a.example.com', 'b.example.com', '*.apps.example.org'),
    secure: fc.boolean(),
    paths: fc.uniqueArray(path, { minLength: 1, maxLength: 3, selector: ({ path }) => path }),
  })
  return fc
    .tuple(
      fc.uniqueArray(host, { minLength: 1, maxLength: 3, selector: ({ host }) => host }),
      fc.constantFrom(...terminations),
    )
    .map(([hosts, termination]) =>
      hosts.flatMap(({ host, secure, paths }) =>
        paths.map((rest) => ({ host, ...rest, tls: secure ? { termination, secret: 'shop-tls' } : undefined }) as Rule),
      ),
    )
}

const SEEDED = { seed: 3, numRuns: 300 }

describe('conversions', () => {
  it('carry hosts, prefixes, ports and edge TLS through any series of kinds', () => {
    const kinds = fc.array(fc.constantFrom(...ENTRY_KINDS), { minLength: 1, maxLength: 4 })
    fc.assert(
      fc.property(effectiveRules(['Prefix'], 1, ['edge']), kinds, (rules, series) => {
        expect(meaning(series.reduce((now, kind) => through(kind, now).rules, rules))).toEqual(meaning(rules))
      }),
      SEEDED,
    )
  })

  it('change nothing without a loss to consent to, and never turn an exact path into a prefix', () => {
    const anything = effectiveRules(['Prefix', 'Exact', 'RegularExpression'], 3, ['edge', 'reencrypt', 'passthrough'])
    fc.assert(
      fc.property(anything, fc.constantFrom(...ENTRY_KINDS), (rules, kind) => {
        fc.pre(rules.some(({ match }) => match === 'Prefix'))
        const after = through(kind, rules)
        const plain = (all: Rule[]) =>
          meaning(
            all.map((rule) =>
              rule.tls?.termination === 'passthrough' ? { ...rule, tls: { termination: 'passthrough' } } : rule,
            ),
          )
        if (plain(after.rules).join() !== plain(rules).join())
          expect(consents({ warnings: after.losses }).join()).toContain('loses-')
        for (const { host, path } of after.rules.filter(
          ({ match, tls }) => match === 'Prefix' && tls?.termination !== 'passthrough',
        ))
          expect(rules).toContainEqual(expect.objectContaining({ host, path, match: 'Prefix' }))
        expect(leaksKey(after.losses)).toBe(false)
      }),
      SEEDED,
    )
  })
})

function plan(source, to, options = {}, without: string[] = []) {
  const target = { kind: source.kind, namespace: ns, name: source.metadata.name }
  return planEntryPoint(factsOf([...WORLD, source], without), target, to, options)
}

const httpRoute = (rule, spec = {}) =>
  manifest(HTTP_ROUTE, ns, 'shop', {
    spec: {
      parentRefs: [{ name: 'edge', sectionName: 'http' }],
      hostnames: ['a.example.com'],
      rules: [{ backendRefs: [{ name: 'shop', port: 80 }] }, { backendRefs: [{ name: 'shop', port: 80 }], ...rule }],
      ...spec,
    },
  })
const annotated = (annotations) => ({ metadata: { annotations } })
const edge = { termination: 'edge', insecureEdgeTerminationPolicy: 'Redirect' }

describe('what does not carry over', () => {
  it.for([
    ['nothing', ingress(ns, 'shop'), 'Route', []],
    [
      'a Prefix that nginx reads as a pattern',
      ingress(ns, 'shop', {
        ...annotated({ 'nginx.ingress.kubernetes.io/use-regex': 'true' }),
        paths: [ingressPath(), ingressPath('/v[0-9]+/x')],
      }),
      'Route',
      ['loses-annotations', 'loses-path'],
    ],
    [
      'a controller’s own matching',
      ingress(ns, 'shop', { paths: [ingressPath('/api', 'ImplementationSpecific')] }),
      'Route',
      ['loses-path'],
    ],
    ['plain HTTP', ingress(ns, 'shop', { spec: { tls: [{}] } }), 'HTTPRoute', ['loses-plain-http']],
    ['nothing', route(ns, 'shop', { spec: { tls: edge } }), 'Ingress', []],
    [
      'an Exact path',
      ingress(ns, 'shop', { paths: [ingressPath(), ingressPath('/health', 'Exact')] }),
      'Route',
      ['loses-path'],
    ],
    [
      'a pattern',
      ingress(ns, 'shop', { paths: [ingressPath(), ingressPath('/v(1|2)', 'ImplementationSpecific')] }),
      'HTTPRoute',
      ['loses-path'],
    ],
    [
      'a default backend',
      ingress(ns, 'shop', { spec: { defaultBackend: ingressPath().backend } }),
      'Route',
      ['loses-default-backend'],
    ],
    [
      'any host',
      ingress(ns, 'shop', { spec: { rules: [{ http: { paths: [ingressPath()] } }] } }),
      'Route',
      ['loses-host'],
    ],
    [
      'an allow-list',
      ingress(ns, 'shop', annotated({ 'nginx.ingress.kubernetes.io/whitelist-source-range': '192.0.2.0/24' })),
      'Route',
      ['loses-access-control', 'loses-annotations'],
    ],
    [
      'an allow-list',
      route(ns, 'shop', annotated({ 'haproxy.router.openshift.io/ip_allowlist': '192.0.2.0/24' })),
      'Ingress',
      ['loses-access-control', 'loses-annotations'],
    ],
    [
      'weights',
      route(ns, 'shop', { spec: { alternateBackends: [{ name: 'canary', weight: 10 }] } }),
      'Ingress',
      ['loses-weights'],
    ],
    [
      'no weights',
      route(ns, 'shop', { spec: { alternateBackends: [{ name: 'canary', weight: 10 }] } }),
      'HTTPRoute',
      [],
    ],
    [
      'a Secret for no host',
      ingress(ns, 'shop', { spec: { tls: [{ secretName: 'shop-tls' }] } }),
      'Route',
      ['loses-tls'],
    ],
    ['headers', route(ns, 'shop', { spec: { httpHeaders: { actions: {} } } }), 'Ingress', ['loses-headers']],
    [
      'refusing plain HTTP',
      route(ns, 'shop', { spec: { tls: { termination: 'edge' } } }),
      'Ingress',
      ['loses-plain-http'],
    ],
    [
      'a CA',
      route(ns, 'shop', { spec: { tls: { ...edge, key: KEY, certificate: CERTIFICATE, caCertificate: CERTIFICATE } } }),
      'Ingress',
      ['loses-ca-certificate'],
    ],
    [
      'reencrypt',
      route(ns, 'shop', { spec: { tls: { ...edge, termination: 'reencrypt' } } }),
      'HTTPRoute',
      ['loses-plain-http', 'loses-reencrypt'],
    ],
    [
      'a wildcard’s depth',
      route(ns, 'shop', { spec: { wildcardPolicy: 'Subdomain' } }),
      'HTTPRoute',
      ['loses-wildcard'],
    ],
    [
      'a header match',
      httpRoute({ matches: [{ path: { value: '/admin' }, headers: [{ name: 'x', value: 'y' }] }] }),
      'Ingress',
      ['loses-path'],
    ],
    ['a filter', httpRoute({ filters: [{ type: 'URLRewrite' }], timeouts: {} }), 'Ingress', ['loses-filters']],
    ['an unreadable Gateway’s TLS', httpRoute({}, { parentRefs: [{ name: 'elsewhere' }] }), 'Route', ['loses-tls']],
  ] as const)('%s (%#)', ([, source, to, codes]) => expect(consents(plan(source, to))).toEqual(codes))

  it('refuses to leave nothing, or to guess a port', () => {
    expect(() => plan(ingress(ns, 'shop', { paths: [ingressPath('/health', 'Exact')] }), 'Route')).toThrow(
      'no Exact paths',
    )
    expect(() => plan(route(ns, 'shop', { spec: { port: undefined } }), 'Ingress')).toThrow(
      'Choose 80 (http) or 8080 (admin)',
    )
  })

  it('offers only what the cluster serves', () => {
    expect(() => plan(ingress(ns, 'shop'), 'Route', {}, ['Route'])).toThrow('does not serve Routes')
  })

  it('keeps labels, but not those by which a tool would prune the copy', () => {
    const labels = { team: 'a', 'app.kubernetes.io/instance': 'shop', 'kustomize.toolkit.fluxcd.io/name': 'shop' }
    expect(plan(ingress(ns, 'shop', { metadata: { labels } }), 'Route').steps[0]).toHaveProperty(
      'object.metadata.labels',
      { team: 'a' },
    )
  })
})

function planAmong(objects, to, options = {}) {
  const facts = factsOf([...objects, ...WORLD])
  const more = [
    ['networking.k8s.io', 'IngressClass'],
    ['apps', 'Deployment'],
  ].map(([group, kind]) => ({
    group,
    kind,
    apiVersion: `${group}/v1`,
    plural: `${kind.toLowerCase()}s`,
    namespaced: true,
    subresources: [],
  }))
  const served = {
    ...facts,
    now: Date.parse('2026-01-02'),
    resources: [...facts.resources, ...more],
    resource: (kind) => facts.resource(kind) ?? more.find((one) => one.kind === kind.kind),
  }
  const target = { kind: objects[0].kind, namespace: ns, name: objects[0].metadata.name }
  return { view: () => exposureView(served, target), plan: () => planEntryPoint(served, target, to, options) }
}

function edited(source, options, ...others) {
  const [step]: any = planAmong([source, ...others], source.kind, options).plan().steps
  return withValues<any>(source, step.edits).spec
}

const ingressClass = (name, controller) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'IngressClass',
  metadata: { name },
  spec: { controller },
})

describe('an Ingress shared by several Services and hosts', () => {
  const rule = (host, name) => ({ host, http: { paths: [ingressPath('/app', 'Prefix', name)] } })
  const tls = [
    { hosts: ['a.test', 'spare.test'], secretName: 'a' },
    { hosts: ['b.test'], secretName: 'b' },
  ]
  const shared = ingress(ns, 'shop', {
    spec: {
      ingressClassName: 'nginx',
      rules: [rule('a.test', 'shop'), rule('b.test', 'shop'), rule('c.test', 'canary')],
      tls,
    },
  })

  it('takes no one port or Secret for all', () => {
    expect(() => edited(shared, { port: 8080 })).toThrow('One port cannot stand for shop:80 and canary:80')
    expect(() => edited(shared, { tlsSecret: 'shop-tls', only: { service: 'shop' } })).toThrow(
      'cannot stand for a and b',
    )
    expect(() => edited(shared, { termination: 'reencrypt', only: { host: 'a.test' } })).toThrow(
      'would not serve b.test/app as asked',
    )
  })

  it('takes `only` from the intent', () => {
    const target = { kind: 'Ingress', namespace: ns, name: shared.metadata.name }
    const intent = { type: 'entry-point', target, to: 'Ingress', path: '/new', only: { host: 'b.test' } } as const
    const [step]: any[] = entryPoint.plan(intent, factsOf([...WORLD, shared])).steps
    const paths = withValues(shared, step.edits).spec.rules.map(({ host, http }) => [host, http.paths[0].path])
    expect(paths.filter(([, path]) => path === '/new')).toEqual([['b.test', '/new']])
  })

  it('changes only the chosen rules', () => {
    const { rules } = edited(shared, { port: 8080, only: { service: 'canary' } })
    expect(rules.map(({ http }) => http.paths[0].backend.service.port)).toEqual([
      { number: 80 },
      { number: 80 },
      { name: 'admin' },
    ])
    expect(edited(shared, { tlsSecret: 'shop-tls', only: { host: 'b.test' } }).tls).toEqual([
      tls[0],
      { hosts: ['b.test'], secretName: 'shop-tls' },
    ])
  })

  it('keeps a TLS host that has no rule', () => {
    expect(edited(shared, { host: 'new.test', only: { host: 'a.test' } }).tls).toEqual([
      { hosts: ['spare.test', 'new.test'], secretName: 'a' },
      tls[1],
    ])
  })

  it('shows each host with its own Secret', () => {
    const [entry] = planAmong([WORLD[0], shared], 'None').view().services[0].entries
    expect(entry.rules.map(({ notes }) => notes)).toEqual([['Secret a'], ['Secret b']])
    expect([entry.now.tlsSecret, entry.hosts['b.test'].tlsSecret, entry.shared]).toEqual([undefined, 'b', true])
  })
})

describe('what is written', () => {
  it('clears a Secret and a class', () => {
    const secured = ingress(ns, 'shop', {
      spec: { ingressClassName: 'nginx', tls: [{ hosts: [`shop.${ns}.example.com`], secretName: 'shop-tls' }] },
    })
    expect(edited(secured, { tlsSecret: null, ingressClass: null })).toEqual({ rules: secured.spec.rules, tls: [{}] })
  })

  it('serves the renewed Secret, not the Route’s old copy', () => {
    const stale = route(ns, 'shop', {
      ...annotated({ 'trimtab.dev/tls-secret': 'shop-tls' }),
      spec: { tls: { ...edge, key: 'old key', certificate: 'old' } },
    })
    const made: any = plan(stale, 'Ingress').steps.find((step: any) => step.object?.kind === 'Ingress')
    expect(made.object.spec.tls[0].secretName).toBe('shop-tls')
  })

  it('moves an HTTPRoute to the listener of its new host', () => {
    const listeners = ['a', 'b'].map((name) => ({ name, protocol: 'HTTP', port: 80, hostname: `${name}.example.com` }))
    const split = { ...gateway(ns), spec: { listeners } }
    const source = httpRoute({}, { parentRefs: [{ name: 'edge', sectionName: 'a' }] })
    expect(edited(source, { host: 'b.example.com' }, split).parentRefs).toEqual([{ name: 'edge', sectionName: 'b' }])
    expect(() => edited(source, { host: 'c.example.com' }, split)).toThrow('No listener')
  })

  it('does not call served what OpenShift skips', () => {
    const source = httpRoute({ matches: [{ path: { type: 'Exact', value: '/health' } }] })
    const made = planAmong(
      [source, ingressClass('openshift-default', 'openshift.io/ingress-to-route')],
      'Ingress',
    ).plan()
    expect([consents(made), made.effects]).toEqual([['loses-path'], ['It serves http://a.example.com/.']])
  })

  it('asks where the controller has never given an address', () => {
    const silent = ingress(ns, 'other', { metadata: { creationTimestamp: '2026-01-01T00:00:00Z' } })
    expect(consents(planAmong([route(ns, 'shop'), silent], 'Ingress').plan())).toEqual(['unconfirmed-entry-point'])
  })
})

describe('an app’s Services', () => {
  const app = deployment(ns, 'web')

  it('are open if any one is', () => {
    const inner = service(ns, 'web')
    const outer = service(ns, 'web-external', { spec: { type: 'LoadBalancer', selector: inner.spec.selector } })
    const { services } = planAmong([app, inner, outer], 'None').view()
    expect(reachSentence(services[0], [], services)).toContain('open to the outside through Service web-external')
  })

  it('include one whose selector matches no pod', () => {
    const view = planAmong([app, service(ns, 'web', { spec: { selector: { app: 'wbe' } } })], 'None').view()
    expect([view.services[0].mismatch, view.newService]).toEqual([
      expect.stringContaining('selects app=wbe'),
      undefined,
    ])
  })
})
