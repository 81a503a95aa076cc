import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { createEngine } from '@/lib/engine/engine'
import { resolveCaller } from '@/lib/server/auth/caller'
import { beginSignIn } from '@/lib/server/auth/sign-ins'
import { directRoutes, pathOf } from '@/lib/server/direct-routes'
import { engine, partsFromSettings } from '@/lib/server/engine'
import { start } from '@/lib/server/start'
import { listen } from '@/sandbox/control-plane/ports'
import { installPortalAccount, portalKubeconfig } from '@/sandbox/team-roles'
import { changeSettings, scratchFolder } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import { connect, eventually, pod } from '@/test/cluster'
import { TERMINAL_LIMITS } from './terminal-socket'

const cluster = connect()
const [home, ns] = [await cluster.namespace('portal'), await cluster.namespace()]
await installPortalAccount(cluster, home)
const server = createServer().on('upgrade', (...args) => directRoutes.upgrades.get(pathOf(args[0]))!(...args))
const origin = `http://127.0.0.1:${await listen(server)}`
const kubeconfig = await portalKubeconfig(cluster, scratchFolder(), home)
changeSettings({ team: true, kubeconfig, publicUrl: origin, cookieKey: randomBytes(32).toString('hex') })
start()
afterAll(() => void server.close())

const READ = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }]
const exec = (...verbs) => [{ apiGroups: [''], resources: ['pods/exec'], verbs }]

async function running(name, options = {}, namespace = ns) {
  const made = await cluster.create(pod(namespace, name, options))
  await eventually(async () => (await cluster.get(made)).status.phase === 'Running')
  return made
}
const web = await running('web')

async function person(rules = exec('create', 'get')) {
  const { username, token } = await cluster.user(ns, READ)
  const binding = await cluster.grant({ kind: 'User', name: username }, ns, rules)
  return { username, binding, headers: { authorization: `Bearer ${token}` } }
}

async function open({ headers }, query = {}) {
  const search = new URLSearchParams({ namespace: ns, pod: 'web', container: 'app', ...query })
  const socket = new WebSocket(`${origin}/api/terminal?${search}`, { headers })
  onTestFinished(() => socket.terminate())
  let shown = ''
  const news: any[] = []
  socket.on('message', (data, isBinary) => (isBinary ? (shown += data) : news.push(JSON.parse(`${data}`))))
  const ended = once(socket, 'close').then(() => news.at(-1))
  await once(socket, 'message')
  return {
    socket,
    news,
    ended,
    type: (text) => socket.send(Buffer.from(text)),
    shows: (text) => eventually(() => shown.includes(text)),
  }
}

test('a shell takes input and sizes, and the history has it without its content', async () => {
  const user = await person()
  const { socket, type, shows, ended } = await open(user)
  socket.send(JSON.stringify({ columns: 132, rows: 43 }))
  type('echo hunter2 é\rstty size\r')
  await shows('\nhunter2 é')
  await shows('43 132')
  type('exit 3\r')
  expect(await ended).toEqual({ type: 'end', code: 'ended', message: 'The shell has ended with code 3.' })
  const caller = await resolveCaller({ headers: new Headers(user.headers), method: 'GET' })
  await eventually(async () => {
    const { changes } = await engine().listChanges(caller)
    expect(changes).toMatchObject([
      { user: user.username, subject: targetOf(web), message: expect.stringContaining('code 3'), undoable: false },
    ])
    expect(JSON.stringify(changes)).not.toContain('hunter2')
  })
})

test('get on pods/exec, which the API server would take, is not enough', async () => {
  expect(await (await open(await person(exec('get')))).ended).toMatchObject({ code: 'forbidden' })
})

test('a cookie counts only with Trimtab’s own Origin', async () => {
  const user = `oidc:${ns}`
  await cluster.grant({ kind: 'User', name: user }, ns, [...READ, ...exec('create', 'get')])
  const set = await beginSignIn({ user, groups: [], subject: ns, expiresAt: Date.now() + 3_600_000 }, origin)
  const first = async (more) => (await open({ headers: { cookie: set.split(';')[0], ...more } })).news[0]
  expect([await first({ origin }), await first({ origin: 'https://other.example' }), await first({})]).toMatchObject([
    { type: 'open' },
    { code: 'wrong-origin' },
    { code: 'wrong-origin' },
  ])
})

test('it closes when access ends', async () => {
  const user = await person()
  const { ended, shows } = await open(user)
  await shows('$ ')
  await cluster.delete(user.binding)
  expect(await ended).toMatchObject({ code: 'forbidden' })
})

test('there are limits on number and on idle time', async () => {
  const usual = { ...TERMINAL_LIMITS }
  onTestFinished(() => void Object.assign(TERMINAL_LIMITS, usual))
  const user = await person()
  await open(user)
  Object.assign(TERMINAL_LIMITS, { each: 1, idleMs: 100 })
  expect(await (await open(user)).ended).toMatchObject({ code: 'too-many-terminals' })
  expect(await (await open(await person())).ended).toMatchObject({ code: 'idle' })
})

test('--read-only refuses it', async () => {
  const readOnly = createEngine({ ...partsFromSettings(), readOnly: true })
  onTestFinished(readOnly.close)
  const { caller } = await portalFor(cluster.kubeconfig, readOnly)
  const opening = readOnly.openTerminal(caller, { namespace: ns, pod: 'web', container: 'app', shell: 'sh' })
  await expect(opening).rejects.toMatchObject({ code: 'read-only' })
})

test('an image with no shell says so, and gets a debug container that its namespace allows', async () => {
  const namespace = await cluster.namespace('test', { 'pod-security.kubernetes.io/enforce': 'restricted' })
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  }
  const bare = await running(
    'bare',
    { image: 'registry.example.com/distroless:1', container: { securityContext } },
    namespace,
  )
  const { token } = await cluster.user(namespace, [...READ, ...exec('create', 'get')])
  const [user, where] = [{ headers: { authorization: `Bearer ${token}` } }, { namespace, pod: 'bare' }]
  expect(await (await open(user, where)).ended).toMatchObject({ code: 'no-shell' })
  const portal = await portalFor(cluster.kubeconfig, engine())
  const intent = { type: 'debug', target: targetOf(bare), container: 'app' }
  await portal.change({ ...intent, name: 'one' })
  expect((await portal.change({ ...intent, name: 'two', image: 'tools:missing' }, 'blocked')).message).toMatch(
    /cannot be pulled/,
  )
  await (await open(user, { ...where, container: 'one' })).shows('bare:/$')
})
