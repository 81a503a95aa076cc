import { readFile } from 'node:fs/promises'
import type { Page } from '@playwright/test'
import { awx, deployment, eventually, quota } from '../test/cluster'
import { expectAccessible } from './support/accessible'
import { openTab } from './support/pages'
import { expect, test } from './support/test'

async function open(page: Page, { kind, metadata: { namespace, name } }, query = '') {
  await page.goto(`/apps/${namespace}/${kind.toLowerCase()}/${name}${query}`)
  await expect(page.getByText('Live', { exact: true })).toBeVisible()
  return page.getByRole('region', { name: 'Diagnosis' })
}

async function running(cluster, options = {}) {
  const app = await cluster.create(deployment(await cluster.namespace('diagnosis'), 'web', options))
  await cluster.ready(app)
  return app
}

const CAUSES = {
  'out-of-memory': ['Container app ran out of memory at its limit of 128Mi.', 'OOMKilled', 'Raise the memory limit'],
  'crash-loop': ['with exit code 1.', 'ECONNREFUSED db:5432', 'last log lines'],
  'image-pull': ['app:missing cannot be pulled: the registry does not have it.', 'NotFound', 'Correct the name or tag'],
  unschedulable: ['none matches its node selector', 'example.com/pool=gpu', 'label a node'],
  'failing-probe': ['fails its readiness probe', 'statuscode: 503', 'gets /healthz on port 8080'],
  'missing-secret': ['Secret web-partner-api does not exist.', 'not found', 'Create it in'],
  'missing-config-map': ['ConfigMap web-feature-flags does not exist.', 'MountVolume.SetUp failed', 'Create it in'],
  quota: ['Quota web-ration has no room for another pod: pods is at 0 of 0.', 'exceeded quota', 'larger quota'],
  'pod-security': ['enforces the baseline level', 'hostPID=true', 'Remove the settings'],
  'unbound-volume': ['web-scratch is not bound', '50Gi of storage class fast-ssd', 'provisioner'],
  eviction: ['evicted: the node ran low on memory', 'Threshold quantity', 'Request as much memory'],
  'stuck-rollout': ['The rollout is stuck', 'example.com/warmed-up', 'still serves'],
  'operator-failure': ['The operator cannot reconcile AWX web', 'Failure=True', 'Its log has the cause'],
}

test('each cause is found from the app’s page', async ({ page, cluster }) => {
  test.slow()
  const container = {
    resources: { limits: { memory: '128Mi' } },
    readinessProbe: { httpGet: { path: '/healthz', port: 8080 } },
  }
  const broken = await Promise.all(
    Object.entries(CAUSES).map(async ([fault, words]) => {
      const app =
        fault === 'operator-failure'
          ? await cluster.create(awx(await cluster.namespace('diagnosis'), 'web'))
          : await running(cluster, { container })
      await cluster.setDials(app, { fault: fault as any })
      return { app, fault, words }
    }),
  )
  for (const { app, fault, words } of broken) {
    await test.step(fault, async () => {
      const findings = (await open(page, app)).getByRole('article')
      for (const part of words) await expect(findings).toContainText(part)
      await expect(findings).toHaveAttribute('data-cause', fault)
      await cluster.delete(app)
    })
  }
})

test('a dialled fault groups its pods, and leads to the previous run’s log', async ({ page, cluster }) => {
  const diagnosis = await open(page, await running(cluster, { replicas: 2 }))
  await expect(diagnosis).toBeHidden()
  await page.getByRole('button', { name: 'Faults' }).click()
  await page.getByRole('radio', { name: 'Crash loop' }).check()
  await expectAccessible(page, 'dialog')
  await page.getByRole('button', { name: 'Done', exact: true }).click()
  await expect(diagnosis.getByRole('article')).toContainText('2 pods')
  await openTab(page, 'Events')
  await expect(
    page.getByRole('region', { name: 'Events' }).getByRole('listitem').filter({ hasText: 'BackOff' }),
  ).toContainText(/×\d+.*and 1 more/)
  await page.goBack()
  await expectAccessible(page, 'main')

  await diagnosis.getByRole('link', { name: 'Logs' }).click()
  const logs = page.getByRole('dialog', { name: /^Logs of web-/ })
  await logs.getByRole('checkbox', { name: 'Previous run' }).check()
  await expect(logs.getByRole('log')).toContainText('Start-up failed')
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: 'Faults' }).click()
  await page.getByRole('radio', { name: 'No fault' }).check()
  await expect(diagnosis).toContainText('Container app exited with exit code 1.')
})

