import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, open, openTab, rowsOf } from './support/pages'
import { expect, test } from './support/test'

test('an app’s past is charted, replayed, and turned into advice that is applied', async ({ page, start }) => {
  const { url, launchUrl, api } = await start(['--sandbox-prometheus'])
  await page.goto(launchUrl)
  await open(page, `${url}/namespaces/shop?tab=savings&core=20&gib=3`)
  await expect(page.getByRole('table', { name: 'Savings' })).toHaveAttribute('aria-busy', 'false')
  await expect(rowsOf(page, 'Savings', 'payments')).toContainText(/100m CPU.*→.*\d+\.\d\d$/)
  await expectAccessible(page, 'main')

  // Advice follows the history, which grows: the page's own is the one that is applied.
  const advised = page.waitForResponse((reply) => /"component".*"timeZone"/.test(reply.request().postData() ?? ''))
  await page.getByRole('link', { name: 'payments' }).click()
  await expect(page.getByText('Synthetic history')).toBeVisible()
  await expect(page.getByRole('img', { name: 'CPU, all pods' }).locator('[data-series^=Used]')).toHaveAttribute(
    'd',
    /^M.{200}/,
  )
  await expect(page.getByRole('radio', { checked: true, name: /Advised.*less CPU.*overloaded/ })).toBeVisible()
  await expectAccessible(page, 'main')
  const { proposed } = await (await advised).json()
  await page.getByRole('button', { name: 'Review', exact: true }).click()
  await acceptReview(page, 'advice for payments')
  await expectDone(page)
  const after = await api('/api/v1/advice', { target: { kind: 'Deployment', namespace: 'shop', name: 'payments' } })
  expect(after.body.current.resources).toEqual(proposed.resources)

  await open(page, `${url}/apps/shop/deployment/checkout`)
  await openTab(page, 'Autoscaling')
  await page.getByRole('button', { name: /^Edit/ }).click()
  await expect(page.getByRole('radio', { name: 'Last 7 days' })).toBeChecked()
  await expect(page.getByRole('group', { name: 'Preview' })).toContainText('own CPU over the last 168 h')

  await open(page, `${url}/apps/team-a/deployment/reports?tab=usage`)
  const tried = page.waitForResponse(/schedules\?dryRun/)
  await page.getByRole('button', { name: 'Make a schedule' }).click()
  expect((await (await tried).json()).apps).toMatchObject([{ state: 'sleeps' }])
  await expect(page.getByRole('dialog').getByLabel('Pods at night')).toHaveValue('1')
})

test('without Prometheus the charts say where they come from', async ({ page }) => {
  await open(page, '/apps/shop/deployment/storefront?tab=usage')
  await expect(page.getByText('only what metrics-server has given since Trimtab started')).toBeVisible()
  await expect(page.getByRole('region', { name: 'Advice' })).toContainText('It needs a Prometheus')
})
