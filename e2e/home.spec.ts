import { deployment } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { expectDone, open, reviewOf } from './support/pages'
import { expect, test } from './support/test'

test('three apps broken in three ways are each cured from the home page in three clicks or fewer', async ({
  page,
  context,
  cluster,
  trimtab,
}) => {
  const namespace = await cluster.namespace()
  const names = ['released', 'edited', 'oversized']
  const [, edited, oversized] = await Promise.all(
    names.map(async (name) => cluster.ready(await cluster.create(deployment(namespace, name)))),
  )
  await context.addInitScript(() => {
    const shown = ((globalThis as any).shown = [])
    globalThis.Notification = Object.assign(
      function (title) {
        shown.push(title)
      },
      { requestPermission: async () => 'granted' },
    ) as never
  })
  await open(page, `/?namespace=${namespace}`)
  await page.getByRole('button', { name: /^Favourite edited/ }).click()
  const watching = page.waitForResponse((reply) =>
    decodeURIComponent(reply.url()).includes('"health":"failing","type":"apps"'),
  )
  await page.getByRole('button', { name: /^Notify me/ }).click()
  await watching
  const needs = page.getByRole('list', { name: 'Needs you' }).getByRole('listitem')
  await expect(needs).toHaveCount(0)

  const container = (change: object) => ({
    spec: { template: { spec: { containers: [{ name: 'app', image: 'app:1', ...change }] } } },
  })
  await trimtab.api('/api/v1/changes', {
    type: 'configure',
    target: { kind: 'Deployment', namespace, name: 'released' },
    settings: { image: 'app:missing' },
  })
  await cluster.patch(edited, container({ envFrom: [{ secretRef: { name: 'gone' } }] }))
  await cluster.patch(oversized, container({ resources: { requests: { cpu: '900' } } }))

  const causes = { released: /image/i, edited: /Secret gone/, oversized: /node/i }
  for (const [name, cause] of Object.entries(causes)) {
    await expect(needs.filter({ hasText: `${namespace}/${name}` })).toContainText(
      new RegExp(`${cause.source}.*For \\d.*Just before`, 'i'),
    )
  }
  await expectAccessible(page, 'main')
  expect(await page.evaluate(() => (globalThis as any).shown)).toEqual([`${namespace}/edited is failing`])
  for (const name of names) {
    await needs
      .filter({ hasText: `${namespace}/${name}` })
      .getByRole('button', { name: /^(Undo|Revert) it/ })
      .click()
    await expect(reviewOf(page)).toContainText('Dry run passed')
    await reviewOf(page).getByRole('button', { name: 'Apply' }).click()
    await expectDone(page)
    await page.keyboard.press('Escape')
  }
  await expect(needs).toHaveCount(0)
})
