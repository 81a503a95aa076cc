import { setImmediate as nextTurn } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { Advice, AdviceRequest } from '@/lib/core/features/advice/advice'
import { advise } from '@/lib/core/features/advice/advise'
import type { Work } from '@/lib/core/features/advice/replay'
import { readSituation, readStartupSeconds, sharesLoad } from '@/lib/core/features/advice/situation'
import { findPrometheus } from '@/lib/core/features/usage/find-prometheus'
import { type Measured, podTotal, readMeasured } from '@/lib/core/features/usage/measured'
import { Queries } from '@/lib/core/features/usage/queries'
import { HOUR, makeGrid, type RecordedCpu, type Usage } from '@/lib/core/features/usage/usage'
import { changeMatcher } from '@/lib/core/live/change-filter'
import type { Facts } from '@/lib/core/model/facts'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import { listChanges } from '@/lib/engine/changes/history'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { readRecentUsage } from '@/lib/engine/readers/live/recent-usage'
import {
  configuredPrometheus,
  type Prometheus,
  proxiedPrometheus,
  queryRange,
} from '@/lib/engine/readers/prometheus/client'
import { HistoryReader, type Series } from '@/lib/engine/readers/prometheus/history'
import type { PrometheusConfig } from '@/lib/engine/runtime/config'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import type { Caller } from './caller'
import type { EngineContext } from './context'

export interface PrometheusSettings {
  entries: (PrometheusConfig & { synthetic?: boolean })[]
  /** Whether to look for one in a cluster that has no entry. */
  discover: boolean
}

export interface UsageRequest {
  target: Target
  component?: string
  /** In seconds. */
  range: number
}

const SLICE_MS = 5
const PROBE_MS = 5000
const AT_ONCE = 2
const MOST_WAITING = 20
const MOST_MARKS = 100

/** A server, or why there is none. */
const discovered = expiringCache<Prometheus | string>('prometheus', 60_000, 2000)

/** Gives way every few milliseconds, so that streams and other requests go on. */
export async function runInSlices<T>(work: Work<T>): Promise<T> {
  for (let since = performance.now(); ;) {
    const { done, value } = work.next()
    if (done) return value
    if (performance.now() - since < SLICE_MS) continue
    await nextTurn()
    since = performance.now()
  }
}

/** Answers from an app's past: its charts, its load for a replay, and advice. */
export class Advisor {
  private readonly queue = pLimit(AT_ONCE)

  constructor(
    private readonly context: EngineContext,
    private readonly settings = (): PrometheusSettings => ({ entries: [], discover: true }),
  ) {}

  async usage(caller: Caller, { target, component, range }: UsageRequest): Promise<Usage> {
    const measured = await this.read(caller, (facts) => readMeasured(facts, target, component))
    const found = await this.find(caller, measured)
    const series: Series =
      typeof found === 'string'
        ? { ...(await readRecentUsage(caller, measured, range)), requests: {}, limits: {} }
        : await new HistoryReader(found, measured, range).forCharts()
    const sizes = (side: 'requests' | 'limits'): Usage['requests'] => {
      const today = (name: 'cpu' | 'memory'): Usage['cpu'] =>
        series.cpu.map(() => podTotal(measured.containers, side, name) ?? null)
      return { cpu: series[side].cpu ?? today('cpu'), memory: series[side].memory ?? today('memory') }
    }
    const concernsApp = changeMatcher({ namespace: measured.namespace, app: measured.app })
    const { changes } = await listChanges(this.context, caller, concernsApp)
    return {
      ...series,
      ...(typeof found === 'string'
        ? { source: { type: 'metrics-server', name: 'metrics-server' }, note: found }
        : { source: found.source }),
      component: measured.component,
      components: measured.components,
      requests: sizes('requests'),
      limits: sizes('limits'),
      changes: changes
        .filter(({ state }) => !['scheduled', 'awaiting-merge', 'cancelled'].includes(state))
        .map(({ id, summary, at, createdAt }) => ({ id, summary, at: at ?? createdAt }))
        .filter(({ at }) => Date.parse(at) >= series.start * 1000)
        .slice(0, MOST_MARKS),
    }
  }

  async recordedCpu(caller: Caller, { target, component, range }: UsageRequest): Promise<RecordedCpu> {
    const { measured, startupSeconds } = await this.read(caller, (facts) => {
      const measured = readMeasured(facts, target, component)
      return { measured, startupSeconds: readStartupSeconds(facts, measured.workload) }
    })
    const prometheus = await this.find(caller, measured)
    if (typeof prometheus === 'string') return { start: 0, step: 0, containers: {}, startupSeconds, note: prometheus }
    const { cpu, ...times } = await new HistoryReader(prometheus, measured, range).forReplay()
    const rounded = Object.entries(cpu).map(([name, values]) => [
      name,
      values.map((cores) => cores && Number(cores.toFixed(4))),
    ])
    return { source: prometheus.source, ...times, containers: Object.fromEntries(rounded), startupSeconds }
  }

  async advise(caller: Caller, { target, component, range, timeZone }: AdviceRequest): Promise<Advice> {
    const situation = await this.read(caller, (facts) => readSituation(facts, target, component))
    const prometheus = await this.find(caller, situation.measured)
    if (typeof prometheus === 'string') throw new Problem(409, 'no-prometheus', prometheus)
    if (this.queue.pendingCount >= MOST_WAITING) {
      throw new Problem(429, 'busy', 'Much advice is being worked out already. Try again shortly.')
    }
    return this.queue(async () => {
      const reader = new HistoryReader(prometheus, situation.measured, range)
      const history = await reader.forAdvice(sharesLoad(situation) ? 'sum' : 'max')
      return { ...(await runInSlices(advise(situation, history, timeZone))), source: prometheus.source }
    })
  }

  private read<T>(caller: Caller, work: (facts: Facts) => T): Promise<T> {
    return readFacts(this.context.known(), caller, work)
  }

  private async find(caller: Caller, measured: Measured): Promise<Prometheus | string> {
    const { entries, discover } = this.settings()
    const entry = entries.find(({ cluster }) => cluster === caller.cluster) ?? entries.find(({ cluster }) => !cluster)
    if (entry) return configuredPrometheus(entry)
    if (!discover) return 'The sandbox has no Prometheus. Start it with --sandbox-prometheus to get one.'
    return discovered(`${caller.key} ${measured.namespace}`, () => this.discover(caller, measured))
  }

  private async discover(caller: Caller, measured: Measured): Promise<Prometheus | string> {
    const servers = await this.read(caller, findPrometheus)
    const probe = new Queries(measured).probe()
    const tried = await Promise.all(
      servers.map(async (server) => {
        if (!server.allowed) return `You may not query ${server.name}: that needs "get" on services/proxy there.`
        const prometheus = proxiedPrometheus(caller, server)
        return queryRange(prometheus, probe, makeGrid(Date.now(), HOUR, 1), PROBE_MS).then(
          (series) => (series[''] ? prometheus : `${server.name} has no container metrics of ${measured.namespace}.`),
          errorMessage,
        )
      }),
    )
    const [why = 'No Prometheus was found in this cluster.'] = tried
    return (
      tried.find((one) => typeof one !== 'string') ?? `${why} Name one under "prometheus" in Trimtab's configuration.`
    )
  }
}
