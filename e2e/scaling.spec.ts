import type { Page } from '@playwright/test'
import { awx, deployment, hpa, quota } from '../test/cluster'
import { applyReview, open, outcomeOf, reviewOf, rowsOf, openTab } from './support/pages'
import { expect, test } from './support/test'

const slider = (page: Page, name = 'Replicas') => page.getByRole('slider', { name, exact: true })

async function expectAwxPods(page: Page, web: number, task: number) {
  await expect(rowsOf(page, 'Pods', /awx-(web|task)-/)).toHaveCount(web + task)
  await expect(rowsOf(page, 'Pods', /awx-web-.*3\/3Running/)).toHaveCount(web)
  await expect(rowsOf(page, 'Pods', /awx-task-.*4\/4Running/)).toHaveCount(task)
}

test('the sandbox opens on things worth trying', async ({ page }) => {
  await open(page, '/')
  await expect(page.getByRole('complementary', { name: 'Sandbox' })).toContainText(/real.*simulated/)
  await expect(page.getByRole('region', { name: 'Things to try' }).getByRole('link')).toHaveCount(4)
  await open(page, '/?namespace=shop')
  await expect(rowsOf(page, 'Apps', 'recommender')).toContainText('Failing')
  await expect(page).toHaveTitle(/^\(\d+ failing\) Apps/)
  await expect(page.locator('link[rel=icon]')).toHaveAttribute('href', '/logo-trouble.svg')
  await page.getByRole('button', { name: 'Hide these suggestions' }).click()
  await page.reload()
  await expect(page.getByRole('region', { name: 'Things to try' })).toHaveCount(0)

  await open(page, '/pods?namespace=awx')
  for (const row of [/awx-web-.*3\/3/, /awx-task-.*4\/4/, /awx-postgres-.*1\/1/, /awx-operator-.*2\/2/]) {
    await expect(rowsOf(page, 'Pods', row).first()).toContainText('Running')
  }
})

test('AWX scales by slider, through its resource, with the pods appearing live', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const resource = await cluster.create(awx(ns, 'awx'))
  const counts = async () => {
    const { replicas, web_replicas, task_replicas } = (await cluster.get(resource)).spec
    return { replicas, web_replicas, task_replicas }
  }
  await open(page, `/apps/${ns}/awx/awx?watch=on`)
  await expectAwxPods(page, 1, 1)
  const web = page.getByRole('group', { name: 'Web', exact: true })
  await expect(web).toContainText(/Inherited.*AWX awx · spec\.web_replicas/)

  // A real drag: two fifths along a track that ends at 5.
  const box = (await slider(page, 'Web replicas').boundingBox())!
  await page.mouse.move(box.x + box.width * 0.2, box.y + box.height / 2)
  await page.mouse.down()
  await page.mouse.move(box.x + box.width * 0.4, box.y + box.height / 2, { steps: 4 })
  await page.mouse.up()
  await expect(web.getByLabel('A pod to come')).toHaveCount(1)
  await expect(reviewOf(page)).toContainText('Dry run passed')
  expect(await counts()).toEqual({ replicas: 1 })
  await applyReview(page, 'Scale web of AWX awx from 1 to 2.')
  await expectAwxPods(page, 2, 1)
  expect(await counts()).toEqual({ replicas: 1, web_replicas: 2 })
  await expect(page.getByRole('log', { name: 'Transitions' })).toContainText(/\d\d:\d\d:\d\d awx-web-\S+ 3\/3 Running/)

  await web.getByRole('button', { name: 'Clear the web override' }).click()
  await applyReview(page, 'Clear the override on web')
  await slider(page, 'Task replicas').fill('2')
  await applyReview(page, 'Scale task of AWX awx from 1 to 2.')
  await expectAwxPods(page, 1, 2)
  expect(await counts()).toEqual({ replicas: 1, task_replicas: 2 })

  for (const replicas of [3, 0]) {
    await slider(page, 'All replicas').fill(String(replicas))
    await applyReview(page, `Scale AWX awx to ${replicas}.`)
    await expectAwxPods(page, replicas, replicas)
    expect(await counts()).toEqual({ replicas })
  }
})

