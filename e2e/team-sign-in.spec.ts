import type { Page } from '@playwright/test'
import { deployment, pod, type TestCluster } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { chooseAccount, expect, type Team, test } from './support/team'

const EDIT = [{ apiGroups: ['', 'apps', 'autoscaling'], resources: ['*'], verbs: ['*'] }]

/** A namespace with the pod `first`, and an account of the same name whose last group may work there. */
async function newcomer(cluster: TestCluster, team: Team, { groups = ['own'], tokenSeconds = 600 } = {}) {
  const name = await cluster.namespace()
  const all = groups.with(-1, `${groups.at(-1)}-${name}`)
  team.accounts.set(name, { title: name, about: '', groups: all, tokenSeconds })
  await cluster.grant({ kind: 'Group', name: `oidc:${all.at(-1)}` }, name, EDIT)
  await cluster.create(pod(name, 'first'))
  return name
}

const toRow = (page: Page, name: string) => page.getByRole('row').filter({ hasText: name }).first()
const statusOf = async (page: Page, path: string) => (await page.request.get(path)).status()

test('people land on their own namespace, and a 403 elsewhere is no sign-out', async ({ cluster, team, signIn }) => {
  const page = await signIn(await newcomer(cluster, team), '/pods')
  await expect(toRow(page, 'first')).toBeVisible()
  expect(await statusOf(page, '/api/v1/pods?namespace=awx')).toBe(403)
  await page.goto('/pods?namespace=awx&watch=on')
  await expect(page.getByText(/may not/).first()).toBeVisible()
  await expect(page.getByRole('log', { name: 'Transitions' })).toHaveText('These pods cannot be watched.')
  await expect(page).toHaveURL('/pods?namespace=awx&watch=on')
})

test('250 groups sign in with small cookies, and the last one counts', async ({ cluster, team, signIn }) => {
  const groups = Array.from({ length: 250 }, (_, n) => `example-department-group-${String(n + 1).padStart(4, '0')}`)
  const name = await newcomer(cluster, team, { groups })
  const page = await signIn(name, `/pods?namespace=${name}`)
  await page.reload()
  await cluster.create(pod(name, 'second'))
  await expect(toRow(page, 'second')).toBeVisible()
  const own = (await page.context().cookies()).filter((cookie) => cookie.name.startsWith('trimtab'))
  expect(own.map((cookie) => [cookie.name, cookie.value.length < 200])).toEqual([['trimtab-sign-in', true]])
})

test('two tabs on two replicas share each single-use refresh, and a refused one ends in a prompt', async ({
  cluster,
  team,
  signIn,
  allowedErrors,
}) => {
  const name = await newcomer(cluster, team, { tokenSeconds: 4 })
  const shop = await cluster.create(deployment(name, 'shop'))
  const refreshes = { granted: 0, refused: 0 }
  team.provider.on('grant.success', ({ oidc }) => {
    if (oidc.params?.refresh_token && oidc.account?.accountId === name) refreshes.granted++
  })
  team.provider.on('grant.error', () => refreshes.refused++)
  const page = await signIn(name, `/pods?namespace=${name}`)
  const other = await page.context().newPage()
  await other.goto(page.url())

  // Bursts on both replicas, so that they meet at each expiry.
  const path = `/api/v1/pods?namespace=${name}`
  while (refreshes.granted < 3) {
    expect(await Promise.all([1, 2, 3, 4].map(() => statusOf(page, path)))).toEqual([200, 200, 200, 200])
    await page.waitForTimeout(100)
  }
  expect(refreshes.refused).toBe(0)
  await cluster.create(pod(name, 'second'))
  for (const tab of [page, other]) await expect(toRow(tab, 'second')).toBeVisible()
  const data = { type: 'scale', target: { kind: 'Deployment', namespace: name, name: 'shop' }, replicas: 2 }
  expect((await page.request.post('/api/v1/changes', { data, headers: { origin: team.url } })).ok()).toBe(true)
  await cluster.ready(shop, 2)

  allowedErrors.push(/status of 40[19]/)
  team.accounts.delete(name)
  await expect(page.getByText(/sign-in has expired/)).toHaveCount(1)
  expect(refreshes.refused).toBe(1)
  await page.reload()
  await expect(page.getByText(/sign-in has expired/)).toBeVisible()
  await chooseAccount(page, 'platform-admin')
  await expect(page).toHaveURL(`/pods?namespace=${name}`)
  // The other tab reloads now, and closing a context in the middle of that can hang.
  await expect(other.getByRole('banner').getByText('oidc:platform-admin')).toBeVisible()
  await expect(other.getByRole('status', { name: 'Connection' })).toHaveText('Live')
})

test("a sign-in and a live list survive each replica's death", async ({ cluster, team, signIn, allowedErrors }) => {
  allowedErrors.push(/net::ERR_/)
  const name = await newcomer(cluster, team)
  const page = await signIn(name, `/pods?namespace=${name}`)
  for (const next of ['second', 'third']) {
    await team.killReplica()
    await cluster.create(pod(name, next))
    await expect(toRow(page, next)).toBeVisible()
    await team.addReplica()
  }
})

