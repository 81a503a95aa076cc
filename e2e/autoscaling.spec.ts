import { average, utilization } from '../test/autoscalers'
import { deployment, hpa } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { expect, test } from './support/test'

async function open(page, cluster, spec?: object) {
  const ns = await cluster.namespace()
  const workload = await cluster.create(deployment(ns, 'shop', { replicas: 2 }))
  const autoscaler = spec ? await cluster.create(hpa(ns, 'shop', { spec })) : hpa(ns, 'shop')
  await page.goto(`/apps/${ns}/deployment/shop#autoscaling`)
  const card = page.getByRole('group', { name: 'Autoscaler of shop' })
  const button = (name: string) => card.getByRole('button', { name, exact: true })
  // The first screen comes from the server, so a click can arrive before the page is listening.
  const opener = button(spec ? 'Edit' : 'Add autoscaler')
  await expect(opener).toBeVisible()
  await expect(async () => {
    if (await opener.isVisible()) await opener.click({ timeout: 5000 })
    await expect(opener).toBeHidden({ timeout: 2000 })
  }).toPass()
  return {
    workload,
    card,
    button,
    box: (name: string) => card.getByRole('textbox', { name, exact: true }),
    pick: (name: string) => card.getByRole('radio', { name, exact: true }).check(),
    stored: async () => (await cluster.find(autoscaler))?.spec,
    async apply() {
      await button('Review').click()
      await button('Apply').click()
      await expect(card.getByRole('status', { name: 'Change' })).toContainText('Done')
    },
  }
}

test('the real controller does what the preview drew', async ({ page, cluster }) => {
  const { workload, card, box, pick, apply } = await open(page, cluster)
  await box('Maximum').fill('12')
  await box('Target for CPU').fill('50')
  await pick('Behavior')
  const up = card.getByRole('group', { name: 'Scale up' })
  await up.getByRole('button', { name: 'Remove policy 2' }).click()
  await up.getByLabel('Step', { exact: true }).fill('3')
  await up.getByLabel('Period in seconds').fill('8')
  await card.getByText('Load settings').click()
  for (const [name, value] of Object.entries({ 'Quiet load': '20', 'Peak load': '480', 'Pod start-up (s)': '0' }))
    await box(name).fill(value)

  const drawn = new Set<number>()
  const time = card.getByRole('slider', { name: 'Time in the preview' })
  for (let seconds = 105; seconds <= 180; seconds += 15) {
    await time.fill(String(seconds))
    drawn.add(Number(/Proposed (\d+) pods/.exec(await time.getAttribute('aria-valuetext'))![1]))
  }
  expect([...drawn]).toEqual([2, 5, 8, 10])

  await apply()
  await card.getByRole('slider', { name: 'Sandbox load' }).fill('480')
  await cluster.ready(workload, 10)
  await expect(card).toContainText('CPU is at 48% against a target of 50%: close enough to stay at 10 pods.')
  const events = card.getByRole('list', { name: 'Recent scaling events' })
  await expect(events).toContainText('New size: 10')
  const sizes = [...(await events.innerText()).matchAll(/New size: (\d+)/g)].map((match) => Number(match[1]))
  expect([2, ...sizes.toReversed()]).toEqual([...drawn])
})

test('the form is lossless, in step with its YAML, and catches mistakes', async ({ page, cluster }) => {
  const metrics = [utilization('cpu', 60), average('memory', '1Gi')]
  const { card, button, box, pick, stored, apply } = await open(page, cluster, { metrics })
  const before = await stored()
  await button('Review').click()
  await expect(card).toContainText('There is nothing to write.')

  await box('Minimum').fill('7')
  await expect(card.getByRole('alert')).toContainText('The minimum (7) is above the maximum (5).')
  await expect(button('Review')).toBeDisabled()
  await box('Minimum').fill('1')
  await box('Target for CPU').fill('0')
  await expect(box('Target for CPU')).toHaveAttribute('aria-invalid', 'true')
  await box('Target for CPU').fill('')
  await box('Target for memory').fill('1GB')
  await expect(card.getByRole('alert')).toContainText('"1GB" is not a quantity')
  await box('Target for memory').fill('')
  await expect(card).toContainText('With no metric, Kubernetes uses 80% CPU.')
  await box('Target for memory').fill('1Gi')

  await card.getByRole('slider', { name: 'Most pods' }).press('ArrowRight')
  await apply()
  expect(await stored()).toEqual({ ...before, maxReplicas: 6, metrics: [metrics[1]] })

  // The editor opens on the policy that the card has, which comes by another stream than "Done".
  await expect(card).toContainText('Keeps 1 to 6 pods')
  await button('Edit').click()
  await pick('YAML')
  const yaml = await box('Policy as YAML').inputValue()
  await box('Policy as YAML').fill(yaml.replace('maxReplicas', 'maxReplica'))
  await expect(card.getByRole('alert')).toContainText(/Line \d+: maxReplica/)
  await box('Policy as YAML').fill(yaml.replace('maxReplicas: 6', 'maxReplicas: 9'))
  await expect(box('Maximum')).toHaveValue('9')
  await box('Maximum').fill('8')
  await expect(box('Policy as YAML')).toHaveValue(/maxReplicas: 8/)
  await button('Cancel').click()

  await button('Remove autoscaler').click()
  await button('Apply').click()
  await expect(button('Add autoscaler')).toBeVisible()
  expect(await stored()).toBeUndefined()
})

