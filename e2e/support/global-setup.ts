import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { startTrimtab } from './trimtab'

/**
 * One built Trimtab with its sandbox for the whole run. To use one that is running, such as `npm run dev`, set
 * TRIMTAB_E2E_URL to the URL that it printed and TRIMTAB_TEST_KUBECONFIG to its cluster's admin kubeconfig.
 */
export default async function setUp() {
  if (process.env.TRIMTAB_E2E_URL) return
  const build = fileURLToPath(new URL('../../scripts/build.js', import.meta.url))
  if (!process.env.TRIMTAB_E2E_COMMAND) execFileSync(process.execPath, [build], { stdio: 'inherit' })
  const trimtab = await startTrimtab(['--sandbox'])
  process.env.TRIMTAB_E2E_URL = trimtab.launchUrl
  process.env.TRIMTAB_TEST_KUBECONFIG = join(trimtab.stateDir, 'sandbox', 'kubeconfig')
  return async () => void (await trimtab.stop())
}
