import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { planEntryPoint } from '@/lib/core/features/exposure/plan-entry-point'
import { isProblem } from '@/lib/core/model/problem'
import { manifest, service } from '@/test/cluster'
import { consents, gateway, ingressPath } from '@/test/exposure'
import { factsOf } from '@/test/listed-facts'
import { anyIngresses, anyPath, HOST, nginxIngress, TLS } from '@/test/nginx'
import { assess, draftsOf } from './assess'
import { readNginx } from './nginx-class'
import { readSettings } from './nginx-settings'
import { readReadiness } from './readiness'
import { isAlike } from './request'
import { throughGateway } from './through-gateway'
import { findLocation, findServer, lacksSlash, throughNginx } from './through-nginx'
import { portsIn } from './translate'

const ns = 'shop'
const one = (paths: string[], notes?, spec?) => nginxIngress(ns, 'shop', paths, notes, spec)

function move(objects: any[], { samples = [], options = {}, can = true } = {} as any) {
  const facts = { ...factsOf([...objects, gateway(ns), service(ns, 'shop')]), can: () => can }
  const plan = planEntryPoint(
    facts,
    { kind: 'Ingress', namespace: ns, name: 'shop' },
    'HTTPRoute',
    { gateway: 'edge', ...options },
    { samples },
  )
  const made = plan.steps.flatMap((step) => (step.verb === 'create' ? (step.object as any) : []))
  const own = (plan.details?.samples as any[])?.filter(({ own }) => own)
  return { ...plan, made, rules: made[0].spec.rules, codes: [...new Set(consents(plan))], own }
}

