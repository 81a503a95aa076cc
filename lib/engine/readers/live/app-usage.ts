import type { AppRow } from '@/lib/core/features/apps/app-rows'
import type { Usage } from '@/lib/core/features/pods/pod-sizes'
import type { Caller } from '@/lib/engine/caller'
import { Loop } from '@/lib/engine/runtime/loop'
import { EVERY_MS, MOST_NAMESPACES, readSamples } from './pod-usage'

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
    for (const {
      namespace,
      name,
      usage: { cpu, memory },
    } of pods) {
      const uid = apps.get(`${namespace}/${name}`)
      const before = this.byApp.get(uid ?? '') ?? { cpu: 0, memory: 0 }
      if (uid) this.byApp.set(uid, { cpu: before.cpu + cpu, memory: before.memory + memory })
    }
    this.wake()
    // The pods may still be loading.
    return Date.now() + (pods.length > 0 && apps.size === 0 ? 1000 : EVERY_MS)
  }
}
