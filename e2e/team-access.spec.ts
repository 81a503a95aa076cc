import { randomBytes } from 'node:crypto'
import { CONFIG_MAP, deployment, eventually, hpa, service, type TestCluster } from '../test/cluster'
import { entrances } from './support/entrances'
import { expect, type Team, test } from './support/team'
import { visitor, type Visitor } from './support/visitor'

const ADMIN = ['platform-admin']
const EDITORS = [...ADMIN, 'developer']
const READERS = [...EDITORS, 'viewer']
const SIGNED_IN = [...READERS, 'team-b-developer']
const ANYONE = [...SIGNED_IN, 'nobody']

const fresh = () => `a${randomBytes(5).toString('hex')}`
const targetOf = ({ kind, metadata: { namespace, name } }) => ({ kind, namespace, name })
const scale = (app) => ({ type: 'scale', target: targetOf(app), replicas: 1 })

/** An app in `shop` with a change and a request, and ways to make more to write to. */
async function stage(team: Team, cluster: TestCluster, editor: Visitor) {
  const [admin, asker] = await Promise.all([team.apiAs('platform-admin'), team.apiAs('viewer')])
  const made = []
  const idle = async (options = {}) => {
    made.push(await cluster.create(deployment('shop', fresh(), { replicas: 0, ...options })))
    return made.at(-1)
  }
  const scaled = async (app) => {
    const { id } = (await admin('/api/v1/changes', scale(app))).body
    await eventually(async () => (await admin(`/api/v1/changes/${id}`)).body.state === 'done')
    return id
  }
  const asked = async (app) => (await asker('/api/v1/requests', { intent: scale(app), reason: fresh() })).body
  const image = `registry.example.com/${fresh()}:1`
  const app = await idle({ image })
  made.push(await cluster.create(service('shop', app.metadata.name)))
  const [change, request] = [await scaled(app), await asked(await idle())]
  const [pod] = await cluster.podsOf(app)
  const schedule = JSON.parse((await editor.call('/api/v1/schedules', night(await idle()))).text).id
  const node = fresh()
  const status = { conditions: [{ type: 'Ready', status: 'False' }] }
  made.push(await cluster.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: node }, status }))
  const secrets = {
    node,
    schedule,
    app: app.metadata.name,
    pod: pod.metadata.name,
    change,
    request: request.reason,
    image,
  }
  return { team, cluster, admin, editor, made, idle, scaled, asked, secrets, target: targetOf(app), pod: targetOf(pod) }
}

type Stage = Awaited<ReturnType<typeof stage>>
/** Resolves to whether the visitor got what they came for. */
type Attempt = (as: Visitor, stage: Stage) => Promise<boolean>

const answers =
  (path: string, body?: unknown): Attempt =>
  async (as) =>
    ![401, 403].includes((await as.call(path, body)).status)

const shows =
  (secret: keyof Stage['secrets'], path: string | ((stage: Stage) => string)): Attempt =>
  (as, stage) =>
    as.call(typeof path === 'string' ? path : path(stage)).then(({ text }) => text.includes(stage.secrets[secret]))

const streams =
  (secret: keyof Stage['secrets'], topic: object): Attempt =>
  (as, { secrets }) =>
    as.topic({ count: 500, ...topic }).then((text) => text.includes(secrets[secret]))

const views =
  (name: string, target: 'target' | 'pod' = 'target', part = '"value"'): Attempt =>
  (as, stage) =>
    as.topic({ type: 'view', name, target: stage[target] }).then((text) => text.includes(part))

/** Judged by the cluster, whatever the reply says. */
const scales =
  (send: (as: Visitor, app: any, stage: Stage) => Promise<unknown>): Attempt =>
  async (as, stage) => {
    const app = await stage.idle()
    await send(as, app, stage)
    const live = await stage.cluster.get(app)
    await stage.cluster.delete(app)
    return live.spec.replicas === 1
  }

const requests =
  (send: (as: Visitor, intent: object, reason: string) => Promise<unknown>): Attempt =>
  async (as, { idle, admin }) => {
    const reason = fresh()
    await send(as, scale(await idle()), reason)
    // The balancer alternates, and the replica that took the request knows of it at once.
    const lists = [await admin('/api/v1/requests'), await admin('/api/v1/requests')]
    return JSON.stringify(lists).includes(reason)
  }

