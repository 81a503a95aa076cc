import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { HTTP_ROUTE, manifest, service } from '@/test/cluster'
import { CERTIFICATE, consents, gateway, ingress, ingressPath, KEY, leaksKey, route, tlsSecret } from '@/test/exposure'
import { factsOf } from '@/test/listed-facts'
import { isEntryPoint, readTraffic, writeTraffic } from './entry-points'
import { ENTRY_KINDS } from './inputs'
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
