import { eventually } from '../test/cluster'
import { cronJob, rollout } from '../test/workloads'
import { expectAccessible } from './support/accessible'
import { applyReview, open } from './support/pages'
import { expect, test } from './support/test'

test.use({ timezoneId: 'Asia/Tokyo' })

test('a CronJob shows its next run in the viewer’s zone, and a failed run with its logs', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const report = await cluster.create(cronJob(ns, 'report', { timeZone: 'Europe/Berlin' }))
  await cluster.setDials(report, { fault: 'crash-loop' })
  await open(page, `/apps/${ns}/cronjob/report`)
  const schedule = page.getByRole('group', { name: 'Schedule' })
  await expect(schedule).toContainText(/29 Feb.*10:30/)
  await page.getByRole('button', { name: 'Suspend' }).click()
  await applyReview(page, 'Suspend CronJob report')
  await expect(schedule).toContainText('None while it is suspended')

  await page.getByRole('button', { name: 'Run now' }).click()
  await applyReview(page, 'Run CronJob report now', 'The run failed')
  const run = page.getByRole('region', { name: 'Runs' }).getByRole('listitem')
  await expect(run).toContainText('Container app exited with code 1')
  await expectAccessible(page)
  await run.getByRole('link', { name: 'Logs' }).click()
  await expect(page.getByRole('log', { name: 'Log lines' })).toContainText('Start-up failed')
})

test('a paused Rollout shows its step and traffic, and is promoted and aborted', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const player = await cluster.create(rollout(ns, 'player'))
  await eventually(async () => (await cluster.get(player)).status?.phase === 'Healthy')
  await cluster.patch(player, { spec: { template: { metadata: { annotations: { build: '2' } } } } })
  await open(page, `/apps/${ns}/rollout/player`)
  const card = page.getByRole('region', { name: 'Rollout' })
  await expect(card).toContainText(/Paused.*1 of 2 pods and about 50% of the traffic/)
  await expect(card.locator('[aria-current=step]')).toHaveText('Pause')
  await expectAccessible(page)
  await card.getByRole('button', { name: 'Promote', exact: true }).click()
  await applyReview(page, 'Promote Rollout player past step 2 of 4')
  await expect(card).toContainText(/Paused.*100% of the traffic/)
  await card.getByRole('button', { name: 'Abort' }).click()
  await applyReview(page, 'Abort the release')
  await expect(card).toContainText('Degraded')
})
