import type { History } from '@/lib/core/features/advice/sizes'
import type { Measured } from '@/lib/core/features/usage/measured'
import { Queries, type Resolution } from '@/lib/core/features/usage/queries'
import {
  type Grid,
  HOUR,
  makeGrid,
  noValues,
  peak,
  quantile,
  sumValues,
  type Usage,
  type Values,
} from '@/lib/core/features/usage/usage'
import { type Prometheus, queryRange } from './client'

/** Two weeks by the minute. */
const FINE_POINTS = 20_160
const COARSE_POINTS = 1344
const CHART_POINTS = 360
const USUAL_WINDOW = 300
const LONGEST_WINDOW = 1800

export type Series = Pick<Usage, 'start' | 'step' | 'cpu' | 'memory' | 'pods' | 'restarts'> &
  Record<'requests' | 'limits', Partial<Usage['requests']>>

/** Reads one component's past over a range, in seconds, that ends now. */
export class HistoryReader {
  private readonly queries: Queries
  private readonly now = Date.now()
  private window?: Promise<number>

  constructor(
    private readonly prometheus: Prometheus,
    measured: Measured,
    private readonly range: number,
  ) {
    this.queries = new Queries(measured, prometheus.labels)
  }

  /** A longer window than the scrapes need would flatten the peaks. */
  private async findWindow(): Promise<number> {
    const scrapes = await queryRange(
      this.prometheus,
      this.queries.scrapesInAnHour(),
      makeGrid(this.now, this.range, 29),
    )
    const windowFor = (count: number): number => Math.ceil((2.5 * HOUR) / Math.max(count - 1, 1) / 15) * 15
    const counts = scrapes[''] ?? []
    // The interval may have been longer once. Few scrapes may also mean a gap, or a young app.
    const cautious = Math.min(windowFor(quantile(counts, 0.1)), USUAL_WINDOW)
    return Math.min(Math.max(windowFor(peak(counts)), cautious), LONGEST_WINDOW)
  }

  private async read(grid: Grid, write: (resolution: Resolution) => string): Promise<Record<string, Values>> {
    const window = await (this.window ??= this.findWindow())
    return queryRange(this.prometheus, write({ step: grid.step, window }), grid)
  }

  async forCharts(): Promise<Series> {
    const { queries } = this
    const grid = makeGrid(this.now, this.range, CHART_POINTS)
    const total = async (write: (resolution: Resolution) => string): Promise<Values> =>
      sumValues(Object.values(await this.read(grid, write)), grid)
    const [cpu, memory, pods, restarts, requests, limits] = await Promise.all([
      total((at) => queries.cpu(at)),
      total((at) => queries.memory(at)),
      total((at) => queries.pods(at)),
      total((at) => queries.restarts(at)),
      this.read(grid, () => queries.sizes('requests')),
      this.read(grid, () => queries.sizes('limits')),
    ])
    return { start: grid.start, step: grid.step, cpu, memory, pods, restarts, requests, limits }
  }

  async forReplay(over?: 'sum' | 'max'): Promise<Pick<History, 'start' | 'step' | 'cpu'>> {
    const grid = makeGrid(this.now, this.range, FINE_POINTS)
    return { start: grid.start, step: grid.step, cpu: await this.read(grid, (at) => this.queries.cpu(at, over)) }
  }

  async forAdvice(over: 'sum' | 'max'): Promise<History> {
    const { queries } = this
    const fine = makeGrid(this.now, this.range, FINE_POINTS)
    const coarse = makeGrid(this.now, this.range, COARSE_POINTS)
    const [load, pods, memory, throttled, kills] = await Promise.all([
      this.forReplay(over),
      this.read(fine, (at) => queries.pods(at)),
      this.read(coarse, (at) => queries.memory(at)),
      this.read(coarse, (at) => queries.throttled(at)),
      this.read(coarse, (at) => queries.oomKills(at)),
    ])
    return { ...load, pods: pods[''] ?? noValues(fine), memory, throttled, killed: Object.keys(kills) }
  }
}
