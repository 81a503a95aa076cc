import { beforeAll, expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { portalFor, targetOf } from '@/test/changes'
import { awx, CONFIG_MAP, connect, deployment, hpa, manifest, SECRET, service } from '@/test/cluster'
import { suggest } from './completion'

const cluster = connect()
let portal: Awaited<ReturnType<typeof portalFor>>
let namespace: string
beforeAll(async () => {
  portal = await portalFor(cluster.kubeconfig)
  namespace = await cluster.namespace()
})

/** The intent that the editor sends. */
async function editing(object, change: (text: string) => string, more = {}) {
  const { yaml: base } = await portal.view('yaml', object)
  return { type: 'edit', target: targetOf(object), base, yaml: change(base), ...more }
}
const containerOf = async (app) => (await cluster.get(app)).spec.template.spec.containers[0]
const paths = ({ steps }) => steps.flatMap(({ object, fields }) => fields.map(({ path }) => `${object.kind} ${path}`))

test('an edit writes only what differs, keeps no env value, and is undone from the revisions', async () => {
  const env = [{ name: 'MODE', value: 'first-value' }]
  const app = await cluster.ready(await cluster.create(deployment(namespace, 'web', { container: { env } })))
  const intent = await editing(app, (text) =>
    text
      .replace('app:1.0', 'app:2.0')
      .replace('first-value', 'second-value')
      .replace('replicas: 1', 'replicas: 2')
      .replaceAll('\n', '\r\n'),
  )
  await cluster.patch(app, { metadata: { labels: { team: 'a' } } })
  const change = await portal.change(intent)
  expect(change.steps).toHaveLength(1)
  expect(change.effects).toContainEqual(expect.stringContaining('"test" last wrote'))
  expect(JSON.stringify(change)).not.toMatch(/first-value|second-value/)
  expect(await cluster.get(app)).toMatchObject({ metadata: { labels: { team: 'a' } }, spec: { replicas: 2 } })
  expect(await containerOf(app)).toMatchObject({
    image: 'registry.example.com/app:2.0',
    env: [{ value: 'second-value' }],
  })

  await portal.undo(change)
  expect(await containerOf(app)).toMatchObject({ image: 'registry.example.com/app:1.0', env })
  expect((await cluster.get(app)).spec.replicas).toBe(1)
})

test('a manifest and kubectl’s output mean the same, and a field that another has changed is a conflict', async () => {
  const written = deployment(namespace, 'idle', { replicas: 0 })
  const app = await cluster.create(written)
  const withImage = (object) => ({
    type: 'edit',
    target: targetOf(app),
    yaml: stringify(object).replace('app:1.0', 'app:3.0'),
  })
  const intents = [withImage(written), withImage(app), await editing(app, (text) => text.replace('app:1.0', 'app:3.0'))]
  await cluster.ready(app)
  for (const intent of intents)
    expect(paths(await portal.review(intent))).toEqual(['Deployment /spec/template/spec/containers/0/image'])

  await cluster.apply(deployment(namespace, 'idle', { replicas: 0, image: 'other:1' }), 'pipeline')
  await expect(portal.review(intents[1])).rejects.toMatchObject({ status: 409, code: 'edit-conflict' })
  await expect(portal.review(intents[2])).rejects.toThrow('"pipeline" changed spec.template.spec.containers[0].image')
  expect((await portal.review(intents[0])).warnings).toMatchObject([{ code: 'field-conflict' }])
})

test.each([
  ['another name', (text) => text.replace('name: typo', 'name: other'), 'Line 4: metadata.name must be typo'],
  ['misspelt metadata', (text) => text.replace('labels:', 'lables:'), 'metadata.lables cannot be edited'],
  ['a misspelt field', (text) => text.replace('imagePullPolicy', 'imagePulPolicy'), 'imagePulPolicy'],
  ['a wrong shape', (text) => text.replace(/ports:[^]*?protocol: TCP/, 'env: 3'), 'The cluster refused'],
  ['a negative count', (text) => text.replace('replicas: 0', 'replicas: -1'), 'spec.replicas'],
  ['two objects', (text) => `${text}---\n${text}`, 'A second object'],
  ['nothing', () => '', 'Give the whole of Deployment typo'],
])('%s is refused with its cause', async (_, change, message) => {
  const app = await cluster.apply(deployment(namespace, 'typo', { replicas: 0 }))
  await expect(portal.review(await editing(app, change))).rejects.toThrow(message)
})

test('a count goes to the operator or the autoscaler that owns it', async () => {
  await cluster.create(awx(namespace, 'awx'))
  const web = await cluster.ready(deployment(namespace, 'awx-web'))
  const more = (text) => text.replace('replicas: 1', 'replicas: 3')
  expect(paths(await portal.review(await editing(web, more)))).toEqual(['AWX /spec/web_replicas'])

  const app = await cluster.create(deployment(namespace, 'auto'))
  await cluster.create(hpa(namespace, 'auto'))
  await expect(portal.review(await editing(app, more))).rejects.toMatchObject({ code: 'under-autoscaler' })
  expect(paths(await portal.review(await editing(app, more, { autoscaler: 'min' })))).toEqual([
    'HorizontalPodAutoscaler /spec/minReplicas',
  ])
})

test('a ConfigMap’s edit names its apps, and restarts those that read the key, on undo too', async () => {
  const map = await cluster.create(manifest(CONFIG_MAP, namespace, 'settings', { data: { LEVEL: 'info', OTHER: 'x' } }))
  const reading = (name, key) =>
    cluster.create(
      deployment(namespace, name, {
        container: { env: [{ name: key, valueFrom: { configMapKeyRef: { name: 'settings', key } } }] },
      }),
    )
  const [reader] = [await reading('reader', 'LEVEL'), await reading('bystander', 'OTHER')]
  await cluster.create(service(namespace, 'reader'))
  expect((await portal.view('objects', reader)).objects.map(({ kind }) => kind)).toEqual([
    'Deployment',
    'Service',
    'ConfigMap',
  ])

  const intent = await editing(map, (text) => text.replace('info', 'debug'))
  const review = await portal.review(intent)
  expect(review.effects).toContain('Deployment reader uses ConfigMap settings: variable LEVEL.')
  expect(review.warnings).toMatchObject([
    { code: 'restart-needed', message: expect.stringMatching(/^Restart Deployment reader to/) },
  ])
  const dropping = await portal.review(await editing(map, (text) => text.replace('LEVEL', 'LVL')))
  expect(dropping.warnings).toContainEqual(expect.objectContaining({ code: 'missing-key', needsConsent: true }))

  const change = await portal.change({ ...intent, restart: true })
  const undone = await portal.undo(change)
  for (const { steps } of [change, undone])
    expect(steps.map(({ object }) => object.name)).toEqual(['settings', 'reader'])
  expect((await cluster.get(map)).data.LEVEL).toBe('info')
})

test('a Secret shows its keys only, and an edit keeps the values that it leaves hidden', async () => {
  const metadata = { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' } }
  const secret = await cluster.create(manifest(SECRET, namespace, 'keys', { metadata, stringData: { OLD: 'hunter2' } }))
  const intent = await editing(secret, (text) => `${text}stringData:\n  NEW: swördfish\n`)
  expect(parse(intent.base).data).toEqual({ OLD: '(hidden)' })
  const change = await portal.change(intent)
  const [old, added] = ['hunter2', 'swördfish'].map((value) => Buffer.from(value).toString('base64'))
  expect(JSON.stringify([intent.base, change])).not.toMatch(new RegExp(`hunter2|swördfish|${old}|${added}`))
  expect((await cluster.get(secret)).data).toEqual({ OLD: old, NEW: added })
  await expect(portal.review(await editing(secret, (text) => text.replace('OLD', 'RENAMED')))).rejects.toThrow(
    'data.RENAMED is (hidden)',
  )
})

test('completion offers the fields and values of the cluster’s schema that fit the place', async () => {
  const schema = await portal.view('schema', deployment(namespace, 'any'))
  const at = (text: string) =>
    suggest(schema, text.replace('§', ''), text.indexOf('§'))?.options.map(({ label }) => label)
  const pod = 'spec:\n  template:\n    spec:\n      containers:\n        - name: a\n          image: b\n'
  expect(at('spec:\n  rep§')).toContain('replicas')
  expect(at(`${pod}          §\n          args: []`)).toContain('livenessProbe')
  expect(
    at(`${pod}          §\n          args: []`).filter((name) => ['name', 'image', 'args'].includes(name)),
  ).toEqual([])
  expect(at(`${pod}        - §`)).toContain('image')
  expect(at(`${pod}          env:\n          - name: A\n            §`)).toEqual(['value', 'valueFrom'])
  expect(at('spec:\n  paused: §')).toEqual(['true', 'false'])
  expect(at('metadata:\n  annotations:\n    a: |\n      §')).toBeUndefined()
})
