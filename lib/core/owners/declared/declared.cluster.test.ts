import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { viewTopic } from '@/lib/core/live/wire'
import { OWNERS } from '@/lib/core/registry'
import { actAs } from '@/lib/engine/caller'
import { createEngine } from '@/lib/engine/engine'
import { OwnerFiles } from '@/lib/engine/readers/files/owner-files'
import { fileStore } from '@/lib/engine/store/file-store'
import { partsFromSettings } from '@/lib/server/engine'
import { anything, crd, fields, integer } from '@/sandbox/crds/schema'
import { MAILER } from '@/sandbox/operators/mailer'
import { callerFor, scratchFolder } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import { connect, DEPLOYMENT, deployment, eventually, manifest, pod, quota, SERVICE } from '@/test/cluster'
import { gitScene, toYaml } from '@/test/gitops'
import { cronJob } from '@/test/workloads'
import { listOwnerFiles } from './teaching'

const cluster = connect()
const folder = scratchFolder()
const files = new OwnerFiles(OWNERS, fileStore(scratchFolder()), folder)
const parts = partsFromSettings()
const engine = createEngine({
  ...parts,
  stores: { ...parts.stores, changes: fileStore(scratchFolder()) },
  connect: undefined,
  known: () => ({ ...parts.known!(), owners: files.owners() }),
})
const portal = await portalFor(cluster.kubeconfig, engine)
afterAll(() => [engine, files].forEach((one) => one.close()))

const MAILER_FILE = `format: 1
group: sandbox.trimtab.dev
kind: Mailer
components:
  - name: smtp
    workload: { kind: Deployment, name: '\${name}-smtp' }
    replicas: /spec/smtp/senders
    image: /spec/smtp/image
    resources: /spec/smtp/resources
services:
  - name: '\${name}'
    type: /spec/serviceType
`
const describeMailer = (text = MAILER_FILE) => writeFileSync(join(folder, 'mailer.yaml'), text)
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ownerReferences: [{ apiVersion, kind, name, uid }],
})

async function startMailer() {
  const namespace = await cluster.namespace()
  const mailer = await cluster.create(manifest(MAILER, namespace, 'out', { spec: {} }))
  const workload = await cluster.ready({ ...DEPLOYMENT, namespace, name: 'out-smtp' })
  return { namespace, mailer, workload, target: targetOf(mailer) }
}

async function watchApps(namespace: string, caller = portal.caller) {
  const feed: any = (await engine.grant(caller, { type: 'apps', namespace, count: 10 })).open(() => {})
  onTestFinished(() => feed.close())
  return () => feed.read()?.rows
}

test('an unknown owner’s likeliest count can be tried, and gives its owner file', async () => {
  const { mailer, workload } = await startMailer()
  const [lesson] = (await portal.view('teaching', workload)).lessons
  expect(lesson.fields.map(({ path }) => path)).toEqual(['/spec/smtp/senders', '/spec/batchSize'])
  const shown: any[] = []
  const page: any = (await engine.grant(portal.caller, viewTopic('scaling', targetOf(workload)) as any)).open(() =>
    shown.push(...(page.read()?.components ?? [])),
  )
  onTestFinished(() => page.close())
  await eventually(() => shown.length > 0)
  const tried = await portal.change({
    type: 'try-count',
    target: lesson.target,
    field: '/spec/smtp/senders',
    replicas: 2,
  })
  expect(tried).toMatchObject({ steps: [{ object: targetOf(mailer) }], warnings: [{ code: 'untried-field' }] })
  expect(await cluster.podsOf(workload)).toHaveLength(2)
  describeMailer(lesson.fields[0].file)
  // An open page never shows the Mailer as it was while nothing watched it.
  expect(await eventually(() => shown.find(({ name }) => name === 'smtp') ?? false)).toMatchObject({
    slider: { count: 2, writesTo: 'Mailer out · spec.smtp.senders' },
  })
})

