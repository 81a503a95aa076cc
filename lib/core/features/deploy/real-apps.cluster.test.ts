import { randomBytes } from 'node:crypto'
import { beforeAll, expect, test, vi } from 'vitest'
import { openStore } from '@/lib/engine/store/store'
import { portalFor, targetOf } from '@/test/changes'
import {
  CONFIG_MAP,
  connect,
  deployment,
  DEPLOYMENT,
  manifest,
  NAMESPACE,
  quota,
  SECRET,
  VOLUME_CLAIM,
} from '@/test/cluster'
import { stepFunction } from '@/test/exposure'
import { namespaceTarget } from './namespace-target'

const cluster = connect()
const PASSWORD = 'correct horse battery'
const FORMS = new RegExp([PASSWORD, btoa(PASSWORD)].join('|'))
let portal: Awaited<ReturnType<typeof portalFor>>

beforeAll(async () => {
  portal = await portalFor(cluster.kubeconfig)
})

const shop = (ns: string) => manifest(DEPLOYMENT, ns, 'shop')
const deploy = (namespace: string, values: object) => ({
  type: 'deploy',
  namespace,
  template: 'worker',
  name: 'shop',
  values: { image: 'registry.example.com/shop:1.0', ...values },
})
const configure = (ns: string, settings: object) => ({ type: 'configure', target: targetOf(shop(ns)), settings })
const podOf = async (ns: string) => (await cluster.get(shop(ns))).spec.template.spec
const codesOf = ({ warnings }: any) => warnings.map(({ code }) => code)
const secretOf = async (ns: string, name: string, key: string) =>
  atob((await cluster.get(manifest(SECRET, ns, name))).data[key])

test.concurrent('a secret value reaches its Secret, and no review, record, view or log', async () => {
  const outputs = [
    vi.spyOn(process.stdout, 'write'),
    vi.spyOn(process.stderr, 'write'),
    vi.spyOn(console, 'log'),
    vi.spyOn(console, 'error'),
    vi.spyOn(console, 'warn'),
  ]
  const ns = await cluster.namespace()
  const intent = deploy(ns, { secrets: { DB_PASSWORD: PASSWORD }, env: { MODE: 'live' } })
  const said: unknown[] = [await portal.review(intent), await portal.change(intent)]
  expect(await secretOf(ns, 'shop-secrets', 'DB_PASSWORD')).toBe(PASSWORD)
  expect((await podOf(ns)).containers[0].env).toEqual([
    { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'shop-secrets', key: 'DB_PASSWORD' } } },
    { name: 'MODE', value: 'live' },
  ])

  const [old] = await cluster.podsOf(shop(ns))
  const rotate = configure(ns, { secrets: { DB_PASSWORD: `${PASSWORD}-2` } })
  said.push(await portal.review(rotate), await portal.change(rotate))
  expect(await secretOf(ns, 'shop-secrets', 'DB_PASSWORD')).toBe(`${PASSWORD}-2`)
  expect((await cluster.podsOf(shop(ns))).map(({ metadata }) => metadata.name)).not.toContain(old.metadata.name)
  expect((await portal.review(rotate)).steps).toEqual([])

  const env = await portal.view('env', shop(ns))
  expect(Object.values(env)).toEqual([
    { MODE: { value: 'live' }, DB_PASSWORD: { from: 'key DB_PASSWORD of Secret shop-secrets' } },
  ])
  const release = await portal.view('release', shop(ns))
  expect(release.revisions[0]!.differences).toEqual(['secret values'])
  said.push(
    env,
    release,
    await cluster.get(shop(ns)),
    await portal.review(configure(ns, { secrets: { '1': PASSWORD } })).catch(String),
  )
  said.push(await portal.change({ type: 'remove', target: targetOf(shop(ns)) }))
  expect(await cluster.list(SECRET, ns)).toEqual([])
  said.push(
    await openStore('changes').list(),
    outputs.map((spy) => spy.mock.calls.map(String)),
  )
  outputs.forEach((spy) => spy.mockRestore())
  expect(JSON.stringify(said)).not.toMatch(FORMS)
})

