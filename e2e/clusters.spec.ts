import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startProvider } from '../sandbox/team-provider'
import { grantRole, installExampleRoles, installPortalAccount, portalKubeconfig, tokenFor } from '../sandbox/team-roles'
import { connect, deployment, eventually, service, startTestSandbox } from '../test/cluster'
import { joinKubeconfigs } from '../test/kubeconfigs'
import { startProxy } from '../test/proxy'
import { expectAccessible } from './support/accessible'
import { startBalancer } from './support/balancer'
import { acceptReview, connectionOf, expectDone, open, reviewOf, rowsOf } from './support/pages'
import { chooseAccount } from './support/team'
import { expect, test } from './support/test'
import { apiAt } from './support/trimtab'
import { visitor } from './support/visitor'

// The run's cluster is staging, and a second control plane is production.
let second: Awaited<ReturnType<typeof startTestSandbox>>
let prod: ReturnType<typeof connect>
test.beforeAll(async () => void (prod = connect((second = await startTestSandbox()).kubeconfig)))
test.afterAll(() => (prod.close(), second.stop()))

async function shopIn(cluster, image: string, replicas: number) {
  const namespace = await cluster.namespace()
  const [app] = await Promise.all([
    cluster.create(deployment(namespace, 'till', { image, replicas })),
    cluster.create(service(namespace, 'till')),
  ])
  return cluster.ready(app)
}

test('locally, a context joins All clusters once picked, and a frozen one is named and holds nothing up', async ({
  page,
  cluster,
  start,
}) => {
  const [ours, theirs] = await Promise.all([shopIn(cluster, 'till:2', 1), shopIn(prod, 'till:1', 2)])
  const [here, there] = [ours, theirs].map(({ metadata }) => metadata.namespace)
  const proxy = await startProxy(second.kubeconfig)
  const kubeconfig = joinKubeconfigs(join(second.dir, 'local'), { staging: cluster.kubeconfig, prod: proxy.kubeconfig })
  const { url, token, api } = await start(['--kubeconfig', kubeconfig])
  await open(page, `${url}/?cluster=*&q=till&token=${token}`)
  await expect(rowsOf(page, 'Apps', here)).toContainText('staging')
  expect((await api('/api/v1/apps?cluster=*')).body).toMatchObject({ unreachable: [], skipped: ['prod'] })
  expect((await api('/api/v1/clusters')).body.clusters).toMatchObject([{ live: true }, { name: 'prod', live: false }])
  expect(proxy.requests).toEqual([])

  await page.getByRole('group', { name: 'Contexts to add' }).getByRole('button', { name: 'prod' }).click()
  await expect(rowsOf(page, 'Apps', there)).toContainText('prod')
  await expectAccessible(page)
  await page.keyboard.press('Control+k')
  await page.getByRole('combobox').fill(`scale ${there}/till 3`)
  await page.getByRole('option', { name: `prod / ${there}` }).click()
  await acceptReview(page, /^prodScale/)
  await expectDone(page)
  await page.keyboard.press('Escape')

  await page.getByRole('link', { name: 'Changes' }).click()
  await rowsOf(page, 'Changes', 'prod').getByRole('button').click()
  await expect(page.getByRole('dialog')).toContainText('from 2 to 3')
  await open(page, `${url}/pods?cluster=*&q=till&sort=name`)
  await rowsOf(page, 'Pods', there).first().getByRole('link').click()
  await expect(page.getByRole('dialog')).toContainText('till:1')
  await page.keyboard.press('Escape')

  proxy.freeze()
  await cluster.patch(ours, { spec: { replicas: 2 } })
  await expect(rowsOf(page, 'Pods', here)).toHaveCount(2)
  const { pods, unreachable } = (await api(`/api/v1/pods?cluster=*`)).body
  expect([[...new Set(pods.map((pod) => pod.cluster))], unreachable]).toEqual([['staging'], ['prod']])
  await expect(page.getByText(/prod is not (live|shown)/)).toBeVisible()
  await expect(connectionOf(page)).toHaveText('Live')
  await proxy.close()
})