test('a described resource scales, stops, starts and is undone through its own fields', async () => {
  describeMailer()
  const { namespace, mailer, workload, target } = await startMailer()
  const scaled = await portal.change({ type: 'scale', target: targetOf(workload), replicas: 2 })
  expect(scaled).toMatchObject({ warnings: [], steps: [{ object: target, fields: [{ path: '/spec/smtp/senders' }] }] })
  await portal.change({ type: 'stop', target })
  expect(await cluster.podsOf(workload)).toEqual([])
  await portal.change({ type: 'start', target })
  expect(await cluster.podsOf(workload)).toHaveLength(2)
  await portal.undo(scaled)
  expect((await cluster.get(mailer)).spec.smtp.senders).toBe(1)

  const limit = await cluster.create(quota(namespace, { pods: '2' }))
  await eventually(async () => (await cluster.get(limit)).status.used?.pods === '1')
  expect((await portal.review({ type: 'scale', target, replicas: 5 })).warnings).toMatchObject([{ code: 'quota' }])
  await expect(portal.review({ type: 'autoscale', target, spec: { maxReplicas: 3 } })).rejects.toMatchObject({
    code: 'operator-fights',
  })
})

test('its release and its Service type go to its fields too', async () => {
  describeMailer()
  const { namespace, workload, target } = await startMailer()
  const image = 'registry.example.com/mailer:2.0.0'
  const released = await portal.change({ type: 'configure', target, settings: { image, memory: '48Mi' } })
  const running = async () => (await cluster.podsOf(workload)).map(({ spec }) => spec.containers[0])
  expect(await running()).toMatchObject([{ image, resources: { requests: { memory: '48Mi' } } }])
  await portal.undo(released)
  expect(await running()).toMatchObject([{ image: 'registry.example.com/mailer:1.0.0' }])
  await expect(portal.review({ type: 'configure', target, settings: { env: { A: 'b' } } })).rejects.toMatchObject({
    code: 'operator-owned',
  })

  const service = { ...SERVICE, namespace, name: 'out' }
  const exposed = await portal.change({ type: 'service-type', target: service, to: 'NodePort' })
  expect(exposed.steps).toMatchObject([{ object: target, fields: [{ path: '/spec/serviceType' }] }])
  expect((await cluster.get(service)).spec.type).toBe('NodePort')
})

test('a pointer that the schema lacks is named with its line, and the other fields work', async () => {
  describeMailer(MAILER_FILE.replace('senders', 'Senders'))
  const { target } = await startMailer()
  const message = /^mailer.yaml: Line 7: .*Write "senders"/
  await expect(portal.review({ type: 'scale', target, replicas: 2 })).rejects.toThrow(message)
  expect((await engine.read(portal.caller, listOwnerFiles)).unreadable).toEqual([expect.stringMatching(message)])
  expect((await portal.review({ type: 'configure', target, settings: { cpu: '20m' } })).steps).toHaveLength(1)
})

test('a CRD installed later is served at once, and an autoscaler aims at its /scale', async () => {
  const namespace = await cluster.namespace()
  const type = { apiVersion: `${namespace}.example.com/v1`, kind: 'Pool' }
  const spec = fields({ size: integer, more: anything })
  const definition = await cluster.create(crd(type, { plural: 'pools', spec, scale: 'size' }))
  onTestFinished(() => cluster.delete(definition).then(() => {}))
  const pool = await eventually(() => cluster.create(manifest(type, namespace, 'p', { spec: { size: 1 } })))
  const target = targetOf(pool)
  const [lesson] = (await eventually(() => portal.view('teaching', pool), 10_000)).lessons
  expect(lesson.fields[0]).toMatchObject({
    path: '/spec/size',
    reasons: expect.arrayContaining([expect.stringContaining('/scale')]),
  })

  const workload = await cluster.create(deployment(namespace, 'p', { metadata: ownedBy(pool) }))
  writeFileSync(join(folder, 'pool.yaml'), (await portal.view('teaching', pool)).lessons[0].fields[0].file)
  const { steps } = await portal.apply({ type: 'autoscale', target, spec: { minReplicas: 1, maxReplicas: 4 } })
  expect((await cluster.get(steps[0].object)).spec.scaleTargetRef).toEqual({ ...type, name: 'p' })
  expect((await portal.view('autoscaling', pool)).autoscalers).toMatchObject([{ spec: { maxReplicas: 4 } }])
  const pinned = await portal.review({ type: 'scale', target: targetOf(workload), replicas: 2, autoscaler: 'pin' })
  expect(pinned.steps).toMatchObject([{ object: steps[0].object }])
})