test.concurrent('files, a volume, a command and a pull secret are deployed, changed and rolled back', async () => {
  const ns = await cluster.namespace('real', { 'pod-security.kubernetes.io/enforce': 'restricted' })
  const files = { '/etc/shop/app.conf': 'a: 1\r\n', '/etc/other/app.conf': 'b' }
  const intent = deploy(ns, {
    files,
    volumePath: '/data/',
    command: ['shop'],
    args: ['--port', 80],
    pullSecret: 'registry',
  })
  const made = await portal.change(intent)
  expect(codesOf(made)).toEqual(['missing-reference'])
  const container = async () => (await portal.view('release', shop(ns))).containers[0]!
  const texts = async () => Object.fromEntries((await container()).files.map(({ path, text }) => [path, text]))
  expect(await container()).toMatchObject({
    command: ['shop'],
    args: ['--port', '80'],
    pullSecret: 'registry',
    volumePath: '/data',
    volumeSize: '1Gi',
  })
  expect(await texts()).toEqual(files)

  const edit = configure(ns, { files: { '/etc/shop/app.conf': 'a: 2' }, args: null, pullSecret: null })
  await portal.change(edit)
  expect(await texts()).toEqual({ ...files, '/etc/shop/app.conf': 'a: 2' })
  expect(await podOf(ns)).not.toHaveProperty('imagePullSecrets')
  expect((await portal.review(edit)).steps).toEqual([])
  await portal.change(configure(ns, { revision: 1 }))
  expect(await texts()).toEqual(files)
  await expect(portal.review(configure(ns, { volumeSize: '512Mi' }))).rejects.toThrow('cannot shrink')

  await portal.change({ type: 'remove', target: targetOf(shop(ns)) })
  expect((await cluster.list(CONFIG_MAP, ns)).filter(({ metadata }) => metadata.name.startsWith('shop'))).toEqual([])
  expect(await cluster.list(VOLUME_CLAIM, ns)).toHaveLength(1)
  expect(stepFunction(await portal.review(intent))).not.toContain('create PersistentVolumeClaim shop-data')
})

test.concurrent('any app gains files and a volume later, and undo asks before the data goes', async () => {
  const ns = await cluster.namespace()
  await cluster.ready(await cluster.create(deployment(ns, 'shop')))
  const before = await podOf(ns)
  const change = await portal.change(configure(ns, { files: { '/app.conf': 'a' }, volumePath: '/data' }))
  expect((await podOf(ns)).volumes).toHaveLength(2)
  expect(codesOf(await portal.undo(change))).toContain('data-loss')
  expect(await podOf(ns)).toEqual(before)
})

test.concurrent('what an app refers to is listed and marked, and a missing key can be given', async () => {
  const ns = await cluster.namespace()
  await cluster.create(manifest(SECRET, ns, 'db', { stringData: { user: 'shop' } }))
  const container = { envFrom: [{ configMapRef: { name: 'absent' } }] }
  await cluster.create(deployment(ns, 'shop', { replicas: 0, container }))
  const change = await portal.change(configure(ns, { secretRefs: { PASSWORD: ' DB/password ' } }))
  expect(change.warnings.map(({ message }) => message).join()).toContain('has no key password')
  expect((await portal.view('release', shop(ns))).references).toMatchObject([
    { name: 'db', state: 'present', keys: ['user', 'password'], missingKeys: ['password'] },
    { name: 'absent', state: 'missing' },
  ])
  const given = await portal.change(configure(ns, { secretKeys: { 'db/password': PASSWORD } }))
  expect([await secretOf(ns, 'db', 'password'), await secretOf(ns, 'db', 'user')]).toEqual([PASSWORD, 'shop'])
  expect(JSON.stringify(given)).not.toMatch(FORMS)
  await expect(portal.review(configure(ns, { secretKeys: { 'other/key': 'x' } }))).rejects.toThrow('does not refer to')

  const reader = await cluster.user(ns, [{ apiGroups: ['apps'], resources: ['*'], verbs: ['get', 'list'] }])
  const seen = await (await portalFor(reader.kubeconfig)).view('release', shop(ns))
  expect(seen.references.map(({ state }) => state)).toEqual(['unknown', 'unknown'])
})

