import { readFileSync, writeFileSync } from 'node:fs'
import { delimiter } from 'node:path'
import { parse, stringify } from 'yaml'
import { deployment, eventually, pod } from '../test/cluster'
import { startProxy } from '../test/proxy'
import { applyReview, connectionOf, open, rowsOf } from './support/pages'
import { expect, test } from './support/test'

const CRASHING = {
  phase: 'Running',
  containerStatuses: [
    { name: 'app', image: 'app', ready: false, restartCount: 6, state: { waiting: { reason: 'CrashLoopBackOff' } } },
  ],
}

test('pods are filtered, sorted and scrolled across all of them, and any view is a link', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const names = Array.from({ length: 200 }, (_, index) => `pod-${String(index).padStart(3, '0')}`)
  const made = await Promise.all(
    names.map((name, index) =>
      cluster.create(pod(ns, name, { frozen: true, metadata: { labels: { tier: index % 50 ? 'web' : 'db' } } })),
    ),
  )
  await cluster.setStatus(made[180], CRASHING)
  await open(page, '/pods')
  await page.getByRole('button', { name: /^Namespace:/ }).click()
  await page.getByRole('dialog').getByRole('combobox').fill(ns)
  await page.getByRole('option', { name: ns, exact: true }).click()
  const rows = rowsOf(page, 'Pods')
  await expect(page.getByRole('button', { name: '200 All' })).toBeVisible()
  expect(await rows.count()).toBeLessThan(50)

  await page.getByRole('group', { name: 'Pods list' }).evaluate((list) => list.scrollTo(0, list.scrollHeight))
  await expect(rows.last()).toContainText('pod-199')
  await page.getByRole('button', { name: '1 Failing' }).click()
  await expect(rows).toHaveText([/pod-180.*0\/1CrashLoopBackOff6/])
  await page.getByRole('button', { name: '200 All' }).click()

  const restarts = page.getByRole('button', { name: 'Restarts' })
  await restarts.click()
  await expect(page).toHaveURL(/sort=restarts/)
  await restarts.click()
  await expect(rows.first()).toContainText('pod-180')

  const selector = page.getByRole('searchbox', { name: 'Label selector' })
  await selector.fill('tier in (db')
  await expect(page.getByRole('main').getByRole('alert')).toContainText('is not a label selector')
  await selector.fill(' tier in (db) ')
  await expect(rows).toHaveCount(4)
  await page.getByRole('searchbox', { name: 'Filter pods' }).fill('POD-1')
  await expect(rows).toHaveText([/pod-150/, /pod-100/])
  expect(await (await page.request.get(page.url())).text()).toContain('pod-150')
})

test('the watch log pauses and copies, and a pod is deleted from its row', async ({ page, context, cluster }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  const ns = await cluster.namespace()
  await open(page, `/pods?namespace=${ns}`)
  await expect(page.getByText('No pods', { exact: true })).toBeVisible()
  await page.getByRole('button', { name: 'Watch log' }).click()
  await expect(page.getByText('A line appears here')).toBeVisible()
  const log = page.getByRole('log', { name: 'Transitions' })
  await cluster.create(deployment(ns, 'shop'))
  await expect(log).toContainText(/0\/1 Pending.*1\/1 Running/)

  await page.getByRole('button', { name: 'Pause' }).click()
  await rowsOf(page, 'Pods').hover()
  await rowsOf(page, 'Pods')
    .getByRole('button', { name: /^Delete/ })
    .click()
  await applyReview(page, /Delete Pod shop-/)
  await page.keyboard.press('Escape')
  await expect(log).not.toContainText('Terminating')
  await page.getByRole('button', { name: 'Resume' }).click()
  await expect(log).toContainText('Terminating')
  await page.getByRole('searchbox', { name: 'Filter pods' }).fill('running')
  await expect(log).toHaveText(/^[^ ]+ shop\S+ 1\/1 Running.*Terminating/)
  await page.getByRole('searchbox', { name: 'Filter pods' }).fill('')
  await expect(log).toContainText('Pending')
  await page.getByRole('button', { name: 'Copy the watch log' }).click()
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^TIME +NAME +READY +STATUS +RESTARTS +AGE\n[\d:]{8} +shop-\S+ +0\/1 +Pending +0 +\d+s\n/)
})