test('a team has one sign-in, each cluster’s own rights, and a second person for production', async ({
  browser,
  cluster,
  start,
}) => {
  const [ours, theirs] = await Promise.all([shopIn(cluster, 'till:2', 1), shopIn(prod, 'till:1', 2)])
  const [here, there] = [ours, theirs].map(({ metadata }) => metadata.namespace)
  const portalOf = async (api, dir: string) => {
    const namespace = await api.namespace('portal')
    await Promise.all([installPortalAccount(api, namespace), installExampleRoles(api)])
    return portalKubeconfig(api, dir, namespace)
  }
  const home = await portalOf(cluster, test.info().outputPath())
  const proxy = await startProxy(await portalOf(prod, second.dir))
  const group = { kind: 'Group', name: `oidc:${here}` }
  await grantRole(cluster, group, { grants: 'edit', namespaces: [here] })
  await grantRole(prod, group, { grants: 'edit', namespaces: [there] })
  // Before Trimtab starts, since it notices a new binding only within 10 s.
  await grantRole(
    cluster,
    { kind: 'ServiceAccount', namespace: here, name: 'script' },
    { grants: 'view', namespaces: [here] },
  )
  const config = join(second.dir, 'config.yaml')
  writeFileSync(
    config,
    JSON.stringify({ clusters: [{ context: 'staging' }, { context: 'prod', production: true, approval: true }] }),
  )
  const balancer = await startBalancer()
  const accounts = new Map(['first', 'second'].map((name) => [name, { title: name, about: '', groups: [here] }]))
  const identity = await startProvider({ publicUrl: balancer.url, accounts })
  const kubeconfig = joinKubeconfigs(join(second.dir, 'team'), {
    staging: home,
    prod: proxy.kubeconfig,
    unserved: home,
  })
  const env = {
    ...identity.variables,
    TRIMTAB_PUBLIC_URL: balancer.url,
    TRIMTAB_COOKIE_KEY: randomBytes(32).toString('hex'),
  }
  const trimtab = await start(
    ['--team', '--host', '127.0.0.1', '--port', '0', '--kubeconfig', kubeconfig, '--config', config],
    { env },
  )
  balancer.targets.push(trimtab.url)
  const signIn = async (account: string, path: string) => {
    const page = await (await browser.newContext({ baseURL: balancer.url })).newPage()
    await page.goto(path)
    await chooseAccount(page, account)
    return page
  }

  const first = await signIn('first', '/?cluster=*')
  await expect(rowsOf(first, 'Apps')).toHaveText([new RegExp(`staging.*${here}`), new RegExp(`prod.*${there}`)])
  await open(first, `/apps/${here}/deployment/till?tab=compare`)
  const sibling = first.getByRole('group', { name: `${there} on prod` })
  await expect(sibling).toContainText('Image, differs: till:1')
  await expectAccessible(first, 'main')
  await sibling.getByRole('button', { name: 'Promote' }).click()
  await expect(reviewOf(first)).toContainText(/Production: prod.*second person/)
  await reviewOf(first).getByRole('textbox').fill('It passed in staging.')
  await reviewOf(first).getByRole('button', { name: 'Request' }).click()

  const cookie = (await first.context().cookies()).map(({ name, value }) => `${name}=${value}`).join('; ')
  const asFirst = visitor(balancer.url, { cookie })
  const [{ id }] = await eventually(async () => {
    const { requests } = JSON.parse((await asFirst.call('/api/v1/requests?cluster=prod')).text)
    return requests.length > 0 && requests
  })
  const target = { kind: 'Deployment', namespace: there, name: 'till' }
  const night = { namespace: there, name: 'Night', timeZone: 'UTC', sleep: '0 20 * * *', wake: '0 7 * * *' }
  for (const [path, body] of Object.entries({
    [`requests/${id}/approve`]: {},
    changes: { type: 'scale', target, replicas: 1 },
    schedules: night,
  }))
    expect((await asFirst.call(`/api/v1/${path}?cluster=prod`, body)).text).toContain('needs-approval')

  const approver = await signIn('second', '/requests?cluster=*')
  await approver.getByRole('button', { name: 'Review' }).click()
  await expect(reviewOf(approver)).toContainText('Dry run passed')
  await approver.getByRole('button', { name: 'Approve and apply' }).click()
  await eventually(async () => (await prod.get(theirs)).spec.template.spec.containers[0].image === 'till:2')
  expect((await prod.get(theirs)).spec.replicas).toBe(2)

  const token = await tokenFor(cluster, here, 'script')
  const script = apiAt(balancer.url, token)
  expect((await script('/api/v1/apps?cluster=*')).body).toMatchObject({
    apps: [{ cluster: 'staging' }],
    unreachable: ['prod'],
  })
  expect((await script('/api/v1/clusters')).body.clusters).toMatchObject([
    { name: 'staging' },
    { name: 'prod', live: true },
  ])
  expect((await script('/api/v1/apps?cluster=unserved')).status).toBe(404)
  expect(
    await visitor(balancer.url, { authorization: `Bearer ${token}` }).topic({
      type: 'apps',
      cluster: 'prod',
      count: 9,
    }),
  ).toBe('')
  expect(JSON.stringify(proxy.requests.map(({ headers }) => headers))).not.toContain(token)
  await Promise.all([first.close(), approver.close(), proxy.close(), balancer.stop(), identity.stop()])
})