test('names the change that came just before, and undoes it', async ({ page, cluster }) => {
  const app = await running(cluster)
  const limit = await cluster.create(quota(app.metadata.namespace, { pods: '1' }))
  await eventually(async () => Boolean((await cluster.get(limit)).status.hard))
  const diagnosis = await open(page, app)
  await page.getByRole('slider', { name: 'Replicas' }).press('ArrowRight')
  const review = page.getByRole('form', { name: 'Review' })
  await expect(review).toHaveAttribute('aria-busy', 'false')
  for (const box of await review.getByRole('checkbox').all()) await box.check()
  await review.getByRole('button', { name: 'Apply' }).click()

  await expect(diagnosis).toContainText(/Just before.*Scale/)
  await diagnosis.getByRole('button', { name: 'Undo it' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Apply' }).click()
  await cluster.ready(app, 1)
  await page.keyboard.press('Escape')
  await expect(diagnosis).toBeHidden()
})

test('a tile opens its pod’s panel, which has its own link and works on a phone', async ({ page, cluster }) => {
  const env = [{ name: 'DATABASE_URL', value: 'postgres://app:hunter2@db' }]
  const app = await running(cluster, { container: { env } })
  const [pod] = await cluster.podsOf(app)
  const { namespace, name } = pod.metadata
  await open(page, app)
  await page.getByRole('radio', { name: 'By node' }).click()
  await page
    .getByRole('list', { name: `Pod tiles on ${pod.spec.nodeName}` })
    .getByRole('link')
    .click()
  const panel = page.getByRole('dialog', { name: `Pod ${name}` })
  await expect(panel.getByRole('group', { name: 'Memory' })).toContainText(/32Mi.*request 64Mi · no limit/)
  await expect(panel.getByRole('region', { name: 'Start' })).toContainText(/Ready\+\d/)
  await expect(panel.getByRole('region', { name: 'Events' })).toContainText('Started container app')
  await expectAccessible(page, 'dialog')
  await page.goBack()
  await expect(panel).toBeHidden()

  await page.setViewportSize({ width: 390, height: 800 })
  await page.goto(`/pods?namespace=${namespace}&pod=${namespace}/${name}`)
  await expect(panel).toContainText(pod.spec.nodeName)
  await panel.getByRole('link', { name: 'Logs', exact: true }).click()
  await expect(page.getByRole('log', { name: 'Log lines' })).toContainText('INFO')
  await page.keyboard.press('Escape')
  await panel.getByRole('radio', { name: 'YAML' }).click()
  await expect(panel).toContainText(/name: DATABASE_URL\s+value: \(hidden\)/)
  await panel.getByRole('button', { name: 'Delete' }).click()
  await page.getByRole('button', { name: 'Apply' }).click()
  await expect(panel).toContainText('This pod is gone')
})

test('logs merge pods, follow new ones, and can be searched, paused and downloaded', async ({ page, cluster }) => {
  const containers = ['app', 'proxy'].map((name) => ({ name, image: `registry.example.com/${name}:1.0` }))
  const app = await running(cluster, { podSpec: { containers } })
  await open(page, app)
  await page.getByRole('link', { name: 'Logs', exact: true }).click()
  const panel = page.getByRole('dialog', { name: 'Logs of web' })
  const [log, search] = [panel.getByRole('log'), panel.getByRole('searchbox')]
  await expect(log.getByText('INFO', { exact: true }).first()).toHaveCSS('color', 'rgb(23, 115, 63)')
  await search.fill('<CONFIG>')
  await expect(log.locator('mark')).toHaveText(['<config>', '<config>'])
  await cluster.patch(app, { spec: { replicas: 2 } })
  await expect(log.locator('mark')).toHaveCount(4)
  await expectAccessible(page, 'dialog')

  await panel.getByRole('combobox', { name: 'Container' }).selectOption('proxy')
  await search.fill('starting')
  await expect(log.locator('[data-index]')).toHaveText([/proxy:1.0/, /proxy:1.0/])
  await panel.getByRole('button', { name: 'Pause' }).click()
  await cluster.patch(app, { spec: { replicas: 3 } })
  await cluster.ready(app, 3)
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    panel.getByRole('button', { name: 'Download' }).click(),
  ])
  expect(await readFile(await download.path(), 'utf8')).toMatch(/^(\S+Z web-\S+\/proxy Starting \S+\n){2}$/)
  await panel.getByRole('button', { name: 'Resume' }).click()
  await expect(log.locator('[data-index]')).toHaveCount(3)

  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true })
      document.dispatchEvent(new Event('visibilitychange'))
    }, value)
  await Promise.all([
    page.waitForEvent('requestfailed', (request) => request.url().includes('/api/logs')),
    setHidden(true),
  ])
  await cluster.patch(app, { spec: { replicas: 4 } })
  await setHidden(false)
  await expect(log.locator('[data-index]')).toHaveCount(4)
})

test('a flood with huge lines leaves the viewer usable, and says what was lost', async ({ page, cluster }) => {
  const app = await running(cluster)
  await open(page, app, `?logs=${app.metadata.namespace}/deployment/web`)
  const panel = page.getByRole('dialog', { name: 'Logs of web' })
  const log = panel.getByRole('log')
  await expect(log).toContainText('INFO')
  const blanks = await log.evaluateHandle((element) => {
    const seen = { count: 0 }
    new MutationObserver(() => {
      const last = [...element.querySelectorAll('[data-index]')].at(-1)!
      if (last.getBoundingClientRect().bottom < element.getBoundingClientRect().top) seen.count++
    }).observe(element, { childList: true, subtree: true })
    return seen
  })
  await cluster.setDials(app, { fault: 'log-flood' })
  await expect(panel).toContainText(/lines dropped \(over 200 a second\) and \d+ lines? cut at 4,000 characters/)
  expect(await log.locator('[data-index]').count()).toBeLessThan(100)
  expect(await blanks.jsonValue(), 'draws with no line on screen').toEqual({ count: 0 })

  await log.hover()
  await page.mouse.wheel(0, -2000)
  await panel.getByRole('button', { name: 'Latest' }).click()
  await panel.getByRole('checkbox', { name: 'Wrap' }).check()
  await panel.getByRole('searchbox').fill('payload')
  await expect(log).toContainText(/996,\d+ more characters cut/)
  expect(await log.evaluate((element) => element.scrollWidth <= element.clientWidth)).toBe(true)
  await cluster.delete(app)
})
