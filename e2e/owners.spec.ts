import { readFileSync } from 'node:fs'
import { MAILER } from '../sandbox/operators/mailer'
import { DEPLOYMENT, manifest } from '../test/cluster'
import { acceptReview, applyReview, expectDone, open, reviewOf } from './support/pages'
import { expect, test } from './support/test'

test('an unknown operator is taught by trying a field, and its resource becomes an app', async ({ page, cluster }) => {
  const namespace = await cluster.namespace()
  const mailer = await cluster.create(manifest(MAILER, namespace, 'out', { spec: {} }))
  await cluster.ready({ ...DEPLOYMENT, namespace, name: 'out-smtp' })
  await open(page, `/apps/${namespace}/deployment/out-smtp`)
  const section = page.getByRole('region', { name: 'Owner file' })
  await section.getByRole('button', { name: 'Teach it' }).click()
  await expect(section.getByRole('radio').first()).toHaveAccessibleName(/spec.smtp.senders: 1/)
  await section.getByRole('radio').first().check()
  await expect(reviewOf(section)).toContainText('Mailer out')
  await acceptReview(section, 'from 1 to 2')
  await expectDone(section)
  await expect(section).toContainText('The pods obeyed')

  const download = page.waitForEvent('download')
  await section.getByRole('link', { name: 'Download the owner file' }).click()
  expect(readFileSync(await (await download).path(), 'utf8')).toContain('replicas: /spec/smtp/senders')
  await section.getByRole('button', { name: 'Save the owner file' }).click()

  await page.getByRole('slider', { name: 'Smtp replicas' }).press('ArrowRight')
  await applyReview(page, 'Scale smtp of Mailer out from 2 to 3')
  expect((await cluster.get(mailer)).spec.smtp.senders).toBe(3)
  await section.getByRole('button', { name: 'Forget it' }).click()
  await expect(section.getByRole('button', { name: 'Teach it' })).toBeVisible()
})
