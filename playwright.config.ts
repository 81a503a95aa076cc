import { defineConfig } from '@playwright/test'
import { findBrowser } from './scripts/browser.js'

export default defineConfig({
  testDir: 'e2e',
  // It needs Helm, which .ci/checks/chart brings.
  testIgnore: process.env.TRIMTAB_E2E_HELM ? [] : ['chart.spec.ts'],
  globalSetup: './e2e/support/global-setup.ts',
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 45_000 },
  forbidOnly: !!process.env.CI,
  reporter: 'list',
  use: {
    viewport: { width: 1360, height: 900 },
    actionTimeout: 45_000,
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: findBrowser() },
  },
})
