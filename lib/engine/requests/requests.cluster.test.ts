import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { openStore } from '@/lib/engine/store/store'
import { getChanges } from '@/lib/server/api/changes'
import { getHistoryCsv } from '@/lib/server/api/history-export'
import { type Operation, serve } from '@/lib/server/api/operation'
import { getRequests, postApproval, postRejection, postRequest, postWithdrawal } from '@/lib/server/api/requests'
import { engine } from '@/lib/server/engine'
import { installPortalAccount, portalKubeconfig } from '@/sandbox/team-roles'
import { changeSettings, scratchFolder } from '@/test/caller'
import { targetOf } from '@/test/changes'
import { connect, deployment, DEPLOYMENT, manifest, quota, SECRET } from '@/test/cluster'

const cluster = connect()
const VALUE = 'hunter2-in-env'
const DAY = 86_400_000
let ns: string
let viewer, developer, stranger

async function person(namespace: string, verbs: string[], { resources = ['*'], clusterWide = false } = {}) {
  const apiGroups = clusterWide ? ['*'] : ['apps', '', 'autoscaling']
  const { token, username } = await cluster.user(namespace, [{ apiGroups, resources, verbs }], { clusterWide })
  async function call(spec: Operation, { id = '', body = undefined as unknown, query = '' } = {}) {
    const init = { method: spec.method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) }
    const reply = await serve(spec)(new Request(`http://trimtab.example.com/?${query}`, init), {
      params: Promise.resolve({ id }),
    })
    return { status: reply.status, body: await (spec === getHistoryCsv ? reply.text() : reply.json()) }
  }
  const find = async (id: string) => (await call(getRequests)).body.requests.find((request) => request.id === id)
  return { username, call, find }
}

beforeAll(async () => {
  const own = await cluster.namespace('portal')
  await installPortalAccount(cluster, own)
  const templates = scratchFolder()
  const secret = manifest(SECRET, 'any', '${name}', { stringData: { password: '${values.password}' } })
  const schema = { properties: { password: { type: 'string', format: 'password' } } }
  const objects = [secret, deployment('any', 'vault', { replicas: 0 })]
  writeFileSync(join(templates, 'vault.json'), JSON.stringify({ format: 1, name: 'vault', schema, objects }))
  changeSettings({
    templates,
    team: true,
    kubeconfig: await portalKubeconfig(cluster, scratchFolder(), own),
    cookieKey: randomBytes(32).toString('hex'),
  })
  ns = await cluster.namespace()
  viewer = await person(ns, ['get', 'list'])
  developer = await person(ns, ['*'])
  stranger = await person(await cluster.namespace(), ['*'])
})

async function ask(intent: object, reason = 'More load.') {
  const { status, body } = await viewer.call(postRequest, { body: { intent, reason } })
  expect({ status, body }).toMatchObject({ status: 200, body: { state: 'pending' } })
  return body.id as string
}

async function askToScale(name: string, reason?: string) {
  const app = await cluster.create(deployment(ns, name, { replicas: 0 }))
  const intent = { type: 'scale', target: targetOf(app), replicas: 1 }
  return { app, intent, id: await ask(intent, reason) }
}

const replicasOf = async (app) => (await cluster.get(app)).spec.replicas

test('of many approvals at once, one applies it, as the approver', async () => {
  const { app, id } = await askToScale('once', '=HYPERLINK("x")')
  expect(await viewer.find(id)).toMatchObject({ requestedBy: viewer.username, mayDecide: false, mayWithdraw: true })
  expect(await developer.find(id)).toMatchObject({ mayDecide: true, mayWithdraw: false })
  const { body: review } = await developer.call(postApproval, { id, query: 'dryRun=true' })
  expect(review.steps).toMatchObject([{ verified: true }])
  expect((await developer.call(postApproval, { id, body: { reviewHash: 'stale' } })).body.error.code).toBe(
    'review-changed',
  )
  expect(await replicasOf(app)).toBe(0)

  const replies = await Promise.all(
    [1, 2, 3, 4].map(() => developer.call(postApproval, { id, body: { reviewHash: review.reviewHash } })),
  )
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409])
  expect(await replicasOf(app)).toBe(1)
  const changes = (await viewer.call(getChanges)).body.changes.filter(({ subject }) => subject.name === 'once')
  expect(changes).toMatchObject([{ user: developer.username, requestedBy: viewer.username }])
  expect(await viewer.find(id)).toMatchObject({
    state: 'approved',
    decidedBy: developer.username,
    change: changes[0].id,
    outcome: { state: expect.stringMatching(/converging|done/) },
  })
  const csv = (await viewer.call(getHistoryCsv, { query: 'q=once' })).body
  expect(csv).toContain(`"${developer.username}","${viewer.username}","'=HYPERLINK(""x"")"`)
  expect((await viewer.call(getHistoryCsv, { query: 'state=failed' })).body).not.toContain('once')
  expect((await stranger.call(getHistoryCsv)).body).not.toContain(ns)
})

