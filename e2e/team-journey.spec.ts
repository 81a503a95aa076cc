import { readFileSync } from 'node:fs'
import type { Page } from '@playwright/test'
import { deployment, DEPLOYMENT, manifest, ROUTE } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, openTab } from './support/pages'
import { chooseAccount, expect, test } from './support/team'

const live = (page: Page) => expect(page.getByText('Live', { exact: true })).toBeVisible()
const fresh = (prefix: string) => `${prefix}-${Date.now().toString(36)}`

async function request(page: Page, replicas: number, reason: string) {
  await page.getByRole('slider', { name: 'Replicas' }).fill(String(replicas))
  const review = page.getByRole('form', { name: 'Review' })
  await review.getByLabel('Reason').fill(reason)
  await expect(review.getByRole('button', { name: 'Apply' })).toHaveCount(0)
  await review.getByRole('button', { name: 'Request' }).click()
  await expect(page.getByRole('status', { name: 'Request' })).toContainText('Requested')
  await page.getByRole('button', { name: 'Done', exact: true }).click()
}

test('a developer deploys, exposes and scales; a viewer requests; another team sees none of it', async ({
  signIn,
  cluster,
}) => {
  test.slow()
  const name = fresh('till')
  const app = manifest(DEPLOYMENT, 'shop', name)
  const developer = await signIn('developer', '/deploy')
  await live(developer)
  await expect(developer.getByRole('combobox', { name: 'Namespace' }).getByRole('option')).toHaveText([
    'shop',
    'team-a',
  ])
  await developer.getByRole('button', { name: 'Web app' }).click()
  await developer.getByLabel('Name', { exact: true }).fill(name)
  await developer.getByLabel('Image').fill('registry.example.com/till:1.0')
  await developer.getByRole('button', { name: 'Review' }).click()
  await acceptReview(developer, `Deploy ${name} in shop`)
  await expectDone(developer)
  await developer.getByRole('link', { name: `Open ${name}` }).click()

  await openTab(developer, 'Exposure')
  const exposure = developer.getByRole('region', { name: 'Exposure' })
  await exposure.getByRole('radio', { name: 'Route', exact: true }).check()
  await acceptReview(exposure, 'Add a Route')
  await expectDone(exposure)
  expect((await cluster.get(manifest(ROUTE, 'shop', name))).spec.to.name).toBe(name)
  await openTab(developer, 'Overview')
  await developer.getByRole('slider', { name: 'Replicas' }).fill('2')
  await acceptReview(developer.getByRole('region', { name: 'Scaling', exact: true }), 'from 1 to 2')
  await cluster.ready(app, 2)

  const viewer = await signIn('viewer', `/apps/shop/deployment/${name}`)
  await live(viewer)
  const reason = `=1+1 <b>sale</b> ${name}`
  await request(viewer, 3, reason)
  await expect(viewer.getByRole('link', { name: 'Requests', exact: true })).toBeVisible()

  const other = await signIn('team-b-developer', '/requests')
  for (const path of ['/requests', '/', '/pods', '/changes', '/namespaces/shop']) {
    await other.goto(path)
    await live(other)
    expect(await other.content()).not.toContain(name)
  }
  await other.goto(`/apps/shop/deployment/${name}`)
  await expect(other.getByRole('heading', { name: 'No access' })).toBeVisible()
  await other.goto('/deploy?namespace=shop')
  await expect(other.getByText('You may not deploy in shop')).toBeVisible()

  await developer.getByRole('link', { name: /^Requests \d+ waiting for you/ }).click()
  const card = developer.getByRole('listitem').filter({ hasText: reason })
  await expect(card).toContainText('oidc:viewer')
  await expectAccessible(developer)
  expect((await cluster.get(app)).spec.replicas).toBe(2)
  await card.getByRole('button', { name: 'Review' }).click()
  await acceptReview(developer.getByRole('dialog'), 'from 2 to 3')
  await expectDone(developer.getByRole('dialog'))
  await cluster.ready(app, 3)

  await viewer.goto(`/changes?q=${name}`)
  await expect(viewer.getByRole('table', { name: 'Changes' })).toContainText('oidc:developer for oidc:viewer')
  const [download] = await Promise.all([
    viewer.waitForEvent('download'),
    viewer.getByRole('link', { name: 'Export CSV' }).click(),
  ])
  expect(readFileSync(await download.path(), 'utf8')).toContain(`"oidc:developer","oidc:viewer","'${reason}"`)
  await cluster.delete(app)
})

test('a request is rejected with a note, or withdrawn', async ({ signIn, cluster }) => {
  const name = fresh('asked')
  const app = await cluster.create(deployment('shop', name))
  const viewer = await signIn('viewer', `/apps/shop/deployment/${name}`)
  await live(viewer)
  await request(viewer, 2, 'first')
  await request(viewer, 3, 'second')
  await viewer.goto(`/requests?q=${name}`)
  const developer = await signIn('developer', `/requests?q=${name}`)
  await Promise.all([viewer, developer].map(live))
  const card = (page: Page, reason: string) => page.getByRole('listitem').filter({ hasText: reason })

  await expect(card(viewer, 'first').getByRole('button')).toHaveText(['Withdraw'])
  await card(developer, 'first').getByRole('button', { name: 'Reject' }).click()
  await developer.getByLabel('Why not').fill('Not today.')
  await developer.keyboard.press('Enter')
  await expect(card(viewer, 'first')).toContainText(/Rejected by oidc:developer .*: Not today/)
  await card(viewer, 'second').getByRole('button', { name: 'Withdraw' }).click()
  await expect(card(developer, 'second')).toContainText('Withdrawn')
  expect((await cluster.get(app)).spec.replicas).toBe(1)
  await cluster.delete(app)
})

test('two replicas that approve at once apply it once', async ({ team, cluster }) => {
  const app = await cluster.create(deployment('shop', fresh('raced'), { replicas: 0 }))
  const viewer = await team.apiAs('viewer')
  const intent = {
    type: 'scale',
    replicas: 1,
    target: { kind: 'Deployment', namespace: 'shop', name: app.metadata.name },
  }
  const { body } = await viewer('/api/v1/requests', { intent, reason: 'It is needed.' })
  const init = { method: 'POST', headers: { authorization: `Bearer ${await team.tokenOf('developer')}` } }
  const replies = await Promise.all(
    [...team.replicas, ...team.replicas].map(({ url }) => fetch(`${url}/api/v1/requests/${body.id}/approve`, init)),
  )
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409])
  const { changes } = (await viewer('/api/v1/changes')).body
  expect(changes.filter(({ subject }) => subject.name === app.metadata.name)).toHaveLength(1)
  await cluster.delete(app)
})

test('an expired sign-in loses nothing that was typed into a deploy', async ({ signIn, allowedErrors }) => {
  allowedErrors.push(/401/)
  const page = await signIn('developer', '/deploy?template=worker')
  await live(page)
  await page.getByLabel('Name', { exact: true }).fill('typed')
  await page.getByLabel('Image').fill('registry.example.com/typed:1.0')
  await page.context().clearCookies()
  await page.getByRole('button', { name: 'Review' }).click()
  const review = page.getByRole('form', { name: 'Review' })
  await expect(review.getByRole('alert')).toContainText(/sign(ed)? in/i)

  const tab = await page.context().newPage()
  await tab.goto('/')
  await chooseAccount(tab, 'developer')
  await review.getByRole('button', { name: 'Try again' }).click()
  await expect(review).toContainText('Deploy typed in shop')
})
