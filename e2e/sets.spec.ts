import { deployment, service } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, open, openTab, reviewOf, rowsOf } from './support/pages'
import { expect, test } from './support/test'

test('a sale goes up and down in one review each, and its set is used again', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const apps = await Promise.all(
    [1, 2, 1].map((replicas, index) => cluster.create(deployment(ns, `app-${index}`, { replicas }))),
  )
  const counts = () => Promise.all(apps.map(async (app) => (await cluster.get(app)).spec.replicas))
  await open(page, `/?namespace=${ns}`)
  await page.getByRole('checkbox', { name: 'Select app-0' }).check()
  await page.getByRole('checkbox', { name: 'Select app-2' }).click({ modifiers: ['Shift'] })
  await expect(page.getByRole('checkbox', { name: 'Select all' })).toBeChecked()
  await page.getByRole('button', { name: 'Scale', exact: true }).click()
  await page.getByLabel('Name in the history').fill(ns)
  await page.getByLabel('Count or factor').fill('x2')
  await page.keyboard.press('Enter')
  await page.getByRole('button', { name: 'Save the set' }).click()
  await page.getByLabel('Set', { exact: true }).press('Enter')
  await page.getByRole('button', { name: 'Go on' }).click()

  await rowsOf(page, 'Apps', 'app-0').getByRole('link', { name: 'app-0' }).click()
  await openTab(page, 'Release')
  await page.getByLabel('Set variables').fill('BANNER=sale')
  await page.getByRole('button', { name: 'Add to a set' }).click()
  await page.getByLabel('Set', { exact: true }).fill(ns)
  await page.getByRole('button', { name: 'Add to this set' }).click()
  await page.getByRole('link', { name: 'Open your sets' }).click()
  expect(await counts()).toEqual([1, 2, 1])

  const set = page.getByRole('region', { name: ns })
  await set.getByRole('button', { name: 'Review' }).click()
  await expectAccessible(page)
  await acceptReview(page, `${ns}: 4 changes`)
  await expectDone(page)
  expect(await counts()).toEqual([2, 4, 2])
  expect((await cluster.get(apps[0])).spec.template.spec.containers[0].env).toEqual([{ name: 'BANNER', value: 'sale' }])
  await page.getByRole('button', { name: 'Undo' }).click()
  await acceptReview(page, 'Undo:')
  expect(await counts()).toEqual([1, 2, 1])

  await page.reload()
  await expect(set).toContainText('Its values were not stored')
  await set.getByRole('button', { name: /^Take out: Configure/ }).click()
  await set.getByRole('button', { name: 'Review' }).click()
  await expect(reviewOf(page)).toContainText(`${ns}: 3 changes`)
})

test('the list sorts and keeps favourites; the map and the palette lead to an app', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const container = { env: [{ name: 'CART', value: `${ns}-cart:80` }] }
  const objects = [deployment(ns, 'web', { container }), deployment(ns, `${ns}-cart`), service(ns, `${ns}-cart`)]
  await Promise.all(objects.map((object) => cluster.create(object)))
  await open(page, `/namespaces/${ns}`)
  await page.getByRole('button', { name: 'Favourite web' }).click()
  await open(page, `/namespaces/${ns}`)
  await expect(rowsOf(page, 'Apps')).toHaveText([/web.*\dMi/, /-cart/])
  await page.getByRole('button', { name: 'App', exact: true }).click()
  await expect(rowsOf(page, 'Apps')).toHaveText([/-cart/, /web/])
  await expectAccessible(page)

  await page.getByRole('radio', { name: 'Map' }).click()
  await expect(page.getByRole('listitem', { name: /^web/ })).toContainText(`inferred from env: ${ns}-cart (CART)`)
  await expectAccessible(page)
  await page.keyboard.press('Control+k')
  await page.getByRole('combobox').fill(`${ns}-cart`)
  await page.getByRole('option', { name: /Service of/ }).click()
  await expect(page.getByRole('heading', { name: `${ns}-cart`, level: 1 })).toBeVisible()
})
