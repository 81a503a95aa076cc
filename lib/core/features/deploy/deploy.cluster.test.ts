import { copyFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { openStore } from '@/lib/engine/store/store'
import { changeSettings, scratchFolder } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import {
  AWX,
  connect,
  deployment,
  DEPLOYMENT,
  eventually,
  hpa,
  manifest,
  NOOBAA,
  POD,
  quota,
  SECRET,
  service,
  SERVICE,
  STATEFUL_SET,
  VOLUME_CLAIM,
} from '@/test/cluster'
import { gateway } from '@/test/exposure'
import { startProxy } from '@/test/proxy'

const cluster = connect()
const IMAGE = 'registry.example.com/shop:1.0'
const VALUE = 'hunter2-in-env'
let portal: Awaited<ReturnType<typeof portalFor>>

beforeAll(async () => {
  const templates = scratchFolder()
  copyFileSync('test/formats/template-1.yaml', join(templates, 'cache.yaml'))
  const objects = [{ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: '${name}' } }]
  writeFileSync(join(templates, 'wide.json'), JSON.stringify({ format: 1, name: 'wide', objects }))
  const claim = {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: '${name}', finalizers: ['example.com/keep'] },
  }
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } }
  const app: any = deployment('any', 'shop')
  app.spec.template.spec.volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'shop' } }]
  writeFileSync(
    join(templates, 'kept.json'),
    JSON.stringify({ format: 1, name: 'kept', objects: [{ ...claim, spec }, app] }),
  )
  changeSettings({ templates })
  portal = await portalFor(cluster.kubeconfig)
})

const deploy = (namespace: string, values: object = {}, template = 'web-app') => ({
  type: 'deploy',
  namespace,
  template,
  name: 'shop',
  values: { ...(['web-app', 'worker'].includes(template) && { image: IMAGE }), ...values },
})
const shop = (type: any, namespace: string) => manifest(type, namespace, 'shop')
const kindsOf = ({ steps }: any) => steps.map(({ object }) => object.kind)
const codesOf = ({ warnings }: any) => warnings.map(({ code }) => code)
const containerIn = async (ns: string) => (await cluster.get(shop(DEPLOYMENT, ns))).spec.template.spec.containers[0]
const records = async () => JSON.stringify(await openStore('changes').list())

async function limited(hard: Record<string, string>, labels?: Record<string, string>) {
  const ns = await cluster.namespace('deploy', labels)
  const made = await cluster.create(quota(ns, hard))
  await eventually(async () => Object.keys((await cluster.get(made)).status.used).length === Object.keys(hard).length)
  return ns
}

test.concurrent.each(['web-app', 'worker'])(
  '%s runs under restricted Pod Security and a quota on limits, and undo takes it away',
  async (template) => {
    const ns = await limited(
      { pods: '5', 'limits.cpu': '1', 'limits.memory': '1Gi' },
      { 'pod-security.kubernetes.io/enforce': 'restricted' },
    )
    const intent = deploy(ns, { replicas: 2, env: { TOKEN: VALUE } }, template)
    const review = await portal.review(intent)
    expect(review.warnings).toEqual([])
    expect(review.steps.every(({ verified }) => verified)).toBe(true)
    expect(review.details!.quota).toContainEqual({
      quota: 'quota',
      resource: 'limits.memory',
      used: 0,
      after: 2 ** 28,
      hard: 2 ** 30,
    })
    expect(await cluster.list(DEPLOYMENT, ns)).toEqual([])
    expect(await cluster.list(POD, ns)).toEqual([])

    const change = await portal.change(intent)
    await cluster.ready(shop(DEPLOYMENT, ns), 2)
    const container = await containerIn(ns)
    expect(container.env).toEqual([{ name: 'TOKEN', value: VALUE }])
    expect(Boolean(container.readinessProbe)).toBe(template === 'web-app')
    expect(JSON.stringify([review, change]) + (await records())).not.toContain(VALUE)
    await expect(portal.apply(intent)).rejects.toMatchObject({ status: 409, code: 'name-taken', field: 'name' })
    await portal.undo(change)
    expect([...(await cluster.list(DEPLOYMENT, ns)), ...(await cluster.list(SERVICE, ns))]).toEqual([])
  },
)

test.concurrent.each(['Route', 'Ingress', 'HTTPRoute'])(
  'a web app gets its %s with consent, and an autoscaler',
  async (entryPoint) => {
    const ns = await cluster.namespace()
    const front = entryPoint === 'HTTPRoute' && (await cluster.create(gateway(ns)))
    const intent = deploy(ns, {
      entryPoint,
      host: `${ns}.example.com`,
      maxReplicas: 4,
      gateway: front ? front.metadata.name : undefined,
    })
    await expect(portal.apply(intent)).rejects.toMatchObject({ code: 'needs-consent' })
    expect(kindsOf(await portal.change(intent))).toEqual([
      'Deployment',
      'Service',
      entryPoint,
      'HorizontalPodAutoscaler',
    ])
    expect((await cluster.get(hpa(ns, 'shop'))).spec).toMatchObject({ minReplicas: 1, maxReplicas: 4 })
  },
)

