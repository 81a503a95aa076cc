import { eventually, pod } from '../test/cluster'
import { open, reviewOf } from './support/pages'
import { expect, test } from './support/test'

test('a pod with no shell gets a debug container, and a terminal that takes keys, a paste and a resize', async ({
  page,
  cluster,
}) => {
  const ns = await cluster.namespace()
  const made = await cluster.create(pod(ns, 'bare', { image: 'registry.example.com/distroless:1' }))
  await eventually(async () => (await cluster.get(made)).status.phase === 'Running')
  await open(page, `/pods?namespace=${ns}&pod=${ns}/bare`)
  await page.getByRole('link', { name: 'Terminal' }).click()
  const panel = page.getByRole('dialog', { name: 'Terminal in bare' })
  await expect(panel).toContainText('no such shell')
  await panel.getByRole('button', { name: 'Debug container' }).click()
  await expect(reviewOf(panel)).toContainText('Add a debug container with busybox')
  await reviewOf(panel).getByRole('button', { name: 'Apply' }).click()

  const screen = panel.locator('.xterm-rows')
  await expect(screen).toContainText('bare:/$')
  await page.keyboard.press('Escape')
  await page.context().grantPermissions(['clipboard-write'])
  await page.evaluate(() => navigator.clipboard.writeText('echo one two\n'))
  await page.keyboard.press('Control+v')
  await expect(screen).toContainText(/echo one two\s*one two/)
  await page.setViewportSize({ width: 390, height: 700 })
  await expect(async () => {
    await page.keyboard.type('stty size\n')
    await expect(screen).toContainText(/size\s*\d\d [34]\d/, { timeout: 1000 })
  }).toPass()
  await page.keyboard.press('Shift+Escape')
  await expect(panel.getByRole('combobox', { name: 'Container' })).toBeFocused()
  await open(page, `/changes?namespace=${ns}`)
  await expect(page.getByText('Open a terminal in debug-1 of Pod bare.')).toBeVisible()
})
