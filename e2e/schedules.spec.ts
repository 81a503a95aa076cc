import { deployment } from '../test/cluster'
import { open, reviewOf } from './support/pages'
import { expect, test } from './support/test'

test('a schedule is drawn on the grid, puts an app to sleep, and wakes it in one click', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const app = await cluster.create(deployment(ns, 'web', { replicas: 2 }))
  await open(page, `/schedules?namespace=${ns}`)
  await page.getByRole('button', { name: 'New schedule' }).click()
  const editor = page.getByRole('dialog')
  await editor.getByLabel('Time zone').fill('utc')
  await page.locator('[data-cell="Mon 8"]').dragTo(page.locator('[data-cell="Sat 17"]'))
  await editor.getByText('As cron lines').click()
  await expect(editor.getByLabel('Wake', { exact: true })).toHaveValue('0 8 * * 1-6')
  await expect(editor).toContainText('216 pod-hours')

  // Asleep now, whenever the test runs.
  const hour = (ahead: number) => `0 ${(new Date().getUTCHours() + ahead) % 24} * * *`
  await editor.getByLabel('Sleep', { exact: true }).fill(hour(6))
  await editor.getByLabel('Wake', { exact: true }).fill(hour(5))
  await expect(editor).toContainText('go to sleep as soon as you save')
  await editor.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByRole('listitem', { name: 'Nights and weekends' })).toContainText('Asleep')
  await cluster.ready(app, 0)

  await open(page, `/apps/${ns}/deployment/web`)
  await page.getByRole('group', { name: 'Schedule' }).getByRole('button', { name: 'Wake for 2 hours' }).click()
  await cluster.ready(app, 2)
  await open(page, `/schedules?namespace=${ns}`)
  await page.getByRole('button', { name: 'Delete', exact: true }).click()
  await page.getByRole('button', { name: /delete it/i }).click()
  await expect(page.getByText('No schedules')).toBeVisible()
})

test('a change for later waits on its app, and can be run and ended from there', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const app = await cluster.ready(await cluster.create(deployment(ns, 'web')))
  await open(page, `/apps/${ns}/deployment/web`)
  await page.getByRole('slider', { name: 'Replicas', exact: true }).press('ArrowRight')
  await reviewOf(page).getByLabel('When').selectOption('Later')
  await reviewOf(page).getByLabel('For how long').selectOption('For a day')
  await expect(reviewOf(page)).toHaveAttribute('aria-busy', 'false')
  await reviewOf(page).getByRole('button', { name: 'Schedule' }).click()
  const waiting = page.getByRole('list', { name: 'Changes that wait' })
  await expect(waiting).toContainText(/from 1 to 2.*Due.*Undone/)
  await waiting.getByRole('button', { name: 'Run now' }).click()
  await cluster.ready(app, 2)
  await waiting.getByRole('button', { name: 'End now' }).click()
  await cluster.ready(app, 1)
  await expect(waiting).toBeHidden()
})
