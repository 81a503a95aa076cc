import { podAt } from './fill'
import { median, megabytes, repeat, report, reportSooner, spread } from './figures'
import { firstRows, type Rig } from './rig'
import { type Server, startServer, until } from './server'
import { Tab } from './tab'

/** Past this size, one cold list takes about a minute, and kubectl's --sort-by holds every pod in memory. */
const LARGE = 50_000
const warmAt = new Map<number, number>()

async function measureCold(rig: Rig, runs: number): Promise<number[]> {
  return repeat(runs, async () => {
    const server = await startServer(rig.kubeconfig)
    return (await firstRows({ ...rig, runs: 1 }, server, '/pods').finally(() => server.stop()))[0]!
  })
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

/** First row, filter, sort and memory at the cluster's present size. `more` runs while the server is warm. */
export async function measureLists(
  rig: Rig,
  more: (server: Server, tab: Tab) => Promise<void>,
): Promise<() => Promise<void>> {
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
  // Loads the page's code, and no pods.
  await (await Tab.open(browser, server, '/pods?namespace=default')).page.getByText('No pods').waitFor()
  await Promise.all(browser.contexts().map((context) => context.close()))
  const idle = await server.heap()
  const began = performance.now()
  const tab = await Tab.open(browser, server, '/pods')
  await tab.counts(pods)
  report('All pods counted, cold server', spread([performance.now() - began]))

  const warm = await firstRows(rig, server, '/pods')
  reportSooner('First row, warm server', warm, listed, pods === 10_000 ? 5 : undefined)
  warmAt.set(pods, median(warm))
  const growth = median(warm) / (warmAt.get(10_000) ?? NaN)
  if (pods > LARGE && warmAt.has(10_000))
    report('  against 10,000 pods', `${growth.toFixed(2)}×`, { met: growth <= 2, is: 'at most 2×' })
  await measureFilters(rig, tab, listed)

  const [script, tabHeap, held] = [await tab.scriptBytes(), await tab.heap(), (await server.heap()) - idle]
  report('Script for /pods', `${Math.round(script / 1000)} kB`, { met: script < 250_000, is: 'under 250 kB' })
  report('Tab’s heap', megabytes(tabHeap), { met: tabHeap < 30e6, is: 'under 30 MB' })
  const each = { met: held / pods <= 2000, is: 'at most 2 kB' }
  report(
    'Server’s heap above idle',
    `${megabytes(held)}, ${Math.round(held / pods)} B a pod`,
    pods >= 10_000 ? each : undefined,
  )
  await more(server, tab)
  await tab.close()

  return async () => {
    await until(async () => (await server.metric('trimtab_watches{kind="Pod"}')) === 0, 1000)
    report(
      `Server’s heap after ${pods.toLocaleString('en')} pods`,
      `${megabytes(await server.heap())} once the viewers left; idle was ${megabytes(idle)}`,
    )
    await server.stop()
  }
}