test('each may do only their part, and another team finds nothing', async () => {
  const { app, id, intent } = await askToScale('parts')
  const statuses = (who) =>
    Promise.all([postApproval, postRejection].map(async (spec) => (await who.call(spec, { id })).status))
  expect(await statuses(viewer)).toEqual([403, 403])
  expect(await statuses(stranger)).toEqual([404, 404])
  expect((await stranger.call(getRequests)).body.requests).toEqual([])
  expect((await stranger.call(postRequest, { body: { intent, reason: 'Why not.' } })).status).toBe(403)
  expect((await viewer.call(postRequest, { body: { intent, reason: ' ' } })).body.error.field).toBe('reason')
  expect((await developer.call(postWithdrawal, { id })).status).toBe(403)
  await cluster.patch(app, { spec: { replicas: 1 } })
  expect(await statuses(viewer)).toEqual([403, 403])
  expect((await viewer.call(postRequest, { body: { intent, reason: 'Again.' } })).body.error.code).toBe(
    'nothing-to-change',
  )
})

test('a rejected or withdrawn request cannot be approved', async () => {
  const [first, second] = [await askToScale('rejected'), await askToScale('withdrawn')]
  const rejection = await developer.call(postRejection, { id: first.id, body: { reason: 'Not today.' } })
  expect(rejection.body).toMatchObject({ state: 'rejected', note: 'Not today.' })
  expect((await viewer.call(postWithdrawal, { id: second.id })).body.state).toBe('withdrawn')
  for (const { id, app } of [first, second]) {
    expect((await developer.call(postApproval, { id })).body.error.code).toBe('request-closed')
    expect(await replicasOf(app)).toBe(0)
  }
})

test('a request does not reach a new object of the same name', async () => {
  const { app, id } = await askToScale('reborn')
  await cluster.delete(app)
  await cluster.create(deployment(ns, 'reborn', { replicas: 0 }))
  expect((await developer.call(postApproval, { id })).body.error.code).toBe('object-replaced')
  expect(await replicasOf(app)).toBe(0)
})

test('env values are sealed on their way to the cluster, and consent is the approver’s to give', async () => {
  const values = { image: 'registry.example.com/shop:1.0', replicas: 0, env: { TOKEN: VALUE } }
  const id = await ask({ type: 'deploy', namespace: ns, template: 'worker', name: 'asked', values })
  const review = await developer.call(postApproval, { id, query: 'dryRun=true' })
  expect(JSON.stringify([review, await developer.find(id), await openStore('requests').list()])).not.toContain(VALUE)
  expect((await developer.call(postApproval, { id })).status).toBe(200)
  const app = await cluster.get(manifest(DEPLOYMENT, ns, 'asked'))
  expect(app.spec.template.spec.containers[0].env).toEqual([{ name: 'TOKEN', value: VALUE }])
  expect((await openStore('requests').get(id))!.text).not.toContain('sealedIntent')

  const removal = await ask({ type: 'remove', target: targetOf(app), accept: ['app-removed'] })
  expect((await developer.call(postApproval, { id: removal })).body.error.code).toBe('needs-consent')
  expect((await developer.call(postApproval, { id: removal, body: { accept: ['app-removed'] } })).status).toBe(200)
  expect(await cluster.find(app)).toBeUndefined()
})

test.each([
  ['vault', { password: VALUE }, 'vault'],
  ['worker', { image: 'registry.example.com/shop:1.0', replicas: 0, secrets: { password: VALUE } }, 'worker-secrets'],
])('a viewer who may read no Secret can request %s, whose first object is one', async (template, values, secret) => {
  const asker = await person(ns, ['get', 'list'], { resources: ['deployments', 'resourcequotas', 'limitranges'] })
  const intent = { type: 'deploy', namespace: ns, template, name: template, values }
  const made = await asker.call(postRequest, { body: { intent, reason: 'We need it.' } })
  expect(made).toMatchObject({ status: 200, body: { state: 'pending' } })
  const { id } = made.body
  const said = [
    made,
    await openStore('requests').list(),
    await developer.call(postApproval, { id, query: 'dryRun=true' }),
  ]
  said.push(await developer.call(postApproval, { id }), await asker.call(getChanges), await openStore('changes').list())
  expect(atob((await cluster.get(manifest(SECRET, ns, secret))).data.password)).toBe(VALUE)
  for (const form of [VALUE, btoa(VALUE)]) expect(JSON.stringify(said)).not.toContain(form)
})

test('anyone can ask for a new team, and only who may make it sees and approves that', async () => {
  const namespace = `${ns}-new`
  const id = await ask({ type: 'deploy', template: 'team', namespace, values: { developers: ['oidc:new'], pods: 3 } })
  expect(await stranger.find(id)).toBeUndefined()
  expect((await viewer.call(postApproval, { id })).status).toBe(403)
  const admin = await person(ns, ['*'], { clusterWide: true })
  expect(await admin.find(id)).toMatchObject({ mayDecide: true })
  expect(await admin.call(postApproval, { id })).toMatchObject({ status: 200 })
  expect((await cluster.get(quota(namespace, {}))).spec.hard.pods).toBe('3')
  expect(await viewer.find(id)).toMatchObject({ state: 'approved' })
})

test('requests expire, and later go; a record from a newer Trimtab is named and left alone', async () => {
  const { id } = await askToScale('late')
  await openStore('requests').create('newer', '{"format":2}')
  await engine().prune(Date.now() + 8 * DAY)
  expect((await developer.call(postApproval, { id })).body.error.code).toBe('request-expired')
  await engine().prune(Date.now() + 91 * DAY)
  expect((await developer.call(getRequests)).body).toEqual({
    requests: [],
    unreadable: [expect.stringContaining('newer Trimtab')],
  })
})
