import { expect, test } from 'vitest'
import { namespaceTarget } from '@/lib/core/features/deploy/namespace-target'
import { CONFIG_MAP, deployment, manifest, service } from '@/test/cluster'
import { hostIn, ingress } from '@/test/exposure'
import { factsOf } from '@/test/listed-facts'
import { findCalled } from './calls'
import { mapView } from './map-view'

test.each([
  ['CART', 'cart:7070', ['cart']],
  ['A', 'HTTP://Cart/db', ['cart']],
  ['A', 'postgres://cart:secret@db:5432/cart', ['db']],
  ['A', 'cart.shop.svc.cluster.local.', ['cart']],
  ['A', 'cart.shop:80, db:1', ['cart', 'db']],
  ['DB_HOST', 'db', ['db']],
  ['OTEL_SERVICE_NAME', 'cart', []],
  ['URL', 'https://cart.example.com/db', []],
  ['URL', 'cart.other.svc:80', []],
  ['URL', 'cart-old:80', []],
])('%s=%s calls %j', (name, value, called) => {
  expect(findCalled(name, value, 'shop', new Set(['cart', 'db']))).toEqual(called)
})

test('the map joins entry points, Services and apps, and names variables but never their values', () => {
  const objects = [
    deployment('shop', 'shop', { container: { env: [{ name: 'CART_URL', value: 'http://me:hunter2@cart' }] } }),
    deployment('shop', 'cart', { container: { envFrom: [{ configMapRef: { name: 'cart' } }] } }),
    manifest(CONFIG_MAP, 'shop', 'cart', { data: { DB_HOST: 'db', SELF_URL: 'http://cart' } }),
    ...['shop', 'cart', 'db'].map((name) => service('shop', name)),
    ingress('shop', 'shop'),
  ].map((object, uid) => ({ ...object, metadata: { ...object.metadata, uid: String(uid) } }))
  const view = mapView(factsOf(objects), namespaceTarget('shop'))
  const name = (id) => view.nodes.find((node) => node.id === id)!.name.split(':')[0]
  expect(view.edges.map(({ from, to, variables }) => [name(from), name(to), ...variables])).toEqual([
    [hostIn('shop'), 'shop'],
    ['shop', 'cart', 'CART_URL'],
    ['cart', 'db', 'DB_HOST'],
  ])
  expect(view.nodes).toContainEqual(expect.objectContaining({ id: 'db', detail: 'Service with no app' }))
  expect(JSON.stringify(view)).not.toContain('hunter2')
})
