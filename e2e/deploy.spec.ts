import { readFileSync } from 'node:fs'
import { parseAllDocuments } from 'yaml'
import { DEPLOYMENT, eventually, manifest, quota } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, openTab } from './support/pages'
import { expect, test } from './support/test'

test('deploys from the catalogue, releases, rolls back and removes', async ({ page, cluster }) => {
  test.slow()
  const ns = await cluster.namespace()
  const limits = await cluster.create(quota(ns, { pods: '5', 'requests.memory': '1Gi' }))
  await eventually(async () => (await cluster.get(limits)).status.used.pods)
  const app = manifest(DEPLOYMENT, ns, 'shop')
  const container = async () => (await cluster.get(app)).spec.template.spec.containers[0]

  await page.goto(`/deploy?namespace=${ns}`)
  await expect(page.getByText('Live', { exact: true })).toBeVisible()
  await page.getByRole('button', { name: 'Web app' }).click()
  await page.getByLabel('Name', { exact: true }).fill('shop')
  await page.getByLabel('Image').fill('registry.example.com/shop:1.0')
  await page.getByLabel('Replicas').fill('2')
  await page.getByLabel('Memory').fill('128MB')
  await page.getByLabel('Environment').fill('TOKEN=hunter2\nDEBUG=no')
  await page.getByRole('button', { name: 'Review' }).click()
  await expect(page.getByLabel('Memory')).toHaveAccessibleDescription(/such as 512Mi/)
  await page.getByLabel('Memory').fill('128Mi')
  const review = page.getByRole('form', { name: 'Review' })
  await expect(review.getByRole('list', { name: 'Quota' })).toContainText('0 → 256Mi of 1Gi')
  await expect(review.getByText('Dry run passed')).toHaveCount(2)
  await expect(review).not.toContainText('hunter2')
  await expectAccessible(page)

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    review.getByRole('link', { name: 'Download manifests' }).click(),
  ])
  const files = parseAllDocuments(readFileSync(await download.path(), 'utf8'), { version: '1.1' }).map((document) =>
    document.toJS(),
  )
  expect(files.map(({ kind }) => kind)).toEqual(['Deployment', 'Service'])
  await acceptReview(page, 'Deploy shop')
  await expectDone(page)
  expect(await container()).toMatchObject(files[0].spec.template.spec.containers[0])

  await page.getByRole('link', { name: 'Open shop' }).click()
  await openTab(page, 'Release')
  const release = page.getByRole('region', { name: 'Release' })
  await release.getByLabel('Image').fill('registry.example.com/shop:2.0')
  await release.getByRole('button', { name: 'Unset DEBUG' }).click()
  await acceptReview(release, 'shop:2.0 and unset DEBUG')
  await expectDone(release)
  expect(await container()).toMatchObject({ image: 'registry.example.com/shop:2.0', env: [{ name: 'TOKEN' }] })
  await release.getByRole('button', { name: 'Dismiss' }).click()
  await release.getByRole('button', { name: 'Roll back to revision 1' }).click()
  await acceptReview(release, 'back to revision 1')
  await expectDone(release)
  await expect(release.getByLabel('Image')).toHaveValue('registry.example.com/shop:1.0')
  expect(await page.content()).not.toContain('hunter2')
  await expectAccessible(page, '#release')

  await release.getByRole('button', { name: 'Remove' }).click()
  await acceptReview(page.getByRole('dialog'), 'Remove shop')
  await page.waitForURL(`**/namespaces/${ns}?*`)
  await expectDone(page.getByRole('dialog'))
  await page.keyboard.press('Escape')
  await expect(page.getByRole('list', { name: 'Quota' })).toContainText('0 of 5')
  expect(await cluster.find(app)).toBeUndefined()
})
