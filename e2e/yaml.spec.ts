import { CONFIG_MAP, deployment, manifest } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, open, openTab, reviewOf } from './support/pages'
import { expect, test } from './support/test'

test('an object is edited by keyboard with completion, and the timeline has the change', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const map = await cluster.create(manifest(CONFIG_MAP, ns, 'settings', { data: { LEVEL: 'info' } }))
  const container = { envFrom: [{ configMapRef: { name: 'settings' } }] }
  const app = await cluster.ready(await cluster.create(deployment(ns, 'web', { container })))
  await open(page, `/apps/${ns}/deployment/web?tab=yaml`)

  await page.getByRole('button', { name: 'Edit', exact: true }).click()
  await page.locator('.cm-line', { hasText: 'replicas: 1' }).click()
  await page.keyboard.press('End')
  await page.keyboard.type('\nminRead')
  const offered = page.getByRole('option', { name: 'minReadySeconds' })
  // The schema comes once the editing has begun.
  await expect(async () => {
    await page.keyboard.press('Control+Space')
    await expect(offered).toBeVisible({ timeout: 1000 })
  }).toPass()
  await offered.click()
  await page.keyboard.type('1')
  await page.keyboard.press('Control+Enter')
  await expect(page.getByRole('group', { name: 'Diff' })).toContainText('+  minReadySeconds: 1')
  await expect(reviewOf(page)).toContainText('Dry run passed')
  await expectAccessible(page, 'main')
  await acceptReview(page, 'Edit minReadySeconds of Deployment web')
  await expectDone(page)
  expect((await cluster.get(app)).spec.minReadySeconds).toBe(1)

  await page.getByRole('button', { name: 'ConfigMap settings' }).click()
  await expect(page.getByText('Used by Deployment web')).toBeVisible()
  await page.getByRole('button', { name: 'Edit', exact: true }).click()
  await page.locator('.cm-line', { hasText: 'LEVEL: info' }).click()
  await page.keyboard.press('End')
  await page.keyboard.type('rmal')
  await page.keyboard.press('Control+Enter')
  await page.getByRole('checkbox', { name: 'Restart the apps' }).check()
  await expect(reviewOf(page)).toContainText('restartedAt')
  await acceptReview(page, 'Edit LEVEL of ConfigMap settings')
  await expectDone(page)
  expect((await cluster.get(map)).data.LEVEL).toBe('informal')

  await openTab(page, 'Timeline')
  await expect(page.getByRole('list', { name: 'Timeline' })).toContainText(/Edit LEVEL.*Edit minReadySeconds/)
  await expectAccessible(page, 'main')
})