const toRecord = ({ team }: Stage, name: string) => ({ ...CONFIG_MAP, namespace: team.namespace, name })
const readRecord = async (stage: Stage, name: string) =>
  JSON.parse((await stage.cluster.get(toRecord(stage, name))).data['record.json'])

const closes =
  (send: (as: Visitor, id: string) => Promise<unknown>): Attempt =>
  async (as, stage) => {
    const { id } = await stage.asked(await stage.idle())
    await send(as, id)
    return (await readRecord(stage, `trimtab-requests-${id}`)).state !== 'pending'
  }

async function interrupted(stage: Stage, app) {
  const record = await readRecord(stage, `trimtab-changes-${await stage.scaled(app)}`)
  const steps = record.steps.map((step) => ({ ...step, state: 'pending' }))
  const text = JSON.stringify({ ...record, state: 'interrupted', runner: undefined, steps })
  await stage.cluster.patch(toRecord(stage, `trimtab-changes-${record.id}`), { data: { 'record.json': text } })
  await stage.cluster.patch(app, { spec: { replicas: 0 } })
  return record.id
}

/** Sends something to a change that waits, and is judged by its record. */
const amends =
  (route: string, body: object): Attempt =>
  async (as, stage) => {
    const at = new Date(Date.now() + 3_600_000).toISOString()
    const { id } = JSON.parse((await stage.editor.call('/api/v1/changes', { ...scale(await stage.idle()), at })).text)
    await as.call(`/api/v1/changes/${id}/${route}`, body)
    const now = await readRecord(stage, `trimtab-changes-${id}`)
    return now.state !== 'scheduled' || now.at !== at
  }

const night = (app, name = fresh()) => ({
  namespace: 'shop',
  name,
  timeZone: 'UTC',
  sleep: '0 20 * * *',
  wake: '0 7 * * *',
  targets: [targetOf(app)],
})

/** Sends something to a schedule, and is judged by its record. */
const reschedules =
  (send: (as: Visitor, path: string, body: object) => Promise<unknown>): Attempt =>
  async (as, stage) => {
    const body = night(await stage.idle())
    const { id } = JSON.parse((await stage.editor.call('/api/v1/schedules', body)).text)
    await send(as, `/api/v1/schedules/${id}`, { ...body, name: 'Renamed' })
    const { name, awakeUntil, deleting } = await readRecord(stage, `trimtab-schedules-${id}`)
    return name !== body.name || Boolean(awakeUntil ?? deleting)
  }

/** What is saved here holds only for these replicas, and the next row of the table forgets it. */
const teaches: Attempt = async (as) => {
  const target = { kind: 'Mailer', namespace: 'mail', name: 'outbox' }
  return !(await as.act('saveOwnerAction', target, '/spec/smtp/senders')).text.includes('"error"')
}

async function hears(events: AsyncIterable<unknown>, text: string, last: (event) => unknown) {
  for await (const event of events) {
    if (JSON.stringify(event).includes(text)) return true
    if (last(event)) break
  }
  return false
}

const OWN_SET = { name: 'Mine', intents: [scale(deployment('shop', 'any'))] }
const autoscaler = hpa('shop', 'web')
const load = { spec: autoscaler.spec, initialReplicas: 1, durationSeconds: 60, load: [] }
const appPath = ({ target }: Stage) => `/apps/shop/deployment/${target.name}`