test('an app that is partly stopped offers to start the rest', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const metadata = { annotations: { 'trimtab.dev/stopped': '{"replicas":1,"web_replicas":3,"task_replicas":2}' } }
  const resource = await cluster.create(awx(ns, 'awx', { spec: { replicas: 0, web_replicas: 1 } }))
  await cluster.patch(resource, { metadata })
  await open(page, `/apps/${ns}/awx/awx`)
  await expectAwxPods(page, 1, 0)
  await page.getByRole('button', { name: 'Start the rest' }).click()
  await applyReview(page, 'Start AWX awx.')
  await expectAwxPods(page, 1, 2)
  await expect(page.getByRole('button', { name: 'Start the rest' })).toHaveCount(0)
})

test('on operator 2.0, the review says beforehand that 0 leaves one pod', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const resource = await cluster.create(awx(ns, 'awx', { operator: '2.0.0', spec: { replicas: 2 } }))
  await open(page, `/apps/${ns}/awx/awx`)
  await expectAwxPods(page, 2, 2)
  await slider(page, 'All replicas').fill('0')
  await expect(reviewOf(page)).toContainText('reads 0 as unset, so 1 web pod will keep running')
  await applyReview(page, 'Scale AWX awx to 0.', 'Blocked')
  await expectAwxPods(page, 1, 1)
  expect((await cluster.get(resource)).spec.replicas).toBe(0)
})

test('the slider starts at the desired count, and quick presses make one write', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const shop = await cluster.create(deployment(ns, 'shop', { replicas: 3 }))
  await cluster.create({
    ...shop.spec.template,
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace: ns, name: 'stray', labels: { app: 'shop' } },
  })
  await open(page, `/apps/${ns}/deployment.apps/shop`)
  await expect(slider(page)).toHaveValue('3')
  for (let press = 0; press < 3; press++) await slider(page).press('ArrowRight')
  await expect(reviewOf(page)).toContainText('from 3 to 6.')
  await expect(reviewOf(page).getByRole('button', { name: 'Apply' })).toBeEnabled()
  await slider(page).press('Enter')
  await expect(outcomeOf(page)).toContainText('Done')
  expect(await cluster.get(shop)).toMatchObject({ metadata: { generation: 2 }, spec: { replicas: 6 } })

  await open(page, `/changes?namespace=${ns}`)
  await rowsOf(page, 'Changes', 'from 3 to 6').getByRole('button').click()
  await page.getByRole('button', { name: 'Undo' }).click()
  await applyReview(page, 'Undo: Scale Deployment shop from 3 to 6.')
  expect((await cluster.get(shop)).spec.replicas).toBe(3)
})

test('a bad count is named and writes nothing, and a count changed meanwhile is reviewed again', async ({
  page,
  cluster,
}) => {
  const ns = await cluster.namespace()
  const shop = await cluster.create(deployment(ns, 'shop'))
  await open(page, `/apps/${ns}/deployment/shop`)
  const typed = page.getByRole('spinbutton', { name: 'Number of replicas' })
  for (const [text, message] of [
    ['-1', 'cannot be negative'],
    ['1.5', 'must be a whole number'],
    ['', 'Give the count'],
    ['99999999999', 'at most 10,000'],
  ]) {
    await typed.fill(text)
    await expect(reviewOf(page).getByRole('alert')).toContainText(message)
    await typed.press('Enter')
  }
  expect((await cluster.get(shop)).metadata.generation).toBe(1)

  await typed.fill('2')
  await expect(reviewOf(page)).toContainText('from 1 to 2.')
  await cluster.patch(shop, { spec: { replicas: 4 } })
  await reviewOf(page).getByRole('button', { name: 'Apply' }).click()
  await expect(reviewOf(page).getByRole('alert')).toContainText('has changed since this was reviewed')
  await applyReview(page, 'from 4 to 2.')
})

