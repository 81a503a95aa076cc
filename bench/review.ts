import { setTimeout as sleep } from 'node:timers/promises'
import { DEPLOYMENT } from '@/sandbox/kube/types'
import { repeat, report, reportSooner, spread } from './figures'
import type { Rig } from './rig'
import { startServer } from './server'
import { Tab } from './tab'

const MOVES = 20

/** From a slider's release to the frame that shows its dry run. `restMs` is how long it rested there before. */
function move(tab: Tab, count: number, restMs: number): Promise<number> {
  return tab.page.evaluate(`(async () => {
    const slider = document.querySelector('input[type=range]')
    Reflect.set(HTMLInputElement.prototype, 'value', '${count}', slider)
    let began = performance.now()
    slider.dispatchEvent(new Event('input', { bubbles: true }))
    if (${restMs}) began = await new Promise((done) => setTimeout(() => done(performance.now()), ${restMs}))
    await whenShown(() => document.querySelector('form[aria-busy=false]')?.textContent.includes('to ${count}.'))
    return performance.now() - began
  })()`)
}

export async function measureReview({ api, browser, kubeconfig, kubectl }: Rig): Promise<void> {
  const labels = { app: 'slider' }
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app' }] } }
  const app = await api.create({
    ...DEPLOYMENT,
    metadata: { namespace: 'default', name: 'slider' },
    spec: { replicas: 1, selector: { matchLabels: labels }, template },
  })
  const server = await startServer(kubeconfig)
  const tab = await Tab.open(browser, server, '/apps/default/deployment/slider')
  await tab.says('Live')
  const paced = (work: (count: number) => Promise<number>): Promise<number[]> =>
    repeat(MOVES, (index) => sleep(200).then(() => work(2 + (index % 4))))
  const theirs = await paced((count) =>
    kubectl.run('scale', 'deployment/slider', '-n', 'default', `--replicas=${count}`, '--dry-run=server'),
  )
  report('kubectl scale --dry-run=server', spread(theirs))
  reportSooner('Slider to review, released at once', await paced((count) => move(tab, count, 0)), theirs, 3)
  reportSooner('  after resting for 50 ms', await paced((count) => move(tab, count, 50)), theirs)
  await Promise.all([tab.close(), server.stop(), api.delete(app)])
}
