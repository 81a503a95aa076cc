// npm run screenshots: takes the README's pictures again, from a fresh sandbox.
import { chromium, type Page } from '@playwright/test'
import { startTrimtab } from '@/e2e/support/trimtab'
import { findBrowser, installBrowser } from './browser'

interface Shot {
  path: string
  colorScheme: 'light' | 'dark'
  stage(page: Page): Promise<unknown>
}

const SHOTS: Record<string, Shot> = {
  scaling: {
    path: '/apps/awx/awx/awx',
    colorScheme: 'light',
    async stage(page) {
      await page.getByRole('slider', { name: 'Task replicas' }).fill('2')
      await page.getByRole('button', { name: 'Apply' }).click()
      await page.getByRole('status', { name: 'Change' }).getByText('Done').waitFor()
      await page.getByRole('slider', { name: 'Web replicas' }).fill('3')
      await page.getByText('Dry run passed').waitFor()
    },
  },
  failing: {
    path: '/apps/shop/deployment/recommender',
    colorScheme: 'dark',
    stage: (page) => page.getByRole('table', { name: 'Pods' }).getByText('CrashLoopBackOff').waitFor(),
  },
}

installBrowser()
const trimtab = await startTrimtab(['--sandbox'])
const browser = await chromium.launch({ executablePath: findBrowser() })
try {
  for (const [name, { path, colorScheme, stage }] of Object.entries(SHOTS)) {
    const page = await browser.newPage({
      viewport: { width: 1360, height: 960 },
      deviceScaleFactor: 1.5,
      colorScheme,
      reducedMotion: 'reduce',
    })
    page.setDefaultTimeout(120_000)
    await page.goto(`${trimtab.url}${path}?token=${trimtab.token}`)
    await page.getByRole('status', { name: 'Connection' }).getByText('Live').waitFor()
    await stage(page)
    await page.screenshot({ path: `docs/images/${name}.png` })
  }
} finally {
  await browser.close()
  await trimtab.stop()
}
