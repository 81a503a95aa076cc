// Ingresses of ingress-nginx, for tests of the move to a Gateway.
import fc from 'fast-check'
import { manifest } from './cluster'
import { INGRESS, ingressPath } from './exposure'

export const HOST = 'shop.example.test'

/** A path is `/a`, `=/a` for Exact or `~/a` for ImplementationSpecific, with an optional ` service`. */
export function nginxIngress(
  namespace: string,
  name: string,
  paths: string[],
  notes: Record<string, string> = {},
  spec: any = {},
  host = HOST,
) {
  const annotations = Object.fromEntries(
    Object.entries(notes).map(([key, value]) => [
      key.includes('/') ? key : `nginx.ingress.kubernetes.io/${key}`,
      value,
    ]),
  )
  const rules = paths.map((text) => {
    const [, mark, path, service = 'shop'] = /^([=~]?)(\S+)(?: (.+))?$/.exec(text)
    return ingressPath(path, { '=': 'Exact', '~': 'ImplementationSpecific' }[mark] ?? 'Prefix', service)
  })
  return manifest(INGRESS, namespace, name, {
    metadata: { annotations },
    spec: { ingressClassName: 'nginx', rules: [{ host, http: { paths: rules } }], ...spec },
  })
}

export const TLS = { tls: [{ hosts: [HOST], secretName: 'shop-tls' }] }

const segment = fc.constantFrom('a', 'b', 'ab', 'A', '1', 'a.b')
export const anyPath = fc
  .tuple(fc.array(segment, { maxLength: 3 }), fc.boolean())
  .map(([parts, slash]) => `/${parts.join('/')}${slash && parts.length ? '/' : ''}`)
const anyRule = fc
  .tuple(
    fc.constantFrom('', '', '=', '~'),
    anyPath,
    fc.constantFrom('', '', '', '', '(/|$)(.*)', '/?(.*)', '(.*)', '$', '/[0-9]+'),
    fc.constantFrom('shop', 'cart'),
  )
  .map(([mark, path, tail, service]) =>
    tail
      ? `~${path.replace(/(?<=.)\/$/, '')}${path === '/' ? tail.replace(/^\/\??/, '') : tail} ${service}`
      : `${mark}${path} ${service}`,
  )
const NOTES = [
  { 'use-regex': 'true' },
  ...['/', '/$1', '/$2', '/v1/$2'].map((target) => ({ 'rewrite-target': target })),
  { 'ssl-redirect': 'false' },
  { 'force-ssl-redirect': 'true' },
  { 'app-root': '/a' },
  { 'permanent-redirect': 'https://new.example.test$request_uri' },
  { 'temporal-redirect': 'https://new.example.test/soon' },
  { 'server-alias': 'alias.example.test' },
  { 'from-to-www-redirect': 'true' },
  { 'upstream-vhost': 'inner.example.test' },
  { 'enable-cors': 'true' },
  { 'ssl-passthrough': 'true' },
]

/** One to three Ingresses of one host, and perhaps a canary of the first. */
export function anyIngresses(namespace: string) {
  const one = fc.tuple(
    fc.array(anyRule, { minLength: 1, maxLength: 3 }),
    fc.subarray(NOTES, { maxLength: 2 }),
    fc.boolean(),
    fc.integer({ min: 0, max: 9 }),
  )
  const canary = fc.option(
    fc.record(
      {
        'canary-weight': fc.constantFrom('0', '20', '100'),
        'canary-by-header': fc.constant('X-Try'),
        'canary-by-header-value': fc.constant('yes'),
      },
      { requiredKeys: [] },
    ),
    { freq: 2 },
  )
  return fc.tuple(fc.array(one, { minLength: 1, maxLength: 3 }), canary).map(([all, split]) => [
    ...all.map(([paths, notes, tls, fallback], index) =>
      nginxIngress(namespace, `i${index}`, paths, Object.assign({}, ...notes), {
        ...(tls && TLS),
        ...(fallback === 9 && { defaultBackend: ingressPath('/', 'Prefix', 'lost').backend }),
      }),
    ),
    ...(split
      ? [nginxIngress(namespace, 'canary', [all[0][0][0].replace(/ .*/, ' next')], { canary: 'true', ...split })]
      : []),
  ])
}