test('pods that an operator makes itself are its component, and a change follows them', async () => {
  const namespace = await cluster.namespace()
  const type = { apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster' }
  const database = await cluster.create(manifest(type, namespace, 'db', { spec: { instances: 1 } }))
  const metadata = { labels: { 'cnpg.io/cluster': 'db', 'cnpg.io/podRole': 'instance' }, ...ownedBy(database) }
  await cluster.create(pod(namespace, 'db-1', { metadata }))
  const apps = await watchApps(namespace)
  await expect.poll(apps).toMatchObject([{ health: 'ok', components: [{ name: 'postgres', desired: 1, ready: 1 }] }])

  const change = await portal.apply({ type: 'scale', target: targetOf(database), component: 'postgres', replicas: 2 })
  await expect.poll(async () => (await engine.getChange(portal.caller, change.id)).message).toMatch(/1 of 2 pods ready/)
  await cluster.create(pod(namespace, 'db-2', { metadata }))
  await portal.reaches(change)
  expect((await portal.view('scaling', database)).components).toMatchObject([
    { name: 'postgres', desired: 2, ready: 2 },
  ])
  expect((await portal.review({ type: 'undo', change: change.id })).warnings).toMatchObject([{ code: 'scale-down' }])
})

test('a kind that the portal may not watch is watched as the caller', async () => {
  describeMailer()
  const { namespace, target } = await startMailer()
  const reader = (apiGroups: string[]) =>
    cluster.user(namespace, [{ apiGroups, resources: ['*'], verbs: ['get', 'list', 'watch', 'patch'] }])
  const [account, person] = await Promise.all([reader(['apps']), reader(['apps', 'batch', 'sandbox.trimtab.dev'])])
  const caller = actAs({ user: person.username, token: () => person.token }, await callerFor(account.kubeconfig))
  const apps = await watchApps(namespace, caller)
  await expect.poll(apps).toMatchObject([{ kind: 'Mailer', components: [{ name: 'smtp', desired: 1 }] }])

  const view: any = (await engine.grant(caller, { type: 'view', name: 'scaling', target })).open(() => {})
  onTestFinished(() => view.close())
  await portal.reaches(await engine.apply(caller, { intent: { type: 'scale', target, replicas: 2 } }))
  await expect.poll(() => view.read()?.components).toMatchObject([{ slider: { count: 2 } }])
  await cluster.create(manifest(MAILER, namespace, 'second', { spec: {} }))
  await cluster.create(cronJob(namespace, 'sweep'))
  await expect.poll(apps).toMatchObject([{ name: 'out' }, { kind: 'Mailer', name: 'second' }, { kind: 'CronJob' }])
})

test('the count of a described resource from Git is changed there', async (context) => {
  const type = { apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster' }
  const files = { 'prod/db.yaml': toYaml(manifest(type, '', 'db', { spec: { instances: 1 } })) }
  const { ns, apply, git } = await gitScene(context, { files })
  const target = { ...type, namespace: ns, name: 'db' }
  await apply({ type: 'scale', target, replicas: 2 })
  await expect.poll(async () => (await cluster.get(target)).spec.instances).toBe(2)
  expect(await git('show')).toContain('-  instances: 1\n+  instances: 2')
})