const TABLE: Record<string, [allowed: string[], Attempt]> = {
  'GET /healthz': [ANYONE, answers('/healthz')],
  'GET /readyz': [ANYONE, answers('/readyz')],
  'GET /api/[...unknown]': [ANYONE, answers('/api/v1/nothing')],
  'POST /api/[...unknown]': [ANYONE, answers('/api/v1/nothing', {})],
  'GET /auth/sign-in': [ANYONE, answers('/auth/sign-in')],
  'GET /auth/callback': [ANYONE, answers('/auth/callback?code=x&state=y')],
  // From another site, so that nobody is signed out.
  'POST /auth/sign-out': [
    [],
    async (as) => (await as.call('/auth/sign-out', {}, { origin: 'https://other.example' })).status !== 403,
  ],
  'GET /metrics': [SIGNED_IN, answers('/metrics')],
  'GET /api/v1/openapi.json': [SIGNED_IN, answers('/api/v1/openapi.json')],
  'GET /api/v1/owners': [SIGNED_IN, answers('/api/v1/owners')],
  'GET /api/v1/templates': [SIGNED_IN, answers('/api/v1/templates')],
  'POST /api/v1/autoscalers/import': [SIGNED_IN, answers('/api/v1/autoscalers/import', autoscaler)],
  'POST /api/v1/autoscalers/export': [SIGNED_IN, answers('/api/v1/autoscalers/export', autoscaler)],
  'POST /api/v1/autoscalers/simulate': [SIGNED_IN, answers('/api/v1/autoscalers/simulate', load)],
  'GET /api/v1/usage': [
    READERS,
    (as, stage) => answers(`/api/v1/usage?${new URLSearchParams(stage.target)}`)(as, stage),
  ],
  'GET /api/v1/usage/load': [
    READERS,
    (as, stage) => answers(`/api/v1/usage/load?${new URLSearchParams(stage.target)}`)(as, stage),
  ],
  'POST /api/v1/advice': [READERS, (as, stage) => answers('/api/v1/advice', { target: stage.target })(as, stage)],
  'GET /api/v1/apps': [READERS, shows('app', '/api/v1/apps')],
  'GET /api/v1/pods': [READERS, shows('pod', '/api/v1/pods')],
  'GET /api/v1/pods?watch=true': [
    READERS,
    (as, { pod }) => hears(as.events('/api/v1/pods?watch=true&namespace=shop'), pod.name, (event) => event.reset),
  ],
  'GET /api/v1/timeline': [READERS, shows('change', '/api/v1/timeline?namespace=shop')],
  'GET /api/v1/changes': [READERS, shows('change', '/api/v1/changes')],
  'GET /api/v1/changes/[id]': [READERS, shows('app', ({ secrets }) => `/api/v1/changes/${secrets.change}`)],
  'GET /api/v1/changes/export': [READERS, shows('app', '/api/v1/changes/export')],
  'POST /api/v1/changes': [EDITORS, scales((as, app) => as.call('/api/v1/changes', scale(app)))],
  'POST /api/v1/changes/[id]/finish': [
    EDITORS,
    scales(async (as, app, stage) => as.call(`/api/v1/changes/${await interrupted(stage, app)}/finish`, {})),
  ],
  'POST /api/v1/changes/[id]/cancel': [EDITORS, amends('cancel', {})],
  'POST /api/v1/changes/[id]/reschedule': [EDITORS, amends('reschedule', { at: '2020-01-01T00:00:00Z' })],
  // A set is only its maker's own list, and grants nothing.
  'POST /api/v1/sets': [SIGNED_IN, answers('/api/v1/sets', OWN_SET)],
  'GET /api/v1/sets': [SIGNED_IN, answers('/api/v1/sets')],
  'DELETE /api/v1/sets/[id]': [
    [],
    async (as, { admin }) => {
      const { id } = (await admin('/api/v1/sets', OWN_SET)).body
      return (await as.call(`/api/v1/sets/${id}`, undefined, {}, 'DELETE')).status === 200
    },
  ],
  'GET /api/v1/schedules': [READERS, shows('schedule', '/api/v1/schedules')],
  'GET /api/v1/clusters': [SIGNED_IN, answers('/api/v1/clusters')],
  'GET /api/v1/gateway-readiness': [READERS, answers('/api/v1/gateway-readiness?namespace=shop')],
  'GET /api/v1/schedules/[id]': [
    READERS,
    async (as, { secrets }) => (await as.call(`/api/v1/schedules/${secrets.schedule}`)).status === 200,
  ],
  'POST /api/v1/schedules': [
    EDITORS,
    async (as, { idle }) => (await as.call('/api/v1/schedules', night(await idle()))).status === 200,
  ],
  'PUT /api/v1/schedules/[id]': [EDITORS, reschedules((as, path, body) => as.call(path, body, {}, 'PUT'))],
  'DELETE /api/v1/schedules/[id]': [EDITORS, reschedules((as, path) => as.call(path, undefined, {}, 'DELETE'))],
  'POST /api/v1/schedules/[id]/wake': [EDITORS, reschedules((as, path) => as.call(`${path}/wake`, { for: '1h' }))],
  'GET /api/v1/requests': [READERS, shows('request', '/api/v1/requests')],
  'POST /api/v1/requests': [READERS, requests((as, intent, reason) => as.call('/api/v1/requests', { intent, reason }))],
  'POST /api/v1/requests/[id]/approve': [
    EDITORS,
    scales(async (as, app, { asked }) => as.call(`/api/v1/requests/${(await asked(app)).id}/approve`, {})),
  ],
  'POST /api/v1/requests/[id]/reject': [EDITORS, closes((as, id) => as.call(`/api/v1/requests/${id}/reject`, {}))],
  // Only its maker may, and that is a ServiceAccount here.
  'POST /api/v1/requests/[id]/withdraw': [[], closes((as, id) => as.call(`/api/v1/requests/${id}/withdraw`, {}))],
  'GET /api/logs': [
    READERS,
    (as, { target, pod }) =>
      hears(as.events(`/api/logs?${new URLSearchParams(target)}`), pod.name, (event) => event.error),
  ],
  'GET /api/stream': [SIGNED_IN, async (as) => (await as.topic({ type: 'namespaces' })) !== ''],

  'page /sign-in': [ANYONE, answers('/sign-in')],
  'page /': [READERS, shows('app', '/')],
  'page /pods': [READERS, shows('pod', ({ target }) => `/pods?q=${target.name}`)],
  'page /apps/[namespace]/[kind]/[name]': [READERS, shows('pod', appPath)],
  'page /namespaces/[name]': [READERS, shows('app', '/namespaces/shop')],
  'page /changes': [READERS, shows('change', ({ target }) => `/changes?q=${target.name}`)],
  'page /sets': [SIGNED_IN, async (as) => (await as.call('/sets')).text.includes('Your sets')],
  'page /schedules': [READERS, shows('schedule', '/schedules')],
  'page /gateway': [SIGNED_IN, async (as) => (await as.call('/gateway')).text.includes('Select the exact ones')],
  'page /requests': [READERS, shows('request', '/requests')],
  'page /deploy': [
    EDITORS,
    async (as) => (await as.call('/deploy?namespace=shop')).text.includes('\\"may\\":\\"deploy\\"'),
  ],

  'POST /api/review': [
    READERS,
    async (as, { target }) =>
      (await as.call('/api/review', { intent: { type: 'scale', target, replicas: 2 } })).text.includes('from 1 to 2'),
  ],
  'action applyAction': [EDITORS, scales((as, app) => as.act('applyAction', { intent: scale(app) }, {}))],
  'action requestAction': [READERS, requests((as, intent, reason) => as.act('requestAction', intent, reason))],
  'action closeRequestAction': [EDITORS, closes((as, id) => as.act('closeRequestAction', id, 'rejected'))],
  'action saveOwnerAction': [ADMIN, teaches],
  'action forgetOwnerAction': [
    ADMIN,
    async (as) =>
      !(await as.act('forgetOwnerAction', { group: 'sandbox.trimtab.dev', kind: 'Mailer' })).text.includes('"error"'),
  ],
  // These replicas were not started with --sandbox.
  'action turnDialAction': [
    [],
    async (as, { target }) => !(await as.act('turnDialAction', { target, dials: {} })).text.includes('"error"'),
  ],

  'topic apps': [READERS, streams('app', { type: 'apps' })],
  'topic pods': [READERS, streams('pod', { type: 'pods', namespace: 'shop' })],
  'topic changes': [READERS, streams('change', { type: 'changes' })],
  'topic search': [
    READERS,
    async (as, { secrets }) => (await as.topic({ type: 'search', text: secrets.app })).includes('"Service"'),
  ],
  'topic schedules': [READERS, streams('schedule', { type: 'schedules' })],
  'topic timeline': [READERS, streams('change', { type: 'timeline', namespace: 'shop' })],
  'topic requests': [READERS, streams('request', { type: 'requests' })],
  'topic transitions': [READERS, async (as) => (await as.topic({ type: 'transitions', namespace: 'shop' })) !== ''],
  'topic nodes': [ADMIN, async (as, { secrets }) => (await as.topic({ type: 'nodes' })).includes(secrets.node)],
  'topic pod-usage': [
    READERS,
    async (as) => (await as.topic({ type: 'pod-usage', namespace: 'shop', count: 1 })).includes('byPod'),
  ],
  'topic pod-map': [
    READERS,
    async (as) => (await as.topic({ type: 'pod-map', by: 'namespace', colour: 'health' })).includes('"shop"'),
  ],
  'topic map-tiles': [
    READERS,
    async (as) =>
      (await as.topic({ type: 'map-tiles', by: 'namespace', colour: 'health', group: 'shop', count: 1 })).includes(
        '"shop"',
      ),
  ],
  'topic namespaces': [READERS, async (as) => (await as.topic({ type: 'namespaces' })).includes('"shop"')],

  'view profile': [READERS, views('profile')],
  'view scaling': [READERS, views('scaling')],
  'view autoscaling': [READERS, views('autoscaling')],
  'view exposure': [READERS, views('exposure')],
  'view settings': [READERS, views('settings')],
  'view teaching': [READERS, views('teaching')],
  'view release': [READERS, views('release')],
  'view objects': [READERS, views('objects')],
  'view yaml': [READERS, views('yaml')],
  'view schema': [SIGNED_IN, views('schema')],
  'view env': [READERS, views('env')],
  'view certificates': [READERS, views('certificates')],
  'view rollout': [READERS, views('rollout')],
  'view jobs': [READERS, views('jobs')],
  'view diagnosis': [READERS, views('diagnosis')],
  'view events': [READERS, views('events')],
  'view logSources': [READERS, views('logSources')],
  'view map': [READERS, views('map')],
  'view namespace': [READERS, views('namespace')],
  'view terminal': [READERS, views('terminal', 'pod')],
  'view pod': [READERS, views('pod', 'pod')],
  'view metricNames': [SIGNED_IN, views('metricNames')],
  'view catalogue': [EDITORS, views('catalogue', 'target', '"may":"deploy"')],
  'view dials': [EDITORS, views('dials', 'target', '"allowed":true')],
}