test('signing out ends the sign-in on every replica, and lets another person in', async ({
  team,
  signIn,
  allowedErrors,
}) => {
  allowedErrors.push(/status of 401/)
  const page = await signIn('developer')
  const { name, value } = (await page.context().cookies()).find((cookie) => cookie.name === 'trimtab-sign-in')!
  const headers = { cookie: `${name}=${value}` }
  const onEach = () =>
    Promise.all(
      team.replicas.map(async ({ url }) => (await fetch(`${url}/api/v1/pods?namespace=shop`, { headers })).status),
    )
  expect((await page.request.post('/auth/sign-out', { headers: { origin: 'https://example.com' } })).status()).toBe(403)
  expect(await onEach()).toEqual([200, 200])

  await expect(page.getByRole('status', { name: 'Connection' })).toHaveText('Live')
  await page.getByRole('button', { name: 'Sign out' }).click()
  await expect(page.getByText('You have signed out.')).toBeVisible()
  await expect.poll(onEach).toEqual([401, 401])
  await chooseAccount(page, 'team-b-developer')
  expect(await statusOf(page, '/api/v1/pods?namespace=shop')).toBe(403)
  const logs = team.replicas.map((replica) => replica.output()).join('')
  expect(logs).toContain('"user":"oidc:developer","msg":"Signed out"')
  for (const secret of [value, team.env.TRIMTAB_COOKIE_KEY, team.env.TRIMTAB_OIDC_CLIENT_SECRET])
    expect(logs).not.toContain(secret)
})

test('other tabs follow a sign-out and another person’s sign-in, and a stale one cannot act', async ({
  cluster,
  team,
  signIn,
  allowedErrors,
}) => {
  allowedErrors.push(/status of 40[19]/)
  const name = await newcomer(cluster, team)
  await cluster.create(deployment(name, 'shop'))
  const page = await signIn(name, `/pods?namespace=${name}`)
  const [other, deaf] = [await page.context().newPage(), await page.context().newPage()]
  await other.goto(page.url())
  await expect(other.getByRole('status', { name: 'Connection' })).toHaveText('Live')
  // This one hears nothing, as a tab that the browser has frozen.
  await deaf.addInitScript(() => Object.defineProperty(BroadcastChannel.prototype, 'onmessage', { set() {} }))
  await deaf.goto(`/apps/${name}/deployment/shop`)
  await expect(deaf.getByRole('status', { name: 'Connection' })).toHaveText('Live')
  await deaf.route('**/api/stream?*', () => {})

  await page.getByRole('button', { name: 'Sign out' }).click()
  await expect(other.getByText('You have signed out.')).toBeVisible()
  await chooseAccount(page, 'platform-admin')
  await expect(page.getByText('oidc:platform-admin')).toBeVisible()
  await deaf.getByRole('button', { name: 'Restart', exact: true }).click()
  await expect(deaf.getByText('This browser is now signed in as oidc:platform-admin')).toBeVisible()
  await deaf.unrouteAll({ behavior: 'ignoreErrors' })
  // A stream that was held back may be reloading the page already.
  await deaf.evaluate(() => dispatchEvent(new Event('online'))).catch(() => {})
  await expect(deaf.getByRole('banner').getByText('oidc:platform-admin')).toBeVisible()
})

test("a script's Kubernetes token has just its own rights", async ({ team }) => {
  const api = await team.apiAs('viewer')
  expect((await api('/api/v1/pods?namespace=shop')).status).toBe(200)
  expect((await api('/api/v1/pods?namespace=awx')).status).toBe(403)
  expect((await fetch(`${team.url}/api/v1/pods?namespace=shop`)).status).toBe(401)
})

test('a wrong issuer, a wrong secret and a stale callback each say so', async ({ page, team, start }) => {
  const issuer = team.env.TRIMTAB_OIDC_ISSUER
  const wrong = await start(team.flags, {
    env: { ...team.env, TRIMTAB_PUBLIC_URL: '', TRIMTAB_OIDC_ISSUER: `${issuer}/realms/absent` },
  })
  const message = `Cannot use the identity provider at ${issuer}/realms/absent (--oidc-issuer)`
  await expect.poll(wrong.output).toContain(message)
  await page.goto(`${wrong.url}/pods?namespace=shop`)
  await page.getByRole('link', { name: /^Sign in/ }).click()
  await expect(page.getByText(message)).toBeVisible()
  await expectAccessible(page)
  expect(new URL(page.url()).searchParams.get('next')).toBe('/pods?namespace=shop')

  await page.goto(`${team.url}/auth/callback?code=old&state=old`)
  await expect(page.getByText('This sign-in took too long')).toBeVisible()

  // The provider knows only the balancer's callback.
  const secretless = await start(team.flags, { env: { ...team.env, TRIMTAB_OIDC_CLIENT_SECRET: 'wrong' } })
  const targets = team.targets.splice(0, Infinity, secretless.url)
  await chooseAccount(page, 'developer').finally(() => team.targets.splice(0, Infinity, ...targets))
  await expect(page.getByText(/Check --oidc-client-id and TRIMTAB_OIDC_CLIENT_SECRET/)).toBeVisible()
})
