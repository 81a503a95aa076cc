import { randomBytes } from 'node:crypto'
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest'
import rbac from '@/chart/rbac.json'
import { OWNERS, watchedKinds } from '@/lib/core/registry'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { portalCaller } from '@/lib/engine/readers/kube/context-caller'
import { discover, findResource } from '@/lib/engine/readers/kube/discovery'
import { request } from '@/lib/engine/readers/kube/request'
import { openStore } from '@/lib/engine/store/store'
import { installPortalAccount, portalKubeconfig } from '@/sandbox/team-roles'
import { changeSettings, scratchFolder } from '@/test/caller'
import { connect } from '@/test/cluster'
import { type FaultProxy, startProxy } from '@/test/proxy'
import { resolveCaller } from './caller'
import { beginSignIn, endSignIn } from './sign-ins'

const cluster = connect()
const origin = 'https://trimtab.example.com'
const HOUR = 3_600_000
let namespace: string
let proxy: FaultProxy

beforeAll(async () => {
  namespace = await cluster.namespace('portal')
  await installPortalAccount(cluster, namespace)
  proxy = await startProxy(await portalKubeconfig(cluster, scratchFolder(), namespace))
  changeSettings({
    team: true,
    kubeconfig: proxy.kubeconfig,
    publicUrl: origin,
    token: 'launch',
    cookieKey: randomBytes(32).toString('hex'),
  })
})
afterEach(() => void vi.useRealTimers())
afterAll(() => proxy.close())

function later(ms: number) {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() + ms })
}

const resolve = (headers: Record<string, string>, method = 'GET') =>
  resolveCaller({ method, headers: new Headers({ host: 'trimtab.example.com', ...headers }) })

async function signIn(user: string, groups: string[] = [], lasts = HOUR) {
  const expiresAt = Date.now() + lasts
  const line = await beginSignIn({ user, groups, subject: user, renewAt: expiresAt, expiresAt }, origin)
  expect(line).toMatch(/^__Host-trimtab-sign-in=.*; HttpOnly; Secure; SameSite=Lax$/)
  return line.split(';')[0]
}

async function whoIs(caller: Caller) {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews'
  return (await request<any>(caller, { method: 'POST', path, body: {} })).body.status.userInfo
}

test('the chart lets the portal watch exactly the watched kinds, and read no Secret', async () => {
  const portal = portalCaller()!
  const { resources } = await discover(portal)
  const wanted = watchedKinds(OWNERS.filter(({ declaration }) => !declaration)).map(
    (kind) => `${findResource(resources, kind)?.plural}.${kind.group}`,
  )
  const granted = rbac.watch.flatMap((rule) => rule.resources.map((plural) => `${plural}.${rule.apiGroups}`))
  expect(granted.sort()).toEqual([...new Set(wanted)].sort())
  for (const path of [`/api/v1/namespaces/${namespace}/secrets`, '/api/v1/namespaces/default/configmaps']) {
    await expect(request(portal, { path })).rejects.toMatchObject({ status: 403 })
  }
})

test('a signed-in person is impersonated with each group, and the portal only watches', async () => {
  const caller = await resolve({ cookie: await signIn('oidc:développeur', ['oidc:a', 'oidc:b, c']) })
  expect(await whoIs(caller)).toEqual({
    username: 'oidc:développeur',
    groups: ['oidc:a', 'oidc:b, c', 'system:authenticated'],
  })
  expect((await whoIs(watcherFor(caller))).username).toBe(`system:serviceaccount:${namespace}:trimtab`)
  expect((await resolve({ cookie: await signIn('oidc:développeur', ['oidc:a']) })).key).not.toBe(caller.key)
  await expect(whoIs({ ...caller, user: '' })).rejects.toThrow(/no user to act as/)
})

test('a cookie needs the right Host, and to write the right Origin', async () => {
  const cookie = await signIn('oidc:developer')
  await resolve({ cookie, origin }, 'POST')
  await resolve({ cookie, origin, host: '10.0.0.7:3000', 'x-forwarded-host': 'trimtab.example.com' }, 'POST')
  await expect(resolve({ cookie }, 'POST')).rejects.toMatchObject({ code: 'wrong-origin' })
  await expect(resolve({ cookie, origin: 'https://other.example.com' }, 'POST')).rejects.toMatchObject({
    code: 'wrong-origin',
  })
  await expect(resolve({ cookie, host: 'other.example.com' })).rejects.toMatchObject({ code: 'wrong-host' })
})

test.each(['SelfSubjectReview', 'TokenReview'])('a bearer token is used as it is, and named by a %s', async (kind) => {
  const { token, username } = await cluster.user(namespace, [])
  if (kind === 'TokenReview') proxy.answer(/selfsubjectreviews/, { status: 404 })
  const caller = await resolve({ authorization: `Bearer ${token}`, host: 'trimtab.portal.svc' }, 'POST')
  expect([caller.user, (await whoIs(caller)).username]).toEqual([username, username])
  expect(JSON.stringify(caller)).not.toContain(token)
})

test('nothing, the launch token and a made-up cookie are each a 401', async () => {
  await expect(resolve({})).rejects.toMatchObject({ status: 401, code: 'signed-out' })
  await expect(resolve({ authorization: 'Bearer launch' })).rejects.toMatchObject({ status: 401, code: 'bad-token' })
  await expect(resolve({ cookie: '__Host-trimtab-sign-in=x' })).rejects.toMatchObject({
    status: 401,
    code: 'sign-in-expired',
  })
})

test('a sign-in ends at sign-out, with its token if that cannot be renewed, and after twelve hours', async () => {
  const [left, short, long] = [
    await signIn('oidc:left'),
    await signIn('oidc:short'),
    await signIn('oidc:long', [], 24 * HOUR),
  ]
  const isOver = (cookie: string) =>
    resolve({ cookie }).then(
      () => false,
      ({ code }) => code === 'sign-in-expired',
    )
  const over = () => Promise.all([left, short, long].map(isOver))
  expect(await over()).toEqual([false, false, false])
  await endSignIn(new Headers({ host: 'trimtab.example.com', cookie: left }))
  expect(await over()).toEqual([true, false, false])
  later(2 * HOUR)
  expect(await over()).toEqual([true, true, false])
  later(11 * HOUR)
  expect(await over()).toEqual([true, true, true])

  await signIn('oidc:next')
  await expect.poll(() => openStore('sign-ins').list()).toHaveLength(1)
  expect((await openStore('sign-ins').list())[0].text).not.toContain('oidc:next')
})

test('while the cluster is down people stay who they were, but nobody new gets in', async () => {
  const [known, unknown] = [await signIn('oidc:known'), await signIn('oidc:unknown')]
  const authorization = `Bearer ${(await cluster.user(namespace, [])).token}`
  const usersNow = async () =>
    (await Promise.all([resolve({ cookie: known }), resolve({ authorization })])).map(({ user }) => user)
  const before = await usersNow()
  proxy.down()
  later(60_000)
  expect(await usersNow()).toEqual(before)
  await expect(resolve({ cookie: unknown })).rejects.toMatchObject({ status: 503 })
  await proxy.up()
})