test.concurrent('an init container is released, and variables differ by name', async () => {
  const ns = await cluster.namespace()
  const env = [
    { name: 'A', value: '1' },
    { name: 'B', value: '2' },
  ]
  const podSpec = { initContainers: [{ name: 'migrate', image: 'registry.example.com/migrate:1', env }] }
  await cluster.ready(await cluster.create(deployment(ns, 'shop', { podSpec })))
  const settings = { container: 'migrate', image: 'registry.example.com/migrate:2', env: { A: null, B: '3', C: '4' } }
  const { steps } = await portal.change(configure(ns, settings))
  expect(steps[0]!.fields.flatMap(({ variables = [] }) => variables)).toEqual([
    { name: 'A', change: 'removed' },
    { name: 'B', change: 'changed' },
    { name: 'C', change: 'added' },
  ])
  const [latest] = (await portal.view('release', shop(ns))).revisions
  expect(latest!.differences.toSorted()).toEqual(
    ['A removed', 'B changed', 'C added', 'image'].map((words) => `migrate: ${words}`),
  )
})

test.concurrent('a request that no node holds, and data in an emptyDir, are warned of', async () => {
  const ns = await cluster.namespace()
  expect((await portal.review(deploy(ns, { cpu: '100' }))).warnings).toMatchObject([
    { code: 'no-node-fits', message: expect.stringContaining('Did you mean 100m?') },
  ])
  for (const [name, mountPath] of Object.entries({ redis: '/data', web: '/tmp' })) {
    const container = { volumeMounts: [{ name: 'own', mountPath }] }
    const app = await cluster.create(
      deployment(ns, name, { container, podSpec: { volumes: [{ name: 'own', emptyDir: {} }] } }),
    )
    for (const type of ['stop', 'restart'])
      expect(codesOf(await portal.review({ type, target: targetOf(app) })).includes('empty-dir')).toBe(name === 'redis')
  }
})

test.concurrent('a new team gets its namespace, limits and access; undo spares one that is in use', async () => {
  const ns = `team-${randomBytes(3).toString('hex')}`
  const values = { developers: [' oidc:shop ', 'oidc:shop'], viewers: ['oidc:support'], pods: 5, cpu: 2, memory: '4Gi' }
  const intent = { type: 'deploy', template: 'team', namespace: ns, values }
  const change = await portal.change(intent)
  expect(await portal.view('namespace', namespaceTarget(ns))).toMatchObject({
    podSecurity: 'baseline',
    limits: [{ hard: { pods: '5', 'requests.cpu': '2', 'requests.memory': '4Gi' } }],
    access: {
      own: [
        { role: 'Developers', members: ['Group oidc:shop'] },
        { role: 'Viewers', members: ['Group oidc:support'] },
      ],
    },
  })
  await expect(portal.apply(intent)).rejects.toMatchObject({ code: 'name-taken', field: 'namespace' })

  const app = await cluster.ready(await cluster.create(deployment(ns, 'shop', { container: { resources: {} } })))
  expect((await cluster.podsOf(app))[0].spec.containers[0].resources.requests).toEqual({ cpu: '100m', memory: '128Mi' })
  await expect(portal.review({ type: 'undo', change: change.id })).rejects.toMatchObject({ code: 'namespace-in-use' })

  const raise = await portal.change({ type: 'quota', namespace: ns, hard: { 'requests.cpu': '2.5', pods: null } })
  const hard = async () => (await cluster.get(quota(ns, {}))).spec.hard
  expect(await hard()).toEqual({ 'requests.cpu': '2500m', 'requests.memory': '4Gi' })
  await portal.undo(raise)
  expect(await hard()).toMatchObject({ pods: '5', 'requests.cpu': '2' })
  expect(codesOf(await portal.review({ type: 'quota', namespace: ns, hard: { pods: 0 } }))).toEqual(['quota-below-use'])
})

test.concurrent('the undo of a new team deletes its empty namespace', async () => {
  const name = `team-${randomBytes(3).toString('hex')}`
  await portal.undo(await portal.change({ type: 'deploy', template: 'team', namespace: name }))
  expect(await cluster.find({ ...NAMESPACE, metadata: { name } })).toBeUndefined()
})