test('a quota, an autoscaler and Argo CD each show in the review', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const annotations = { 'argocd.argoproj.io/tracking-id': `shop:apps/Deployment:${ns}/tracked` }
  await cluster.create(quota(ns, { pods: '4' }))
  await cluster.ready(await cluster.create(deployment(ns, 'tracked', { metadata: { annotations } })))
  await cluster.ready(await cluster.create(deployment(ns, 'scaled')))
  const scaler = await cluster.create(hpa(ns, 'scaled'))

  await open(page, `/apps/${ns}/deployment/scaled`)
  await expect(page.getByRole('region', { name: 'Scaling', exact: true })).toContainText('Autoscaled 1–5')
  await slider(page).fill('2')
  await page.getByRole('radio', { name: 'Pin the count' }).check()
  await applyReview(page, 'Pin Deployment scaled at 2.')
  expect((await cluster.get(scaler)).spec).toMatchObject({ minReplicas: 2, maxReplicas: 2 })

  await open(page, `/apps/${ns}/deployment/tracked`)
  await expect(page.getByText('Quota holds 2')).toBeVisible()
  await slider(page).fill('4')
  await expect(reviewOf(page)).toContainText('allows 1 more pod; this needs 3.')
  await expect(reviewOf(page).getByRole('button', { name: 'Apply' })).toBeDisabled()
  await reviewOf(page)
    .getByRole('checkbox', { name: /Argo CD application shop/ })
    .check()
  await applyReview(page, 'from 1 to 4.', 'exceeded quota')
})

test('an app is stopped, started and restarted from its page', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  await cluster.create(deployment(ns, 'shop', { replicas: 2 }))
  await open(page, `/apps/${ns}/deployment/shop`)
  for (const [verb, pods] of [
    ['Stop', 0],
    ['Start', 2],
    ['Restart', 2],
  ] as const) {
    await page.getByRole('button', { name: verb, exact: true }).click()
    await applyReview(page, `${verb} Deployment shop.`)
    await expect(rowsOf(page, 'Pods')).toHaveCount(pods)
  }
  await openTab(page, 'History')
  await expect(rowsOf(page, 'Changes')).toHaveText([/Restart/, /Start/, /Stop/])
})

test('several apps stop as one change', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  for (const [name, replicas] of [
    ['a', 1],
    ['b', 2],
    ['idle', 0],
  ] as const)
    await cluster.create(deployment(ns, name, { replicas }))
  await open(page, `/?namespace=${ns}`)
  for (const name of ['a', 'b', 'idle']) await page.getByRole('checkbox', { name: `Select ${name} in` }).check()
  await page.getByRole('button', { name: 'Stop', exact: true }).click()
  const dialog = page.getByRole('dialog', { name: 'Stop 3 apps' })
  await expect(dialog.getByText('Dry run passed')).toHaveCount(2)
  await dialog.getByRole('button', { name: 'Apply' }).click()
  await expect(dialog.getByRole('list', { name: 'Skipped' })).toContainText('idle')
  await expect(dialog.getByRole('status', { name: 'Change' })).toContainText(/Done.*Stop 2 apps/)
  await page.keyboard.press('Escape')
  await expect(rowsOf(page, 'Apps', 'Stopped')).toHaveCount(3)
})

test('the keyboard finds an app, starts a review and lists its shortcuts', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const name = `awx-${ns}`
  await cluster.create(awx(ns, name))
  await open(page, '/changes')
  await page.keyboard.press('?')
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Go to Pods')
  await page.keyboard.press('Escape')
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await page.keyboard.type('gp')
  await expect(page.getByRole('heading', { name: 'Pods', level: 1 })).toBeVisible()

  for (const [typed, chosen] of [
    [name, `${name}AWX in ${ns}`],
    [`scale ${name} web 3`, `Scale ${name} web to 3`],
  ]) {
    await page.keyboard.press('ControlOrMeta+k')
    await page.getByRole('dialog').getByRole('combobox').fill(typed)
    await expect(page.getByRole('option', { selected: true, name: /AWX in/ })).toContainText(chosen)
    await page.keyboard.press('Enter')
    await expect(page.getByRole('heading', { name, level: 1 })).toBeVisible()
  }
  await applyReview(page, `Scale web of AWX ${name} from 1 to 3.`)
})
