import { service } from '../test/cluster'
import { gateway, INGRESS } from '../test/exposure'
import { nginxIngress } from '../test/nginx'
import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, open, rowsOf } from './support/pages'
import { expect, test } from './support/test'

test('Ingresses are judged, moved side by side, and removed once DNS has moved', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const named = (name: string, path: string, notes = {}) =>
    nginxIngress(ns, name, [path], notes, {}, `${name}.${ns}.test`)
  const objects = [
    named('api', '~/api(/|$)(.*)', { 'rewrite-target': '/$2' }),
    named('admin', '/', { 'auth-type': 'basic' }),
    named('docs', '/'),
    named('www', '/'),
  ]
  await Promise.all([gateway(ns), service(ns, 'shop'), ...objects].map((one) => cluster.create(one)))
  await open(page, `/gateway?namespace=${ns}`)
  const rows = page.getByRole('list', { name: 'Ingresses' }).getByRole('listitem')
  await expect(rows).toHaveText([/admin.*Blocked.*auth-type/, /api.*Lossy.*letter case/, /docs.*Exact/, /www.*Exact/])
  await expectAccessible(page, 'main')

  await rows.nth(1).getByRole('button', { name: 'Review' }).click()
  await page.getByLabel('A request of your own').fill(` http://API.${ns}.test/api/cart `)
  await page.keyboard.press('Enter')
  await expect(rowsOf(page, 'Sample requests', '/api/cart')).toContainText('shop:80 /cartThe same')
  await expectAccessible(page, 'dialog')
  await acceptReview(page, 'Put HTTPRoute api beside Ingress api')
  await expectDone(page)
  await page.keyboard.press('Escape')
  await expect(rows.nth(1)).toContainText(/Move DNS from [\d.]+ to [\d.]+/)

  await page.getByRole('button', { name: 'Select the exact ones' }).click()
  for (const [button, summary] of [
    ['Move 2', 'Put routes beside'],
    ['DNS has moved for 2', 'Remove moved'],
  ]) {
    await page.getByRole('button', { name: button }).click()
    await acceptReview(page, summary)
    await expectDone(page)
    await page.keyboard.press('Escape')
  }
  await expect(rows).toHaveCount(2)
  expect(await cluster.list(INGRESS, ns)).toHaveLength(2)
})