test.concurrent('the review says when the quota is below an autoscaler’s maximum', async () => {
  const ns = await limited({ pods: '5' })
  const warnings = async (maxReplicas) => (await portal.review(deploy(ns, { replicas: 2, maxReplicas }))).warnings
  expect(await warnings(5)).toEqual([])
  expect(await warnings(8)).toMatchObject([
    { code: 'quota', message: expect.stringContaining('holds 5 pods, fewer than the maximum of 8') },
  ])
})

test.concurrent('the review says what the quota and admission will refuse later', async () => {
  const ns = await limited({ pods: '2', 'requests.memory': '1Gi' })
  expect((await portal.review(deploy(ns, { replicas: 3 }))).warnings[0]!.message).toContain(
    'allows 2 more pods; this needs 3',
  )
  expect(codesOf(await portal.review(deploy(ns, { memory: '2Gi' })))).toEqual(['quota', 'pod-refused'])
})

test.concurrent(
  'refuses a taken name, an absent namespace, and a template that is unknown or leaves its namespace',
  async () => {
    const ns = await cluster.namespace()
    await cluster.create(service(ns, 'shop'))
    await expect(portal.apply(deploy(ns))).rejects.toThrow(`Service shop already exists in ${ns}`)
    await expect(portal.apply(deploy(`${ns}-absent`))).rejects.toMatchObject({ status: 404, field: 'namespace' })
    await expect(portal.apply(deploy(ns, {}, 'nope'))).rejects.toMatchObject({ status: 404, field: 'template' })
    await expect(portal.apply(deploy(ns, {}, 'wide'))).rejects.toThrow('ClusterRole shop, which is in no namespace')
    expect(await cluster.list(DEPLOYMENT, ns)).toEqual([])
  },
)

test.concurrent('the review of a delete outlasts a controller’s annotation, but not a new spec', async () => {
  const ns = await cluster.namespace()
  await portal.change(deploy(ns))
  const removal = { type: 'remove', target: targetOf(shop(DEPLOYMENT, ns)) }
  const hashNow = async () => (await portal.review(removal)).reviewHash
  const reviewed = await hashNow()
  await cluster.patch(shop(DEPLOYMENT, ns), { metadata: { annotations: { 'example.com/seen': 'now' } } })
  expect(await hashNow()).toBe(reviewed)
  await cluster.patch(shop(DEPLOYMENT, ns), { spec: { minReadySeconds: 1 } })
  expect(await hashNow()).not.toBe(reviewed)
})

test.concurrent.each(['finished', 'undone'])('a deploy that fails halfway can be %s', async (ending) => {
  const ns = await cluster.namespace()
  const proxy = await startProxy(cluster.kubeconfig)
  const flaky = await portalFor(proxy.kubeconfig)
  const body = { kind: 'Status', code: 403, message: 'admission webhook denied the request' }
  proxy.answer(({ method, path, query }) => method === 'POST' && path.endsWith('/services') && !query.has('dryRun'), {
    status: 403,
    body,
  })
  const change = await flaky.apply(deploy(ns, { env: { TOKEN: VALUE } }))
  expect(change).toMatchObject({ state: 'failed', steps: [{ state: 'done' }, { state: 'pending' }] })
  expect(await records()).not.toContain(VALUE)
  if (ending === 'finished') await flaky.reaches(await flaky.engine.apply(flaky.caller, { finish: change.id }, {}))
  else await flaky.undo(change)
  for (const type of [DEPLOYMENT, SERVICE])
    expect(await cluster.list(type, ns)).toHaveLength(ending === 'finished' ? 1 : 0)
  await proxy.close()
})

test.concurrent.each([
  ['awx', AWX],
  ['noobaa', NOOBAA],
])('deploys %s through its operator, and removes it', async (template, type) => {
  const ns = await cluster.namespace()
  await portal.change(deploy(ns, {}, template))
  const [workload] = await cluster.list(DEPLOYMENT, ns)
  await expect(
    portal.review({ type: 'configure', target: targetOf({ ...DEPLOYMENT, ...workload }), settings: { image: IMAGE } }),
  ).rejects.toMatchObject({ code: 'operator-owned' })
  const removal = await portal.change({ type: 'remove', target: targetOf({ ...DEPLOYMENT, ...workload }) })
  expect(codesOf(removal)).toEqual(['app-removed', 'data-loss'])
  expect(await cluster.list(type, ns)).toEqual([])
})