test('every route, page, action, topic and view has a row in the table', () => {
  expect(entrances().sort()).toEqual([...new Set(Object.keys(TABLE).map((name) => name.split('?')[0]))].sort())
})

test('each role gets from each of them what RBAC gives it, and outsiders learn nothing', async ({
  team,
  cluster,
  signIn,
}) => {
  test.slow()
  async function visit(role) {
    const page = role === 'nobody' ? undefined : await signIn(role)
    const cookies = (await page?.context().cookies()) ?? []
    await page?.close()
    return visitor(team.url, { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join('; ') })
  }
  const scene = await stage(team, cluster, await visit('platform-admin'))
  // The admin goes first, so that the others meet warm caches.
  for (const role of ANYONE) {
    const as = await visit(role)
    for (const [name, [allowed, attempt]] of Object.entries(TABLE)) {
      // A cold page may be sent before its rows have come, so only a yes is waited for.
      if (allowed.includes(role)) await expect.poll(() => attempt(as, scene), `${role}: ${name}`).toBe(true)
      else expect.soft(await attempt(as, scene), `${role}: ${name}`).toBe(false)
    }
    if (READERS.includes(role)) continue
    const secrets = Object.values(scene.secrets)
    const leaks = as.exchanges.filter(({ sent, heard }) =>
      secrets.some((one) => heard.includes(one) && !sent.includes(one)),
    )
    expect(
      leaks.map(({ sent }) => sent),
      role,
    ).toEqual([])
  }
  await Promise.all(scene.made.map((object) => cluster.delete(object).catch(() => {})))
})