test('the usual rewrite becomes a prefix match, and names the letter case', () => {
  const { rules, codes, own } = move([one(['~/api(/|$)(.*)'], { 'rewrite-target': '/$2' })], {
    samples: [`http://${HOST}/API/x`],
  })
  expect(rules).toEqual([
    {
      matches: [{ path: { type: 'PathPrefix', value: '/api' } }],
      filters: [{ type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/' } } }],
      backendRefs: [{ name: 'shop', port: 80 }],
    },
  ])
  expect(codes).toEqual(['loses-letter-case'])
  expect(own).toMatchObject([{ before: 'shop:80 /x', after: 'Not served', alike: false }])
})

describe('a move with no loss sends', () => {
  const canary = (notes) => nginxIngress(ns, 'next', ['/ next'], { canary: 'true', ...notes })
  test.each([
    ['plain HTTP to HTTPS', [one(['/'], {}, TLS)], 'http://H/a', '308 to https://H/a'],
    [
      'plain HTTP on, with ssl-redirect off',
      [one(['/'], { 'ssl-redirect': 'false' }, TLS)],
      'http://H/a',
      'shop:80 /a',
    ],
    ['the root to app-root', [one(['/'], { 'app-root': '/app' })], 'http://H/', '302 to http://H/app'],
    ['a missing slash to the slash', [one(['=/docs/'])], 'http://H/docs', '301 to http://H/docs/'],
    [
      'a permanent redirect',
      [one(['/'], { 'permanent-redirect': 'https://new.example.test$request_uri' })],
      'http://H/a',
      '301 to https://new.example.test/a',
    ],
    ['www to the host', [one(['/'], { 'from-to-www-redirect': 'true' })], 'http://www.H/a', '308 to http://H/a'],
    ['an alias', [one(['/'], { 'server-alias': 'Old.example.test' })], 'http://old.example.test/a', 'shop:80 /a'],
    [
      'the rest to the default backend',
      [one(['/a'], {}, { defaultBackend: ingressPath('/', 'Prefix', 'lost').backend })],
      'http://H/b',
      'lost:80 /b',
    ],
    ['a canary its weight', [one(['/']), canary({ 'canary-weight': '20' })], 'http://H/', '80% shop:80, 20% next:80 /'],
    [
      'a canary its header',
      [one(['/']), canary({ 'canary-by-header': 'X-Try' })],
      'http://H/ x-try: always',
      'next:80 /',
    ],
    [
      'plain HTTP on, beside a passthrough to another Service',
      [one(['/a']), nginxIngress(ns, 'vault', ['/ vault'], { 'ssl-passthrough': 'true' })],
      'http://H/a',
      'shop:80 /a',
    ],
    ['another Host', [one(['/'], { 'upstream-vhost': 'inner.test' })], 'http://H/', 'shop:80 / (Host: inner.test)'],
    ['CORS headers', [one(['/'], { 'enable-cors': 'true' })], 'http://H/', 'shop:80 / (CORS)'],
  ])('%s', (_, objects, request, outcome) => {
    const { own, codes } = move(objects, { samples: [request.replace('H', HOST)] })
    expect(own).toMatchObject([{ before: outcome.replace('//H', `//${HOST}`), alike: true }])
    expect(codes).toEqual([])
  })
})

test.each([
  ['a pattern', one(['~/v[0-9]+'], { 'use-regex': 'true' }), ['regular-expression']],
  ['a prefix that is read as a pattern', one(['/api'], { 'use-regex': 'true' }), ['loses-letter-case', 'loses-path']],
  ['sticky sessions', one(['/'], { affinity: 'cookie' }), ['loses-annotations']],
  ['a sign-in', one(['/'], { 'auth-url': 'https://auth.example.test' }), ['loses-access-control']],
  [
    'two guards',
    one(['/'], { 'auth-type': 'basic', 'whitelist-source-range': '192.0.2.0/24' }),
    ['loses-access-control', 'loses-allow-list', 'loses-authentication'],
  ],
  ['a rate limit', one(['/'], { 'limit-rps': '5' }), ['loses-rate-limit']],
  ['a snippet', one(['/'], { 'configuration-snippet': 'deny all;' }), ['loses-snippet']],
  ['unverified TLS to the pods', one(['/'], { 'backend-protocol': 'https' }), ['loses-reencrypt']],
  ['renewal by cert-manager', one(['/'], { 'cert-manager.io/cluster-issuer': 'acme' }, TLS), ['loses-annotations']],
  ['its certificate', one(['/'], {}, { tls: [{ hosts: [HOST], secretName: 'other' }] }), ['loses-certificate']],
])('%s needs consent', (_, ingress, codes) => {
  expect(move([ingress]).codes).toEqual(codes)
})

test('a guard needs consent when the path changes too', () => {
  expect(move([one(['/'], { 'limit-rps': '5' })], { options: { path: '/a' } }).codes).toContain('loses-rate-limit')
})

test('a neighbour’s use-regex changes this Ingress, even from another namespace', () => {
  const { warnings } = move([one(['=/a']), nginxIngress('other', 'docs', ['/docs'], { 'use-regex': 'true' })])
  expect(warnings.find(({ code }) => code === 'loses-letter-case').message).toContain('use-regex on Ingress docs')
})

test('gRPC, passthrough, verified backend TLS, timeouts and external-dns get their own objects and fields', () => {
  const kinds = (notes, spec = TLS) => move([one(['/'], notes, spec)]).made.map(({ kind }) => kind)
  const verified = {
    'backend-protocol': 'HTTPS',
    'proxy-ssl-verify': 'on',
    'proxy-ssl-name': 'shop.internal',
    'proxy-ssl-secret': `${ns}/ca`,
  }
  expect(kinds({ 'backend-protocol': 'GRPC' })).toEqual(['GRPCRoute', 'HTTPRoute'])
  expect(kinds({ 'ssl-passthrough': 'true' })).toEqual(['TLSRoute', 'HTTPRoute'])
  expect(kinds(verified)).toEqual(['BackendTLSPolicy', 'HTTPRoute', 'HTTPRoute'])
  expect(move([one(['/'], { 'proxy-read-timeout': '120' })]).rules[0].timeouts).toEqual({ request: '120s' })
  const ttl = { 'external-dns.alpha.kubernetes.io/ttl': '60' }
  expect(move([one(['/'], ttl)]).made[0].metadata.annotations).toMatchObject(ttl)
})

test('what the GatewayClass does not support is not used', () => {
  const supportedFeatures = ['HTTPRoute', 'HTTPRouteSchemeRedirect'].map((name) => ({ name }))
  const gatewayClass = {
    ...manifest({ ...gateway(ns), kind: 'GatewayClass' }, '', 'sandbox'),
    status: { supportedFeatures },
  }
  const { made, codes } = move([gatewayClass, one(['/'], { 'enable-cors': 'true' }, TLS)])
  expect(codes).toEqual(['loses-cors', 'loses-redirect-status'])
  expect(made.map(({ spec }) => spec.rules[0].filters?.[0].requestRedirect.statusCode)).toEqual([undefined, 301])
})

test('a listener that the caller may not add is asked of the Gateway’s owner', () => {
  const { warnings, steps } = move([one(['/'], { 'ssl-passthrough': 'true' })], { can: false })
  expect(warnings.find(({ code }) => code === 'needs-listener').snippet).toContain('mode: Passthrough')
  expect(steps.map(({ verb }) => verb)).not.toContain('patch')
})

test('more than 16 rules are split over routes', () => {
  const { made } = move([one(Array.from({ length: 20 }, (_, index) => `/p${index}`))])
  expect(made.map(({ metadata, spec }) => [metadata.name, spec.rules.length])).toEqual([
    ['shop', 16],
    ['shop-2', 4],
  ])
})

test('readiness needs no Gateway, and gives a canary its primary’s verdict', () => {
  const named = (name: string, paths, notes?) => nginxIngress(ns, name, paths, notes, {}, `${name[0]}.example.test`)
  const { ingresses } = readReadiness(
    factsOf([
      named('a', ['/']),
      named('b', ['/'], { affinity: 'cookie' }),
      named('b2', ['/ next'], { canary: 'true' }),
      named('c', ['/'], { 'auth-type': 'basic' }),
      named('d', ['~/(.*)/x/(.*)'], { 'rewrite-target': '/$2/$1' }),
    ]),
    ns,
  )
  expect(ingresses.map(({ verdict, movable }) => `${verdict} ${movable}`)).toEqual([
    'exact true',
    'lossy true',
    'lossy true',
    'blocked true',
    'blocked false',
  ])
  expect(ingresses[3].losses).toMatchObject([{ annotation: 'nginx.ingress.kubernetes.io/auth-type' }])
})

test('a move called exact routes every request alike', () => {
  const request = fc.record({
    scheme: fc.constantFrom('http', 'https'),
    host: fc.constantFrom(HOST, HOST, HOST, `www.${HOST}`, 'alias.example.test'),
    path: anyPath,
    headers: fc.dictionary(fc.constant('x-try'), fc.constantFrom('yes', 'always', 'never')),
  })
  let compared = 0
  fc.assert(
    fc.property(anyIngresses(ns), fc.array(request, { minLength: 40, maxLength: 40 }), (all, requests) => {
      const facts = factsOf(all)
      const nginx = readNginx(facts, all[0])
      const primaries = all.filter((ingress) => !readSettings(ingress).canary)
      const exact = primaries.filter((ingress) => {
        try {
          return assess(facts, nginx, ingress, undefined).losses.length === 0
        } catch (error) {
          return isProblem(error) ? false : expect.fail(String(error))
        }
      })
      const drafts = draftsOf(facts, nginx, exact, undefined)
      for (const one of requests as any[]) {
        const server = findServer(nginx.servers, one.host)
        const before = throughNginx(nginx.servers, one, portsIn(facts))
        const source = (
          before.type === 'passthrough'
            ? server.locations.find(({ path, source }) => path === '/' && source.upstream)
            : server && findLocation(server, one.path)
        )?.source
        // Beside an Ingress that is not exact, the promise covers the requests that this one serves: what the other
        // takes from it is among the other's losses.
        if (
          exact.length < primaries.length &&
          !(
            exact.includes(source?.ingress) &&
            !source.implied &&
            !server.appRoot &&
            !lacksSlash(server, one.path) &&
            one.host === HOST
          )
        )
          continue
        const after = throughGateway(drafts, one)
        if (!isAlike(before, after)) expect.fail(JSON.stringify({ one, before, after }))
        compared++
      }
    }),
    { seed: 18, numRuns: 1500 },
  )
  expect(compared).toBeGreaterThan(10_000)
})