test.concurrent('changes image, resources and env, and rolls back from an image that cannot be pulled', async () => {
  const ns = await cluster.namespace()
  await portal.change(deploy(ns, { env: { KEEP: VALUE, DROP: '1' } }))
  const target = targetOf(shop(DEPLOYMENT, ns))
  const configure = (settings: object) => ({ type: 'configure', target, settings })
  const settings = { image: 'registry.example.com/shop:2.0', memory: '256Mi', env: { DROP: null, NEW: `${VALUE}-2` } }
  const change = await portal.change(configure(settings))
  const second = await containerIn(ns)
  expect(second).toMatchObject({ image: settings.image, resources: { limits: { memory: '256Mi' } } })
  expect(second.env).toEqual([
    { name: 'KEEP', value: VALUE },
    { name: 'NEW', value: `${VALUE}-2` },
  ])
  expect((await portal.review(configure(settings))).steps).toEqual([])

  const broken = await portal.change(configure({ image: 'registry.example.com/shop:missing' }), 'blocked')
  expect(broken.message).toMatch(/pull/i)
  const view = await portal.view('release', target)
  expect(view.revisions.map(({ revision }) => revision)).toEqual([3, 2, 1])
  const back = await portal.change(configure({ revision: 2 }))
  expect(back.steps[0]!.fields.map(({ path }) => path)).toEqual(['/spec/template/spec/containers/0/image'])
  expect(await containerIn(ns)).toEqual(second)
  expect((await portal.review(configure({ revision: 2 }))).steps).toEqual([])
  const first = await portal.change(configure({ revision: 1 }))
  expect((await containerIn(ns)).env.map(({ name }) => name)).toEqual(['KEEP', 'DROP'])
  await expect(portal.review(configure({ revision: 99 }))).rejects.toMatchObject({ code: 'no-such-revision' })
  expect(JSON.stringify([change, view, back, first]) + (await records())).not.toContain(VALUE)
})

test.concurrent('removes only what the deploy made, and can put it back', async () => {
  const ns = await cluster.namespace()
  await portal.change(deploy(ns))
  await cluster.delete(shop(SERVICE, ns))
  const others = [
    await cluster.create(service(ns, 'shop')),
    await cluster.create(hpa(ns, 'shop')),
    await cluster.create(deployment(ns, 'other')),
  ]
  await expect(portal.review({ type: 'remove', target: targetOf(others[2]) })).rejects.toMatchObject({
    code: 'not-deployed',
  })
  const removal = await portal.change({ type: 'remove', target: targetOf(shop(DEPLOYMENT, ns)) })
  expect(kindsOf(removal)).toEqual(['Deployment'])
  expect(codesOf(removal)).toEqual(['app-removed', 'left-behind'])
  for (const other of others) expect(await cluster.find(other)).toBeDefined()
  await portal.undo(removal)
  await cluster.ready(shop(DEPLOYMENT, ns))
})

test.concurrent(
  'a team’s template: its StatefulSet rolls back, and its volume goes only with its own consent',
  async () => {
    const ns = await limited({ 'requests.storage': '5Gi' })
    const intent = deploy(ns, { password: VALUE }, 'cache')
    const review = await portal.review(intent)
    expect(review).toMatchObject({ warnings: [], details: { quota: [{ after: 2 ** 30 }] } })
    await portal.change(intent)
    expect(atob((await cluster.get(shop(SECRET, ns))).data.password)).toBe(VALUE)
    const target = targetOf(shop(STATEFUL_SET, ns))
    await portal.change({ type: 'configure', target, settings: { image: IMAGE } })
    const back = await portal.change({ type: 'configure', target, settings: { revision: 1 } })
    expect(back.steps[0]!.fields).toMatchObject([{ after: 'registry.example.com/cache:7.4' }])

    const removal = await portal.change({ type: 'remove', target })
    expect(kindsOf(removal)).toEqual(['Service', 'ConfigMap', 'Secret', 'StatefulSet'])
    expect(await cluster.list(VOLUME_CLAIM, ns)).toHaveLength(1)
    await portal.change(intent)
    const whole = { type: 'remove', target, deleteVolumes: true }
    await expect(portal.apply({ ...whole, accept: ['app-removed'] })).rejects.toThrow('data-shop-0 is lost for good')
    await portal.change(whole)
    expect(await cluster.list(VOLUME_CLAIM, ns)).toEqual([])
    expect(JSON.stringify(review) + (await records())).not.toMatch(new RegExp(`${VALUE}|${btoa(VALUE)}`))
  },
)

test.concurrent('the undo of an old deploy spares the claim that a newer one runs on', async () => {
  const ns = await cluster.namespace('deploy')
  const intent = deploy(ns, {}, 'kept')
  const first = await portal.change(intent)
  expect((await cluster.get(shop(VOLUME_CLAIM, ns))).metadata.finalizers).toContain('example.com/keep')
  const undo = { type: 'undo', change: first.id }
  const own = await portal.review(undo)
  expect([own.undoable, codesOf(own)]).toEqual([false, expect.arrayContaining(['data-loss'])])
  await portal.change({ type: 'remove', target: targetOf(shop(DEPLOYMENT, ns)) })
  await portal.change(intent)
  await expect(portal.review(undo)).rejects.toThrow('PersistentVolumeClaim shop, which Deployment shop still uses')
})
