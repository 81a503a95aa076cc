import { expect, test } from 'vitest'
import { splitImage } from '@/lib/core/features/apps/image'
import { listTags, parseScale, planBulk } from '@/lib/core/live/bulk'
import { addItems, labelIntent } from './items'

const app = (name, desired, more = {}): any => ({
  ...{ apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name },
  components: [{ name, desired, ready: desired }],
  workloads: [`Deployment/${name}`],
  ...more,
})

test.each([
  [' 3 ', { count: 3 }],
  ['0', { count: 0 }],
  ['X2', { factor: 2 }],
  ['× 1,5', { factor: 1.5 }],
  ['.5x', { factor: 0.5 }],
  ['150%', { factor: 1.5 }],
  ...['', '1.5', '1,000', '-1', '+2', 'x0', 'x101', 'x2x'].map((typed) => [typed, undefined]),
] as [string, object][])('"%s" scales by %o', (typed, wanted) => {
  expect(parseScale(typed)).toEqual(wanted && { verb: 'scale', ...wanted })
})

test.each([
  [10, 1.1, 11],
  [3, 0.5, 2],
  [1, 0.1, 1],
  [0, 2, undefined],
])('%i pods times %d are %s', (desired, factor, replicas) => {
  const [{ intent }] = planBulk([app('web', desired)], { verb: 'scale', factor }) as any
  expect(intent?.replicas).toBe(replicas)
})

test('a factor moves each component from its own count', () => {
  const components = [
    { name: 'web', desired: 1 },
    { name: 'task', desired: 3 },
  ]
  expect(
    planBulk([app('awx', 0, { components, workloads: ['AWX/awx', 'a', 'b'] })], { verb: 'scale', factor: 2 }),
  ).toMatchObject([{ intent: { component: 'web', replicas: 2 } }, { intent: { component: 'task', replicas: 6 } }])
})

test.each([
  ['redis', 'redis', 'latest'],
  ['host:5000/shop', 'host:5000/shop', 'latest'],
  ['host:5000/shop:v1@sha256:0123456789abcdef', 'host:5000/shop', 'v1'],
  ['shop@sha256:0123456789abcdef', 'shop', '@0123456789ab'],
])('%s is %s at %s', (image, repository, tag) => expect(splitImage(image)).toEqual({ repository, tag }))

test('a release moves only the containers that run the tag, and drops their digest', () => {
  const containers = [
    { name: 'proxy', image: 'envoy:1.30', init: false },
    { name: 'web', image: 'shop/web:v1@sha256:00', init: false },
    { name: 'mail', image: 'shop/mail:v1', init: false },
    { name: 'migrate', image: 'shop/web:v1', init: true },
  ]
  const apps = [app('web', 1, { containers }), app('db', 1, { containers: [containers[0]] })]
  expect(listTags(apps)).toEqual([
    ['1.30', 2],
    ['v1', 1],
  ])
  expect(planBulk(apps, { verb: 'release', from: 'v1', to: 'v2' })).toMatchObject([
    { intent: { settings: { container: 'web', image: 'shop/web:v2' } } },
    { why: expect.stringContaining('afterwards') },
    { intent: { settings: { container: 'migrate', image: 'shop/web:v2' } } },
    { why: 'It does not run the tag v1.' },
  ])
})

test('a later count or image replaces the earlier one in a set, and other changes stay', () => {
  const target = { kind: 'Deployment', namespace: 'shop', name: 'web' }
  const items = [
    { type: 'scale', target, replicas: 2 },
    { type: 'configure', target, settings: { image: 'shop/web:v1' } },
    { type: 'configure', target, settings: { env: { A: '' } } },
    { type: 'scale', target: { ...target, kind: 'deployment' }, replicas: 5 },
    { type: 'configure', target, settings: { image: 'shop/web:v2' } },
    { type: 'configure', target, settings: { env: { B: '' } } },
  ].map((intent, id) => ({ id: String(id), intent }))
  expect(addItems(items.slice(0, 3), items.slice(3)).map(({ intent }) => labelIntent(intent))).toEqual([
    'Scale web in shop to 5',
    'Configure web in shop: image web:v2',
    'Configure web in shop: env A',
    'Configure web in shop: env B',
  ])
})
