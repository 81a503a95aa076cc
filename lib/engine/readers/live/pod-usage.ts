import type { Usage } from '@/lib/core/features/pods/pod-sizes'
import type { UsageGap } from '@/lib/core/live/topics'
import { POD } from '@/lib/core/model/kinds'
import { parseQuantity } from '@/lib/core/model/quantity'
import type { Row } from '@/lib/core/model/row'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { request } from '@/lib/engine/readers/kube/request'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { Loop } from '@/lib/engine/runtime/loop'
import { findOpenWatch } from './source'

/** metrics-server measures this often. */
export const EVERY_MS = 15_000
export const MOST_NAMESPACES = 40
/** The metrics API has no pages, so a larger cluster is never read in one piece. */
const MOST_PODS = 20_000

interface PodMetrics {
  metadata: { namespace: string; name: string }
  containers?: { usage?: Record<string, string> }[]
}

interface Sample {
  namespace: string
  name: string
  usage: Usage
}

const samples = expiringCache<Sample[]>('usage', EVERY_MS / 2, 2000)

/** Empty where there is no metrics API, or the caller may not read it. With no namespace, of the whole cluster. */
export function readSamples(caller: Caller, within = ''): Promise<Sample[]> {
  return samples(`${caller.key} ${within}`, async () => {
    const path = `/apis/metrics.k8s.io/v1beta1/${within && `namespaces/${within}/`}pods`
    const reply = await request<{ items?: PodMetrics[] }>(caller, { path, timeoutMs: 5000 }).catch(() => undefined)
    return (reply?.body.items ?? []).map(({ metadata: { namespace, name }, containers = [] }) => {
      const total = (measure: string): number =>
        containers.reduce((sum, { usage }) => sum + (parseQuantity(usage?.[measure]) ?? 0), 0)
      return { namespace, name, usage: { cpu: total('cpu'), memory: total('memory') } }
    })
  })
}

/** One viewer's reading of what pods use. No watch covers the metrics API, so it is polled, as that viewer. */
export class PodUsage {
  measured = false
  gap?: UsageGap
  private namespaces?: Set<string>
  private byPlace = new Map<string, Map<string, Usage>>()
  private readonly loop = new Loop(() => this.measure())

  constructor(
    private readonly caller: Caller,
    private readonly onMeasured: () => void,
  ) {}

  /** Measures these namespaces from now on. */
  follow(namespaces: Iterable<string>): void {
    const [before, now] = [this.namespaces, new Set(namespaces)]
    this.namespaces = now
    if (!before || [...now].some((namespace) => !before.has(namespace))) this.loop.wake()
  }

  of({ namespace, name }: Row): Usage | undefined {
    return this.byPlace.get(namespace)?.get(name)
  }

  close(): void {
    this.loop.close()
  }

  private async measure(): Promise<number> {
    const { caller } = this
    const namespaces = [...this.namespaces!]
    const many = namespaces.length > MOST_NAMESPACES
    const pods = findOpenWatch(watcherFor(caller), POD)
    const whole = many && pods && !pods.loading && pods.rows.size <= MOST_PODS ? await readSamples(caller) : []
    const each = whole.length > 0 ? [] : namespaces.slice(0, MOST_NAMESPACES).map((one) => readSamples(caller, one))
    const all = [whole, ...(await Promise.all(each))].flat()
    this.byPlace = new Map()
    for (const { namespace, name, usage } of all)
      this.byPlace.set(namespace, (this.byPlace.get(namespace) ?? new Map()).set(name, usage))
    this.gap = all.length === 0 && namespaces.length > 0 ? 'none' : many && whole.length === 0 ? 'partial' : undefined
    this.measured = true
    this.onMeasured()
    return Date.now() + EVERY_MS
  }
}
