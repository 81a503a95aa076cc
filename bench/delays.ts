import { get } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { createParser } from 'eventsource-parser'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import { podsTopic } from '@/lib/core/live/page-topics'
import { type Message, patchRows } from '@/lib/core/live/wire'
import { median, megabytes, quantile, repeat, report, spread } from './figures'
import { podAt } from './fill'
import type { Rig } from './rig'
import { type Server, until } from './server'
import type { Tab } from './tab'

const PROBES = 40
const CHURN = 200

/** Each probe gives the first pod a restart count that nothing else has. */
let restarts = 1000

type Probe = (arrivals: (count: number) => Promise<number[]>) => Promise<{ own: number[]; theirs: number[] }>

/** Times the same writes to kubectl's output and to whatever `arrivals` listens to. */
async function withKubectl({ kubectl, filler }: Rig, work: (probe: Probe) => Promise<void>): Promise<void> {
  const printed = new Map<number, number>()
  const { name } = podAt(0)
  let lines = 0
  const stop = kubectl.watch((line) => {
    lines++
    if (line.includes(name)) printed.set(Number(line.split(/\s+/)[4]), Date.now())
  })
  await until(() => lines > filler.pods)
  await work(async (arrivals) => {
    const pairs = await repeat(PROBES, async () => {
      const count = ++restarts
      const arrived = arrivals(count)
      await sleep(150)
      const sent = Date.now()
      await filler.restart(count)
      const own = (await arrived).map((at) => at - sent)
      await until(() => printed.has(count))
      return { own, theirs: printed.get(count)! - sent }
    })
    return { own: pairs.flatMap(({ own }) => own), theirs: pairs.map(({ theirs }) => theirs) }
  }).finally(stop)
}

/** A reader of the page's own stream, with the page's own topics. */
function viewer({ url, token }: Server): { rows: PodRow[]; seen: Map<number, number>; leave(): void } {
  const topics = JSON.stringify([podsTopic({}), { ...podsTopic({}), type: 'pod-usage' }, { type: 'nodes' }])
  const state = { rows: [] as PodRow[], seen: new Map<number, number>(), leave: () => void request.destroy() }
  const parser = createParser({
    onEvent({ data }) {
      const patch = (JSON.parse(data) as Message).updates.find(({ topic }) => topic === 0)?.patch
      if (!patch) return
      state.rows = patchRows(state.rows, patch) as PodRow[]
      if (!state.seen.has(state.rows[0]!.restarts)) state.seen.set(state.rows[0]!.restarts, Date.now())
    },
  })
  const options = { headers: { authorization: `Bearer ${token}` }, agent: false }
  const request = get(`${url}/api/stream?${new URLSearchParams({ topics })}`, options, (reply) =>
    reply
      .setEncoding('utf8')
      .on('data', parser.feed)
      .on('error', () => {}),
  )
  return state
}

async function measureViewers({ filler }: Rig, server: Server, probe: Probe, crowd: number): Promise<void> {
  const viewers = Array.from({ length: crowd }, () => viewer(server))
  await until(() => viewers.every(({ rows }) => rows.length > 0))
  const { own, theirs } = await probe(async (count) => {
    await until(() => viewers.every(({ seen }) => seen.has(count)))
    return viewers.map(({ seen }) => seen.get(count)!)
  })
  const [ours, baseline] = [quantile(own, 0.95), quantile(theirs, 0.95)]
  report(
    `${crowd} viewers, p95`,
    `${ours} ms; kubectl ${baseline} ms`,
    crowd === 200 ? { met: ours <= 1.5 * baseline, is: 'at most 1.5×' } : undefined,
  )

  const stop = filler.churn(CHURN)
  await sleep(10_000)
  await stop()
  await filler.restart(++restarts)
  await until(() => viewers.every(({ seen }) => seen.has(restarts)))
  const fresh: PodRow[] = (await server.api('/api/v1/pods')).body.pods
  const text = (rows: PodRow[]): string => rows.map(({ uid, status, restarts }) => uid + status + restarts).join()
  const right = viewers.filter(({ rows }) => text(rows) === text(fresh.slice(0, rows.length))).length
  const watches = await server.metric('trimtab_watches{kind="Pod"}')
  report('  after 10 s of churn', `${right} right, on ${watches} pod watch`, {
    met: right === crowd && watches === 1,
    is: 'all, on one',
  })
  for (const { leave } of viewers) leave()
}

/** How long a change takes to reach the screen, beside `kubectl get pods -w`. */
export function measureDelays(rig: Rig, server: Server, tab: Tab): Promise<void> {
  return withKubectl(rig, async (probe) => {
    for (const rate of [0, CHURN]) {
      const stop = rate ? rig.filler.churn(rate) : async () => 0
      const { own, theirs } = await probe(async (count) => [await tab.shown(new RegExp(`Running${count}`))])
      const within = rate ? 25 : 17
      const target = { met: median(own) - median(theirs) <= within, is: `within ${within} ms` }
      report(
        `Change on screen, ${Math.round(await stop())} a second`,
        `${spread(own)}; kubectl ${spread(theirs)}`,
        target,
      )
    }
    // The browser would only take the processor from the viewers' one process.
    const url = tab.page.url()
    await tab.page.goto('about:blank')
    for (const crowd of [200, 1000]) await measureViewers(rig, server, probe, crowd)
    await tab.page.goto(url)
  })
}

export async function measureSoak({ filler }: Rig, tab: Tab, minutes: number): Promise<void> {
  const stop = filler.churn(CHURN)
  const heaps = await repeat(minutes, () => sleep(60_000).then(() => tab.heap()))
  report(`Tab’s heap, ${Math.round(await stop())} changes a second`, `each minute: ${heaps.map(megabytes).join(', ')}`)
}