test('revoked access ends on every topic of an open stream', async ({ team, cluster }) => {
  const namespace = await cluster.namespace()
  const app = await cluster.create(deployment(namespace, 'shop', { replicas: 0 }))
  const user = await cluster.user(namespace, [
    { apiGroups: ['apps', ''], resources: ['deployments', 'pods'], verbs: ['list', 'get', 'watch'] },
  ])
  const as = visitor(team.url, { authorization: `Bearer ${user.token}` })
  await (
    await team.apiAs('platform-admin')
  )('/api/v1/changes', scale(app))
  await as.call('/api/v1/requests', { intent: { ...scale(app), replicas: 2 }, reason: 'More.' })
  const topics = [
    ...['apps', 'pods', 'changes', 'requests'].map((type) => ({ type, namespace, count: 9 })),
    { type: 'view', name: 'scaling', target: targetOf(app) },
  ]
  const showing = topics.map(() => false)
  let revoked = false
  for await (const { updates } of as.topics(...topics)) {
    for (const { topic, value } of updates) showing[topic] = value !== undefined && value.total !== 0
    if (revoked && !showing.includes(true)) break
    if (!revoked && !showing.includes(false)) revoked = await user.revoke().then(() => true)
  }
  expect([revoked, showing]).toEqual([true, topics.map(() => false)])
})
