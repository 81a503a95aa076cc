import { randomBytes } from 'node:crypto'
import type { Page } from '@playwright/test'
import { selfSigned } from '../sandbox/control-plane/credentials'
import { deployment, manifest, SECRET, service } from '../test/cluster'
import { hostIn, ingress } from '../test/exposure'
import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, open, reviewOf, openTab } from './support/pages'
import { expect, test } from './support/test'

async function applyInDialog(page: Page, says: string) {
  await acceptReview(page.getByRole('dialog'), says)
  await expectDone(page.getByRole('dialog'))
  await page.keyboard.press('Escape')
}

test('a new team deploys an app with a password, a file and a volume, and changes them', async ({ page, cluster }) => {
  test.slow()
  const ns = `team-${randomBytes(3).toString('hex')}`
  await open(page, '/deploy?template=team')
  await page.getByLabel('New namespace').fill(ns)
  await page.getByLabel('Developers').fill('oidc:shop\noidc:ops')
  await page.getByRole('button', { name: 'Review' }).click()
  await acceptReview(page, `Make namespace ${ns}`)
  await expectDone(page)
  await cluster.create(service(ns, 'old'))
  await page.getByRole('link', { name: `Open ${ns}` }).click()
  await expect(page.getByRole('group', { name: 'Access' })).toContainText('Group oidc:shop, Group oidc:ops')
  await page.getByRole('button', { name: 'Edit quota' }).click()
  await page.getByLabel('pods', { exact: true }).fill('7')
  await expect(reviewOf(page)).toContainText('Set pods to 7')
  await expectAccessible(page)
  await applyInDialog(page, 'Set pods to 7')
  await expect(page.getByRole('list', { name: 'Quota' })).toContainText('0 of 7')
  await page.getByRole('button', { name: 'Delete Service old' }).click()
  await applyInDialog(page, 'Delete Service old')

  await open(page, `/deploy?template=worker&namespace=${ns}`)
  await page.getByLabel('Name', { exact: true }).fill('shop')
  await page.getByLabel('Image').fill('registry.example.com/shop:1.0')
  await page.getByLabel('Environment').fill('MODE=live')
  await page.getByLabel('Secret values').fill('PASSWORD=hunter2')
  await page.getByText('Files and data').click()
  await page.getByRole('button', { name: 'Add file' }).click()
  await page.getByLabel('Path of new file 1').fill('/etc/shop.conf')
  await page.getByLabel('Text of new file 1').fill('a: 1')
  await page.getByLabel('Volume path').fill('/data')
  await page.getByRole('button', { name: 'Review' }).click()
  await expect(reviewOf(page).getByText('Dry run passed')).toHaveCount(4)
  await acceptReview(page, 'Deploy shop')
  await expectDone(page)

  await page.getByRole('link', { name: 'Open shop' }).click()
  await openTab(page, 'Release')
  const release = page.getByRole('region', { name: 'Release' })
  await release.getByRole('button', { name: 'Show values' }).click()
  await expect(release.getByRole('list', { name: 'Variables' })).toContainText('MODE=live')
  await release.getByLabel('Set variables').fill('MODE=test')
  await release.getByText('Files, volume and command').click()
  await release.getByLabel('/etc/shop.conf', { exact: true }).fill('a: 2')
  await expect(reviewOf(release)).toContainText('MODE changed')
  await expectAccessible(page, '#release')
  await acceptReview(release, 'write /etc/shop.conf')
  await expectDone(release)
  await expect(release.getByRole('list', { name: 'Revisions' })).toContainText('MODE changed')
  await release.getByRole('button', { name: 'Replace a key of shop-secrets' }).click()
  await page.getByLabel('New value').fill('hunter3')
  await applyInDialog(page, 'Replace shop-secrets/PASSWORD')
  expect(atob((await cluster.get(manifest(SECRET, ns, 'shop-secrets'))).data.PASSWORD)).toBe('hunter3')
  expect(await page.content()).not.toContain('hunter')
})

test('only a certificate that fits its host gets a padlock', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const spec = { tls: [{ hosts: [hostIn(ns)], secretName: 'absent' }] }
  const entry = await cluster.create(ingress(ns, 'shop', { spec }))
  await Promise.all([cluster.create(deployment(ns, 'shop')), cluster.create(service(ns, 'shop'))])
  await open(page, `/apps/${ns}/deployment/shop?tab=exposure`)
  const stop = page.getByRole('group', { name: 'Ingress shop' })
  const padlock = stop.getByRole('img', { name: 'Valid certificate' })
  await expect(stop).toContainText('Secret absent does not exist')
  await expect(padlock).toBeHidden()

  const { cert, key } = await selfSigned(hostIn(ns))
  await stop.getByRole('button', { name: 'Set certificate' }).click()
  await page.getByLabel('Certificate and chain').fill(cert)
  await page.getByLabel('Private key').fill(cert)
  await expect(page.getByLabel('Private key')).toHaveAccessibleDescription(/BEGIN PRIVATE KEY/)
  await page.getByLabel('Private key').fill(key)
  await applyInDialog(page, 'the uploaded certificate')
  await expect(padlock).toBeVisible()
  await expect(stop).toContainText('for DNS')

  await stop.getByRole('button', { name: 'Annotations' }).click()
  await page.getByRole('button', { name: 'Add annotation' }).click()
  await page.getByLabel('Name of new annotation 1').fill('example.com/timeout')
  await page.getByLabel('Value of new annotation 1').fill('30')
  await applyInDialog(page, 'Set example.com/timeout')
  expect((await cluster.get(entry)).metadata.annotations).toMatchObject({ 'example.com/timeout': '30' })
})
