import { dequal } from 'dequal'
import { WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { type AppRow, appRows } from '@/lib/core/features/apps/app-rows'
import type { WorkloadRow } from '@/lib/core/features/apps/workload-row'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { Loading, TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { LiveStatus } from '@/lib/core/live/wire'
import { POD } from '@/lib/core/model/kinds'
import { appKinds } from '@/lib/core/model/owner'
import { matchesText } from '@/lib/core/model/words'
import { OWNERS } from '@/lib/core/registry'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { discover, findResource } from '@/lib/engine/readers/kube/discovery'
import { cutWindow, type Grant, sharedGrant, SharedState } from './feed'
import { listableScope, mayNotList, type Scope } from './scope'
import { combinedStatus, Source } from './source'

const REGROUP_MS = 100

/** All apps in a scope, grouped again soon after anything that they show has changed. */
class AppList extends SharedState {
  readonly lingerMs = 30_000
  private readonly workloads: Source<WorkloadRow>[]
  private readonly pods?: Source<PodRow>
  private readonly failing = new Map<string, PodRow>()
  private apps?: AppRow[]
  private previous = new Map<string, AppRow>()
  private timer?: NodeJS.Timeout

  constructor(watcher: Caller, scopes: Scope[], podScope: Scope | undefined) {
    super()
    // At once, so that a list that has just become whole is never read in part.
    const status = (): void => this.regroup()
    const row = (before?: WorkloadRow, after?: WorkloadRow): unknown => before !== after && this.regroupSoon()
    this.workloads = scopes.map((scope) => new Source(watcher, scope, { row, status }))
    this.pods =
      podScope && new Source(watcher, podScope, { row: (before, after) => this.notePod(before, after), status })
    for (const pod of this.pods?.rows(({ health }) => health === 'failing') ?? []) this.failing.set(pod.uid, pod)
  }

  /** The apps do not wait for the pods, which only add why one is failing. */
  loading(): Loading | undefined {
    const loading = this.workloads.flatMap((source) => source.loading() ?? [])
    return loading.length > 0 ? { loaded: loading.reduce((sum, { loaded }) => sum + loaded, 0) } : undefined
  }

  rows(): AppRow[] {
    const failure = this.workloads.map((source) => source.failure())
    if (failure.every(Boolean)) throw failure[0]
    return (this.apps ??= this.group())
  }

  status(): LiveStatus {
    const served = [...this.workloads, ...(this.pods ? [this.pods] : [])].filter(
      (source) => ![403, 404].includes(source.failure()?.status ?? 0),
    )
    return combinedStatus(served.map((source) => source.status()))
  }

  close(): void {
    clearTimeout(this.timer)
    for (const source of [...this.workloads, this.pods]) source?.close()
  }

  private group(): AppRow[] {
    const troubles = new Map([...this.failing.values()].map((pod) => [`${pod.namespace}/${pod.workload}`, pod.status]))
    const all = this.workloads.flatMap((source) => source.rows())
    const apps = appRows({ owners: OWNERS }, all, ({ namespace, kind, name }) =>
      troubles.get(`${namespace}/${kind}/${name}`),
    ).map((app) => {
      const old = this.previous.get(app.uid)
      return old && dequal(old, app) ? old : app
    })
    this.previous = new Map(apps.map((app) => [app.uid, app]))
    return apps
  }

  private notePod(before: PodRow | undefined, after: PodRow | undefined): void {
    if (before === after || (before?.health !== 'failing' && after?.health !== 'failing')) return
    if (after?.health === 'failing') this.failing.set(after.uid, after)
    else this.failing.delete(before!.uid)
    this.regroupSoon()
  }

  private regroupSoon(): void {
    this.timer ??= setTimeout(() => this.regroup(), REGROUP_MS)
  }

  private regroup(): void {
    clearTimeout(this.timer)
    this.timer = this.apps = undefined
    this.wake()
  }
}

export async function grantApps(caller: Caller, topic: TopicOf<'apps'>): Promise<Grant<TopicValues['apps']>> {
  const { resources } = await discover(caller)
  const kinds = [...WORKLOAD_KINDS, ...appKinds({ owners: OWNERS }).map(({ kind }) => kind)].filter((kind) =>
    findResource(resources, kind),
  )
  const [podScope, ...found] = await Promise.all(
    [POD, ...kinds].map((kind) => listableScope(caller, kind, topic.namespace)),
  )
  const scopes = found.filter((scope) => scope !== undefined)
  if (scopes.length === 0) throw mayNotList('Deployments or other workloads', topic.namespace)
  const hiddenKinds = kinds.filter((_, index) => !found[index]).map(({ kind }) => kind)
  const watcher = watcherFor(caller)
  const hasText = matchesText(topic.text)
  return sharedGrant(
    JSON.stringify(['apps', watcher.key, scopes, podScope]),
    () => new AppList(watcher, scopes, podScope),
    (list) => {
      const loading = list.loading()
      const matching = list.rows().filter((app) => hasText(app.name, app.namespace, app.kind))
      // A small cluster is shown whole, so that rows do not regroup before the reader's eyes.
      if (loading && loading.loaded === 0) return undefined
      const counts = { failing: 0, progressing: 0, ok: 0, stopped: 0 }
      for (const { health } of matching) counts[health]++
      const shown = topic.health ? matching.filter(({ health }) => health === topic.health) : matching
      return { ...cutWindow(shown, topic), counts, loading, hiddenKinds }
    },
  )
}