test('ten tabs all load, the last one scales, and the first catches up', async ({ context, cluster }) => {
  const ns = await cluster.namespace()
  await cluster.create(deployment(ns, 'shop'))
  const tabs = []
  for (let count = 1; count <= 10; count++) {
    tabs.push(await context.newPage())
    await open(tabs.at(-1)!, count < 10 ? `/pods?namespace=${ns}` : `/apps/${ns}/deployment/shop`)
  }
  await tabs[9].getByRole('slider', { name: 'Replicas', exact: true }).fill('2')
  await applyReview(tabs[9], 'from 1 to 2.')
  await expect(rowsOf(tabs[0], 'Pods', 'Running')).toHaveCount(2)
})

test('the page says when it is stale, and is right again afterwards', async ({ page, cluster, start }) => {
  const ns = await cluster.namespace()
  const proxy = await startProxy(cluster.kubeconfig)
  const trimtab = await start(['--kubeconfig', proxy.kubeconfig])
  const add = (name: string) => cluster.create(pod(ns, name, { frozen: true }))
  await add('first')
  await open(page, `${trimtab.url}/pods?namespace=${ns}&token=${trimtab.token}`)

  // The cluster goes away; then Trimtab itself stands still, as on a laptop that sleeps.
  const outages = [
    { begin: async () => proxy.down(), end: () => proxy.up(), reason: 'Cannot reach cluster' },
    {
      begin: () => process.kill(trimtab.pid, 'SIGSTOP'),
      end: () => process.kill(trimtab.pid, 'SIGCONT'),
      reason: 'server is not answering',
    },
  ]
  for (const [index, { begin, end, reason }] of outages.entries()) {
    await begin()
    await expect(connectionOf(page)).toHaveText('Stale')
    await expect(page.getByRole('main').getByRole('alert')).toContainText(
      new RegExp(`Stale since \\d\\d:\\d\\d:\\d\\d.*${reason}`),
    )
    await add(`during-${index}`)
    await expect(rowsOf(page, 'Pods')).toHaveCount(1 + index)
    await end()
    await expect(connectionOf(page)).toHaveText('Live')
    await expect(rowsOf(page, 'Pods')).toHaveCount(2 + index)
  }

  proxy.down()
  await page.getByRole('button', { name: /^Namespace:/ }).click()
  await page.getByRole('dialog').getByRole('combobox').fill('nowhere')
  await page.keyboard.press('Enter')
  await expect(page).toHaveURL(/namespace=nowhere/)
  await expect(rowsOf(page, 'Pods')).toHaveCount(0)
  await proxy.up()
  await expect(page.getByText('Namespace nowhere does not exist')).toBeVisible()

  proxy.down()
  await eventually(async () => (await trimtab.api(`/api/v1/pods?namespace=${ns}`)).status === 503)
  await page.goto(`${trimtab.url}/apps/${ns}/deployment/any`)
  await expect(page.getByRole('heading', { name: 'Cannot reach the cluster' })).toBeVisible()
  // An open stream must not keep it alive.
  expect(await trimtab.stop()).toBe(0)
  await proxy.close()
})

test('switching cluster shows the other’s pods, and an unreachable one says so', async ({ page, cluster, start }) => {
  const [ns, other] = await Promise.all([cluster.namespace(), cluster.namespace()])
  await Promise.all([ns, other].map((name) => cluster.create(pod(name, `in-${name}`, { frozen: true }))))
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get', 'list', 'watch'] }]
  const [staging, production] = await Promise.all([ns, other].map((name) => cluster.user(name, rules)))
  const away = await startProxy(cluster.kubeconfig)
  away.down()
  const odd = 'arn:aws:eks:eu-west-1:1/prod & co'
  const files = Object.entries({ staging, [odd]: production, away }).map(([name, { kubeconfig }], index) => {
    const { clusters, users, contexts } = parse(readFileSync(kubeconfig, 'utf8'))
    const file = test.info().outputPath(`kubeconfig-${index}`)
    const renamed = {
      'current-context': name,
      clusters: [{ ...clusters[0], name }],
      users: [{ ...users[0], name }],
      contexts: [{ name, context: { ...contexts[0].context, cluster: name, user: name } }],
    }
    writeFileSync(file, stringify(renamed))
    return file
  })
  const trimtab = await start([], { env: { KUBECONFIG: files.join(delimiter) } })
  async function switchTo(name: string) {
    await page.getByRole('button', { name: /^Cluster:/ }).click()
    await page.getByRole('option', { name }).click()
    await expect(page.getByRole('button', { name: `Cluster: ${name}` })).toBeVisible()
  }

  await open(page, `${trimtab.url}/pods?token=${trimtab.token}`)
  await expect(rowsOf(page, 'Pods')).toHaveText([new RegExp(`in-${ns}`)])
  await switchTo(odd)
  await expect(connectionOf(page)).toHaveText('Live')
  await expect(rowsOf(page, 'Pods')).toHaveText([new RegExp(`in-${other}`)])
  await page.getByRole('link', { name: 'Changes' }).click()
  await expect(page).toHaveURL((url) => url.pathname === '/changes' && url.searchParams.get('cluster') === odd)
  await page.getByRole('link', { name: 'Pods' }).click()
  await expect(page).toHaveURL(/pods/)
  await switchTo('away')
  await expect(page.getByRole('main')).toContainText('Cannot reach cluster "away"')
  await away.close()
})

