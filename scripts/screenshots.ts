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
  git: {
    path: '/apps/search/deployment/search',
    colorScheme: 'light',
    async stage(page) {
      await page.getByText('2/2 ready').first().waitFor()
      await page.getByRole('slider').press('ArrowRight')
      await page.getByText('replicaCount: 3').waitFor()
      // This line names a temporary folder.
      await page
        .getByText('A commit is pushed')
        .evaluate((line) => line.closest('ul')!.setAttribute('style', 'display:none'))
    },
  },
  home: {
    path: '/',
    colorScheme: 'dark',
    async stage(page) {
      await page.getByText('keeps crashing').first().waitFor()
      await page.getByRole('button', { name: '0 In progress' }).waitFor()
      // Until the first readings of usage.
      await page.getByText(/\dMi$/).first().waitFor()
    },
  },
}

installBrowser()
const trimtab = await startTrimtab(['--sandbox'])
const browser = await chromium.launch({ executablePath: findBrowser() })
try {
  for (const [name, { path, colorScheme, stage }] of Object.entries(SHOTS)) {
    const page = await browser.newPage({
      viewport: { width: 1360, height: 820 },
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