test('builds an External metric, previews a CSV, and is accessible on a phone', async ({ page, cluster }) => {
  await page.setViewportSize({ width: 390, height: 800 })
  const { card, box, pick, stored, apply } = await open(page, cluster, {})
  await pick('Metrics')
  const metric = card.getByRole('group', { name: 'Metric 1' })
  await metric.getByLabel('Type', { exact: true }).selectOption('External')
  await expect(metric.locator('option[value=queue_length]')).toBeAttached()
  await metric.getByLabel('Name').fill('queue_length')
  await metric.getByLabel('Selector').fill('queue=orders')
  await box('Target').fill('10')

  await pick('CSV')
  await box('Time and value').fill('0,10\n60,many')
  await expect(card.getByRole('alert')).toContainText('Line 2: "many" is not a load')
  const buffer = Buffer.from('\ufefftime\tvalue\r\n0\t10\r\n60\t40\r\n120\t40\r\n', 'utf16le')
  await card.locator('input[type=file]').setInputFiles({ name: 'load.txt', mimeType: 'text/plain', buffer })
  await expect(card.getByRole('slider', { name: 'Time in the preview' })).toHaveAttribute(
    'aria-valuetext',
    /At 1 min .* Proposed 4 pods/,
  )
  await expectAccessible(page, '#autoscaling')

  await apply()
  const selector = { matchLabels: { queue: 'orders' } }
  const target = { type: 'AverageValue', averageValue: '10' }
  expect((await stored()).metrics).toEqual([
    { type: 'External', external: { metric: { name: 'queue_length', selector }, target } },
  ])
})

test('imports tfvars and exports Terraform, in the page and by REST', async ({ page, cluster, trimtab }) => {
  const { card, button, box, pick } = await open(page, cluster)
  await button('Import').click()
  await card.getByRole('dialog').locator('input[type=file]').setInputFiles('test/cases/autoscalers/shop.tfvars')
  await button('Use this policy').click()
  await expect(box('Target for CPU')).toHaveValue('75')
  await button('Export').click()
  await pick('Terraform')
  const shown = await card.getByRole('group', { name: 'Terraform' }).textContent()

  const post = (path: string, body: string) =>
    fetch(`${trimtab.url}/api/v1/autoscalers/${path}`, {
      method: 'POST',
      body,
      headers: { authorization: `Bearer ${trimtab.token}` },
    })
  const [imported] = (await (await post('import', shown)).json()).autoscalers
  expect(await (await post('export?format=terraform', JSON.stringify(imported))).text()).toBe(shown)
  expect((await post('export?format=xml', JSON.stringify(imported))).status).toBe(400)
  const load = [{ seconds: 0, values: { cpu: 0, q: 0 } }]
  const simulated = await post(
    'simulate',
    JSON.stringify({ spec: imported.spec, initialReplicas: 1, durationSeconds: 60, load }),
  )
  expect((await simulated.json()).timeline.at(-1)).toEqual({ seconds: 15, replicas: 2, reason: 'BelowMinimum' })
})

test('previews from the present readings, asks for a unit, and forgets an import whose text has changed', async ({
  page,
  cluster,
}) => {
  const { workload, card, button, box, pick } = await open(page, cluster, {
    metrics: [utilization('cpu', 60), utilization('memory', 90)],
  })
  await cluster.ready(workload)
  await expect(card).toContainText('against a target of 90%')
  await button('Cancel').click()
  await button('Edit').click()
  await box('Target for memory').fill('40')
  const time = card.getByRole('slider', { name: 'Time in the preview' })
  await time.fill('1500')
  await expect(time).toHaveAttribute('aria-valuetext', /Proposed 5 pods/)

  await pick('CSV')
  await box('Time and value').fill('time,load\n0,0.1\n600,0.42')
  await expect(card.getByRole('alert')).toContainText('cores or percent')
  await card.getByLabel('Values are in').selectOption('cores')
  await expect(card).toContainText(/Read as 2 rows over 20 min, peak \d{3,}%/)

  await button('Import').click()
  const metadata = { annotations: { 'metric-config.pods.rps.json-path/port': '9090' } }
  const text = box('YAML, JSON, Terraform or tfvars')
  await text.fill(JSON.stringify(hpa('shop', 'shop', { metadata })))
  await button('Read the text').click()
  await expect(card.getByRole('dialog')).toContainText('metric-config.pods.rps.json-path/port. If')
  await text.fill('kind: other')
  await expect(button('Use this policy')).toBeHidden()
})
