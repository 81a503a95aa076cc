import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { parseQuantity } from '@/lib/core/model/quantity'
import type { Caller } from '@/lib/engine/caller'
import { request } from '@/lib/engine/readers/kube/request'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { Loop } from '@/lib/engine/runtime/loop'

/** metrics-server measures this often. */
const EVERY_MS = 15_000
const MOST_NAMESPACES = 40

export type Usage = NonNullable<AppRow['usage']>

interface PodMetrics {
  metadata: { name: string }
  containers?: { usage?: Record<string, string> }[]
}

const samples = expiringCache<[pod: string, Usage][]>('usage', EVERY_MS / 2, 2000)

/** Empty where there is no metrics API, or the caller may not read it. */
function readSamples(caller: Caller, namespace: string): Promise<[string, Usage][]> {
  return samples(`${caller.key} ${namespace}`, async () => {
    const path = `/apis/metrics.k8s.io/v1beta1/namespaces/${namespace}/pods`
    const reply = await request<{ items?: PodMetrics[] }>(caller, { path, timeoutMs: 5000 }).catch(() => undefined)
    return (reply?.body.items ?? []).map(({ metadata, containers = [] }) => {
      const total = (name: string): number =>
        containers.reduce((sum, { usage }) => sum + (parseQuantity(usage?.[name]) ?? 0), 0)
      return [`${namespace}/${metadata.name}`, { cpu: total('cpu'), memory: total('memory') }]
    })
  })
}

/** One viewer's reading of what apps use. No watch covers the metrics API, so it is polled, as that viewer. */
export class AppUsage {
  private namespaces: string[] = []
  private byApp = new Map<string, Usage>()
  /** So that a row which has not changed stays the same object. */
  private shown = new WeakMap<AppRow, AppRow>()
  private readonly loop = new Loop(() => this.measure())

  constructor(
    private readonly caller: Caller,
    /** The uid of the app of each pod in these namespaces, by `namespace/name`. */
    private readonly findApps: (namespaces: string[]) => Map<string, string | undefined>,
    private readonly wake: () => void,
  ) {}

  /** Measures the namespaces of these apps from now on. False if they are too many for that. */
  follow(apps: AppRow[]): boolean {
    const all = [...new Set(apps.map(({ namespace }) => namespace))]
    const wanted = all.slice(0, MOST_NAMESPACES)
    const isNew = wanted.some((namespace) => !this.namespaces.includes(namespace))
    this.namespaces = wanted
    if (isNew) this.loop.wake()
    return all.length === wanted.length
  }

  add(apps: AppRow[]): AppRow[] {
    return apps.map((app) => {
      const usage = this.byApp.get(app.uid)
      if (usage && !this.shown.has(app)) this.shown.set(app, { ...app, usage })
      return this.shown.get(app) ?? app
    })
  }

  close(): void {
    this.loop.close()
  }

  private async measure(): Promise<number> {
    const { caller, namespaces } = this
    const pods = (await Promise.all(namespaces.map((namespace) => readSamples(caller, namespace)))).flat()
    const apps = this.findApps(pods.length > 0 ? namespaces : [])
    this.byApp = new Map()
    this.shown = new WeakMap()
    for (const [pod, { cpu, memory }] of pods) {
      const uid = apps.get(pod)
      const before = this.byApp.get(uid ?? '') ?? { cpu: 0, memory: 0 }
      if (uid) this.byApp.set(uid, { cpu: before.cpu + cpu, memory: before.memory + memory })
    }
    this.wake()
    // The pods may still be loading.
    return Date.now() + (pods.length > 0 && apps.size === 0 ? 1000 : EVERY_MS)
  }
}
