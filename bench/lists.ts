import { podAt } from './fill'
import { median, quantile, megabytes, repeat, report, reportSooner, spread, timed } from './figures'
import { firstRows, type Rig } from './rig'
import { type Server, startServer } from './server'
import { Tab } from './tab'
import { stream } from '@/lib/engine/readers/kube/request'
import { contextCaller } from '@/lib/engine/readers/kube/context-caller'
import { openClusters } from '@/lib/engine/readers/kube/clusters'

/** Past this size, one cold list takes about a minute, and kubectl's --sort-by holds every pod in memory. */
const LARGE = 50_000
const warmAt = new Map<number, number>()

async function measureCold(rig: Rig, runs: number): Promise<number[]> {
  return repeat(runs, async () => {
    const server = await startServer(rig.kubeconfig)
    return (await firstRows({ ...rig, runs: 1 }, server, '/pods').finally(() => server.stop()))[0]!
  })
}

/** The list as JSON, in pages of Trimtab's size, read to their end and not parsed. */
async function download(kubeconfig: string): Promise<void> {
  const caller = contextCaller(openClusters([kubeconfig]))
  let next: string | undefined
  do {
    const body = await stream(caller, { path: '/api/v1/pods', query: { limit: 1000, continue: next } })
    let head = ''
    for await (const chunk of body) if (head.length < 2000) head += chunk.subarray(0, 2000)
    next = /"continue":"([^"]+)"/.exec(head)?.[1]
  } while (next)
}

/** Frames while the map is scrolled, and pods change beneath it. */
async function measureMap({ browser, filler }: Rig, server: Server): Promise<void> {
  const tab = await Tab.open(browser, server, '/pods?view=map&by=app')
  await tab.page.waitForSelector('[role=application][aria-busy=false]')
  const stop = filler.churn(50)
  const frames: number[] = await tab.page.evaluate(`(async () => {
    const [map, times] = [document.querySelector('[role=application]'), []]
    for (let last = await new Promise(requestAnimationFrame); times.length < 200; ) {
      map.scrollTop = (times.length * 40) % map.scrollHeight
      const now = await new Promise(requestAnimationFrame)
      times.push(now - last)
      last = now
    }
    return times
  })()`)
  await stop()
  report(
    'A frame of the map, scrolling',
    `${median(frames).toFixed(1)} ms (p95 ${quantile(frames, 0.95).toFixed(1)}, n=200)`,
  )
  await tab.close()
}

async function measureFilters({ filler, kubectl, runs }: Rig, tab: Tab, listed: number[]): Promise<void> {
  const first = new RegExp(podAt(0).name)
  const target = filler.pods >= 10_000 ? 20 : undefined
  const filtered = await repeat(runs, async (run) => {
    const { app } = podAt(filler.pods - 1 - 60 * run)
    return tab.filter(app, new RegExp(app)).finally(() => tab.filter('', first))
  })
  const header = (title: string): string =>
    `[...document.querySelectorAll('[role=columnheader] button')].find((b) => b.textContent === '${title}').click()`
  const sorted = await repeat(runs, async (run) => {
    // A filter that all pods pass, and that differs each time, so that no sorted list is reused.
    await tab.filter(`team${' '.repeat(run)}`, first)
    await tab.counts(filler.pods)
    const time = await tab.time(header('Status'), /ContainerCreating/)
    await tab.time(header('Namespace'), first)
    return time
  })
  await tab.filter('', first)
  const large = filler.pods > LARGE
  const grepped = large ? listed : await repeat(runs, () => kubectl.time('| grep app-00001'))
  const theirSort = large ? listed : await repeat(runs, () => kubectl.time('--sort-by=.status.phase'))
  if (!large) report('kubectl | grep; --sort-by', `${spread(grepped)}; ${spread(theirSort)}`)
  reportSooner('Filter', filtered, grepped, target)
  reportSooner('Sort', sorted, theirSort, target)
}

/** The heap of a server that shows the pods of an empty cluster. */
export async function measureIdle({ browser, kubeconfig }: Rig): Promise<number> {
  const server = await startServer(kubeconfig)
  const tab = await Tab.open(browser, server, '/pods')
  await tab.says('Live')
  const heap = await server.heap()
  report('Server’s heap, idle', megabytes(heap))
  await Promise.all([tab.close(), server.stop()])
  return heap
}

/** First row, filter, sort and memory at the cluster's present size. `more` runs while the server is warm. */
export async function measureLists(
  rig: Rig,
  idle: number,
  more: (server: Server, tab: Tab) => Promise<void>,
): Promise<void> {
  const { browser, filler, kubectl, runs } = rig
  const { pods } = filler
  const listed = await repeat(pods > LARGE ? 1 : runs, () => kubectl.time())
  report('kubectl get pods -A', spread(listed))
  reportSooner(
    'First row, cold server',
    await measureCold(rig, Math.min(runs, 3)),
    listed,
    pods >= 10_000 ? 1 : undefined,
  )

  const server = await startServer(rig.kubeconfig)
  const began = performance.now()
  const tab = await Tab.open(browser, server, '/pods')
  await tab.counts(pods)
  const counted = performance.now() - began
  const downloaded = await timed(() => download(rig.kubeconfig))
  const [sooner, slower] = [median(listed) / counted, counted / downloaded]
  report('Only downloading the list as JSON', spread([downloaded]))
  report(
    'All pods counted, cold server',
    `${spread([counted])}, ${sooner.toFixed(1)}× sooner, ${slower.toFixed(2)}× the download`,
    pods > LARGE ? { met: sooner >= 4 || slower <= 1.2, is: '4×, or 1.2× the download' } : undefined,
  )

  const warm = await firstRows(rig, server, '/pods')
  reportSooner('First row, warm server', warm, listed, pods === 10_000 ? 30 : undefined)
  reportSooner('  in a browser at rest', await firstRows(rig, server, '/pods', 1000), listed)
  warmAt.set(pods, median(warm))
  const growth = median(warm) / (warmAt.get(10_000) ?? NaN)
  if (pods > LARGE && warmAt.has(10_000))
    report('  against 10,000 pods', `${growth.toFixed(2)}×`, { met: growth <= 2, is: 'at most 2×' })
  await measureFilters(rig, tab, listed)

  const [script, tabHeap, held] = [await tab.scriptBytes(), await tab.heap(), (await server.heap()) - idle]
  report('Script for /pods', `${Math.round(script / 1000)} kB`, { met: script < 200_000, is: 'under 200 kB' })
  report('Tab’s heap', megabytes(tabHeap), { met: tabHeap < 30e6, is: 'under 30 MB' })
  const each = { met: held / pods <= 2000, is: 'at most 2 kB' }
  report(
    'Server’s heap above idle',
    `${megabytes(held)}, ${Math.round(held / pods)} B a pod`,
    pods >= 10_000 ? each : undefined,
  )
  await measureMap(rig, server)
  await more(server, tab)
  await tab.close()
  await server.stop()
}
