import type { Page } from '@playwright/test'
import { expectAccessible } from './support/accessible'
import { open, reviewOf } from './support/pages'
import { expect, test } from './support/test'

const dialog = (page: Page) => expect(page.getByRole('dialog')).toBeVisible()

/** Each page, and each state of one that has parts of its own. None of them writes anything. */
const SCREENS: Record<string, [string, ((page: Page) => Promise<unknown>)?]> = {
  apps: ['/'],
  pods: ['/pods'],
  'the map of pods': ['/pods?view=map&watch=on'],
  'a timeline': ['/namespaces/shop?tab=timeline'],
  schedules: ['/schedules'],
  changes: ['/changes'],
  requests: ['/requests'],
  catalogue: ['/deploy?namespace=team-a'],
  namespace: ['/namespaces/team-a'],
  'an operator’s app with a review': [
    '/apps/awx/awx/awx',
    async (page) => {
      await page.getByRole('slider', { name: 'Web replicas' }).fill('4')
      await expect(reviewOf(page)).toContainText('Dry run passed')
    },
  ],
  'a review that needs consent': [
    '/apps/shop/deployment/catalog',
    async (page) => {
      await page.getByRole('slider', { name: 'Replicas', exact: true }).fill('4')
      await expect(reviewOf(page)).toContainText('I accept')
    },
  ],
  'an autoscaled app': ['/apps/shop/deployment/checkout?tab=autoscaling'],
  'a failing app': ['/apps/shop/deployment/recommender'],
  NooBaa: ['/apps/storage/noobaa/noobaa?tab=exposure'],
  'a missing app': ['/apps/shop/deployment/nothing'],
  'a pod’s panel': ['/pods?pod=shop/cache-0', dialog],
  'the palette': ['/pods?q=nothing', (page) => page.keyboard.press('Control+k').then(() => dialog(page))],
  'the shortcuts': ['/pods?q=nothing', (page) => page.keyboard.press('?').then(() => dialog(page))],
  'the sandbox’s details': [
    '/pods?q=nothing',
    (page) =>
      page
        .getByRole('button', { name: 'Details' })
        .click()
        .then(() => dialog(page)),
  ],
}

test.use({ contextOptions: { reducedMotion: 'reduce' } })

for (const [name, [path, act]] of Object.entries(SCREENS)) {
  test(`${name} meets WCAG 2.2 AA in light and dark, and fits 390 px`, async ({ page }) => {
    await open(page, path)
    await act?.(page)
    await expect(page.locator('[aria-busy=true], [aria-label^=Loading]')).toHaveCount(0)
    await expectAccessible(page)
  })
}

test('a chosen theme is in the first bytes of the next page', async ({ page }) => {
  await open(page, '/changes')
  await page.getByRole('button', { name: 'Switch between light and dark' }).click()
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(11, 12, 14)')
  expect(await (await page.request.get('/pods')).text()).toMatch(/<html[^>]* data-theme="dark"/)
})
