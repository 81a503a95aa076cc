import { existsSync, readFileSync } from 'node:fs'
import { chromium } from '@playwright/test'
import which from 'which'
import { run } from './run.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome']

/** A Chromium or Chrome on PATH, else Playwright's own if it has been downloaded. */
export function findBrowser() {
  const found = NAMES.map((name) => which.sync(name, { nothrow: true }))
  return [...found, chromium.executablePath()].find((path) => path && existsSync(path))
}

export function installBrowser() {
  if (findBrowser()) return
  console.error('Installing Chromium for the browser tests. This is needed once.')
  const isDebian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))
  if (isDebian && process.getuid() === 0) {
    run('apt-get', ['update'])
    run('apt-get', ['install', '--yes', '--no-install-recommends', 'chromium'], {
      env: { DEBIAN_FRONTEND: 'noninteractive' },
    })
  } else {
    run(process.execPath, ['node_modules/@playwright/test/cli.js', 'install', '--no-shell', 'chromium'])
  }
}
