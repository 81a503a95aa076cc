import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { cpus, loadavg, tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { Command } from 'commander'
import { Api } from '@/sandbox/kube/api'
import { startSandbox } from '@/sandbox/start'
import { findBrowser, installBrowser } from '@/scripts/browser'
import { measureAdvice } from './advice'
import { measureDelays, measureSoak } from './delays'
import { Etcd } from './etcd'
import { measureFaults } from './faults'
import { Filler } from './fill'
import { measureHistory } from './history'
import { kubectlFor } from './kubectl'
import { measureIdle, measureLists } from './lists'
import { measurePages } from './pages'
import { measurePreview } from './preview'
import { measureSchedules } from './schedules'
import { measureClusters } from './clusters'
import { measureReview } from './review'

const options = new Command('npm run bench --')
  .description('Measures Trimtab in a real browser beside kubectl. docs/performance.md has the method.')
  .option('--pods <sizes>', 'cluster sizes, rising; add 150000 for the largest', '1000,10000')
  .option('--runs <count>', 'runs of each measure', '5')
  .option('--soak <minutes>', 'also watch the tab’s heap under churn, at 10,000 pods', '0')
  .option(
    '--only <measures>',
    'the measures to take',
    'preview,review,lists,delays,faults,clusters,pages,history,advice,schedules',
  )
  .parse()
  .opts<Record<'pods' | 'runs' | 'soak' | 'only', string>>()

const sizes = options.pods.split(',').map(Number)
const wants = (measure: string): boolean => options.only.split(',').includes(measure)

installBrowser()
const dir = realpathSync(mkdtempSync(join(tmpdir(), 'trimtab-bench-')))
// Left alone, the API server takes 13 GB for 150,000 pods, and kubectl needs 10 GB beside it.
process.env.GOMEMLIMIT = '8GiB'
const sandbox = await startSandbox({ dir, seed: false, standIns: false, controllers: false, onProgress: console.log })
delete process.env.GOMEMLIMIT
const browser = await chromium.launch({ executablePath: findBrowser() })
try {
  const { kubeconfig } = sandbox
  const api = new Api(sandbox)
  const filler = new Filler(api, new Etcd(dir))
  const rig = {
    api,
    browser,
    filler,
    kubeconfig,
    dir,
    runs: Number(options.runs),
    kubectl: await kubectlFor(kubeconfig, join(dir, 'cache')),
  }
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, Chromium ${browser.version()}`)
  if (wants('preview')) await measurePreview(browser)
  if (wants('review')) await measureReview(rig)
  await filler.prepare()
  const idle = await measureIdle(rig)
  for (const pods of sizes) {
    await filler.fillPods(pods)
    console.log(`\n${pods.toLocaleString('en')} pods (load average ${loadavg()[0]?.toFixed(1)})`)
    const usual = pods === 10_000
    if (wants('lists'))
      await measureLists(rig, idle, async (server, tab) => {
        if (usual && wants('delays')) await measureDelays(rig, server, tab)
        if (usual && Number(options.soak) > 0) await measureSoak(rig, tab, Number(options.soak))
      })
    if (pods === sizes[0] && wants('faults')) await measureFaults(rig)
    if (usual && wants('clusters')) await measureClusters(rig)
    if (usual && wants('pages')) await measurePages(rig)
  }
  if (wants('history')) await measureHistory(rig)
  if (wants('advice')) await measureAdvice(rig)
  if (wants('schedules')) await measureSchedules(rig)
} finally {
  await browser.close()
  await sandbox.stop()
  rmSync(dir, { recursive: true })
}
process.exit()