test('a user of one namespace who may only scale can do exactly that', async ({ page, cluster, start }) => {
  const ns = await cluster.namespace()
  await cluster.create(deployment(ns, 'shop'))
  const { kubeconfig } = await cluster.user(ns, [
    { apiGroups: ['apps'], resources: ['deployments/scale'], verbs: ['patch'] },
    { apiGroups: ['', 'apps'], resources: ['pods', 'deployments'], verbs: ['get', 'list', 'watch'] },
  ])
  const trimtab = await start(['--kubeconfig', kubeconfig])
  await open(page, trimtab.launchUrl)
  await expect(rowsOf(page, 'Apps')).toHaveText([/shop/])
  await page.getByRole('link', { name: 'shop' }).click()
  await expect(page.getByRole('button', { name: 'Restart', exact: true })).toBeDisabled()
  await expect(page.getByText('You may not patch Deployment shop').first()).toBeVisible()
  await page.getByRole('slider', { name: 'Replicas', exact: true }).fill('2')
  await applyReview(page, 'from 1 to 2.')

  await page.goto(`${trimtab.url}/pods?namespace=kube-system`)
  await expect(page.getByRole('main').getByRole('alert')).toContainText('You may not list pods in kube-system')
  await page.goto(`${trimtab.url}/apps/${ns}/deployment/nothing`)
  await expect(page.getByRole('main').getByRole('alert')).toContainText(`Deployment nothing in ${ns} does not exist.`)
})

test('pods show their node and usage in chosen columns, and on a map that the keyboard reads', async ({
  page,
  cluster,
}) => {
  const ns = await cluster.namespace()
  const name = 'a-service-with-a-name-that-is-as-long-as-some-are'
  await cluster.ready(await cluster.create(deployment(ns, name, { replicas: 2 })))
  await open(page, `/pods?namespace=${ns}`)
  const row = rowsOf(page, 'Pods').first()
  await expect(row.getByRole('img', { name: /^\d+m used, 100m requested/ })).toBeVisible()
  await expect(row).toContainText(/\d+\.\d+\.\d+\.\d+/)
  expect(await row.locator('a .truncate').evaluate((start) => start.scrollWidth - start.clientWidth)).toBe(0)
  await page.getByRole('button', { name: 'Columns' }).click()
  await page.getByRole('checkbox', { name: 'IP' }).uncheck()
  await page.reload()
  await expect(page.getByRole('columnheader')).toHaveText([
    /Name/,
    /Ready/,
    /Status/,
    /Restarts/,
    /Age/,
    /CPU/,
    /Memory/,
    /Node/,
    /Actions/,
  ])

  await open(page, `/pods?namespace=${ns}&view=map&by=app`)
  await expect(page.getByRole('application')).toHaveAttribute('aria-busy', 'false')
  await page.getByRole('application').press('ArrowRight')
  await expect(page.getByRole('status', { name: 'Tile' })).toContainText(
    new RegExp(`2 pods · ${ns}/${name}-.* · Running`),
  )
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog')).toContainText(name)
})

test('the script for the pod list is under 200 kB', async ({ page }) => {
  await open(page, '/pods')
  const sizes = await page.evaluate(() =>
    performance
      .getEntriesByType('resource')
      .flatMap((entry: any) => (entry.name.includes('.js') ? entry.encodedBodySize : [])),
  )
  const total = sizes.reduce((sum, size) => sum + size)
  expect(total).toBeGreaterThan(0)
  expect(total).toBeLessThan(200_000)
})
