import { setTimeout as sleep } from 'node:timers/promises'
import { startProxy } from '@/test/proxy'
import { repeat, report, spread } from './figures'
import type { Rig } from './rig'
import { startServer } from './server'
import { Tab } from './tab'

const RUNS = 3

/** How soon a page admits that it is stale, and how soon it is right again. */
export async function measureFaults({ browser, filler, kubeconfig }: Rig): Promise<void> {
  const proxy = await startProxy(kubeconfig)
  const server = await startServer(proxy.kubeconfig)
  const tab = await Tab.open(browser, server, '/pods')
  await tab.counts(filler.pods)
  let restarts = 500
  const faults = [
    { name: 'drop', begin: proxy.down, end: proxy.up, limit: 5000 },
    { name: 'freeze', begin: proxy.freeze, end: proxy.thaw, limit: 35_000 },
  ]
  for (const { name, begin, end, limit } of faults) {
    const times = await repeat(RUNS, async (run) => {
      const began = Date.now()
      begin()
      await tab.says('Stale')
      const stale = Date.now() - began
      await filler.restart(++restarts)
      await sleep(3000 * run)
      await end()
      const returned = Date.now()
      await Promise.all([tab.shown(new RegExp(`Running${restarts}`)), tab.says('Live')])
      return { stale, right: Date.now() - returned }
    })
    const [stale, right] = [times.map((time) => time.stale), times.map((time) => time.right)]
    report(`Says stale after a ${name}`, spread(stale), { met: Math.max(...stale) <= limit, is: `${limit / 1000} s` })
    report('  right again after its end', spread(right), { met: Math.max(...right) <= 15_000, is: '15 s' })
  }
  const began = performance.now()
  await server.stop()
  report('SIGTERM with an open stream', spread([performance.now() - began]))
  await Promise.all([tab.close(), proxy.close()])
}
