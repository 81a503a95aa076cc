import { dequal } from 'dequal'
import { LONE_APP_KINDS } from '@/lib/core/features/apps/app'
import { AppIndex, type AutoscalerRow, type EntryRow, linkApps, type Links } from '@/lib/core/features/apps/app-links'
import { orderApps } from '@/lib/core/features/apps/app-order'
import { type AppRow, appRows, STUCK } from '@/lib/core/features/apps/app-rows'
import type { WorkloadRow } from '@/lib/core/features/apps/workload-row'
import {
  emptyService,
  findStrayServices,
  selectsLabels,
  type ServiceRow,
} from '@/lib/core/features/diagnosis/empty-service'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { Loading, TopicOf, TopicValues } from '@/lib/core/live/topics'
import type { LiveStatus } from '@/lib/core/live/wire'
import { HTTP_ROUTE, INGRESS, ROUTE } from '@/lib/core/model/entry-kinds'
import { HPA, POD, qualifiedName, SERVICE } from '@/lib/core/model/kinds'
import { appKinds, type Owner } from '@/lib/core/model/owner'
import type { Row } from '@/lib/core/model/row'
import { matchesText } from '@/lib/core/model/words'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { discover, findResource } from '@/lib/engine/readers/kube/discovery'
import type { Knowledge } from '@/lib/engine/readers/kube/read-facts'
import { Diagnoses } from './app-diagnoses'
import { AppUsage } from './app-usage'
import { cutWindow, type Feed, type Grant, sharedGrant, SharedState } from './feed'
import { findOwnPods, ownPodsRow, type ResourceRow } from './own-pod-rows'
import { PodSource } from './pod-source'
import { chooseWatcher, listableScope, mayNotList, type Scope } from './scope'
import { combinedStatus, Source } from './source'

const REGROUP_MS = 100

/** An evicted pod lingers long after it has been replaced, and has no trouble. */
function isTroubled(pod?: PodRow): pod is PodRow {
  return pod?.health === 'failing' && pod.trouble !== undefined
}

function describeTrouble({ status, trouble }: PodRow): string {
  return /^(Running|Pending)$/.test(status) ? trouble!.headline : `${status}: ${trouble!.headline}`
}

/** All apps in a scope, grouped again soon after anything that they show has changed. */
class AppList extends SharedState {
  readonly lingerMs = 30_000
  private readonly workloads: Source<ResourceRow>[]
  private readonly pods?: PodSource
  private readonly services?: Source<ServiceRow>
  private readonly entries: Source<EntryRow>[]
  private readonly autoscalers: Source<AutoscalerRow>[]
  private indexed = new AppIndex([], [])
  /** Since when each app has been short of pods for no cause that the rows show. */
  unexplained = new Map<AppRow, number>()
  private shortSince?: Map<string, number>
  private readonly failing = new Map<string, PodRow>()
  /** Where an operator makes pods itself, so that any pod's change may show. */
  private ownPodPlaces = new Set<string>()
  private apps?: AppRow[]
  private groupedWith?: string
  private previous = new Map<string, AppRow>()
  private timer?: NodeJS.Timeout

  constructor(
    private readonly owners: readonly Owner[],
    watcher: Caller,
    scopes: [Caller, Scope][],
    podScope?: Scope,
    serviceScope?: Scope,
    linkScopes: Scope[] = [],
  ) {
    super()
    // At once, so that a list that has just become whole is never read in part. Most kinds have no rows to add.
    const status = (): void => (this.timer || this.groupedWith !== this.wholeLists() ? this.regroup() : this.wake())
    const row = (before?: Row, after?: Row): unknown => before !== after && this.regroupSoon()
    this.workloads = scopes.map(([by, scope]) => new Source<ResourceRow>(by, scope, { row, status }))
    this.services = serviceScope && new Source(watcher, serviceScope, { row, status })
    this.entries = linkScopes.flatMap((scope) =>
      scope.kind === HPA ? [] : new Source<EntryRow>(watcher, scope, { row, status }),
    )
    this.autoscalers = linkScopes.flatMap((scope) =>
      scope.kind === HPA ? new Source<AutoscalerRow>(watcher, scope, { row, status }) : [],
    )
    this.pods =
      podScope &&
      new PodSource(watcher, podScope, {
        row: (before, after) => this.notePod(before, after),
        // A page of the pods' first list changes no app, but for the troubled pods on it, which `notePod` hears of.
        status: () => (this.pods?.source.loading() ? this.wake() : status()),
      })
    for (const pod of this.pods?.rows(isTroubled) ?? []) this.failing.set(pod.uid, pod)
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

  index(): AppIndex {
    this.rows()
    return this.indexed
  }

  links(): Links {
    return {
      services: this.services?.rows() ?? [],
      entries: this.entries.flatMap((source) => source.rows()),
      autoscalers: this.autoscalers.flatMap((source) => source.rows()),
    }
  }

  /** The uid of each pod's app, by `namespace/name`. */
  findPodApps(namespaces: string[]): Map<string, string | undefined> {
    const wanted = new Set(namespaces)
    const pods = wanted.size > 0 ? (this.pods?.source.rows(({ namespace }) => wanted.has(namespace)) ?? []) : []
    return new Map(
      pods.map((pod) => [`${pod.namespace}/${pod.name}`, this.indexed.owning(pod.namespace, pod.workload)?.uid]),
    )
  }

  status(): LiveStatus {
    const served = [...this.workloads, ...(this.pods ? [this.pods.source] : [])].filter(
      (source) => ![403, 404].includes(source.failure()?.status ?? 0),
    )
    return combinedStatus(served.map((source) => source.status()))
  }

  close(): void {
    clearTimeout(this.timer)
    for (const source of [...this.workloads, ...this.entries, ...this.autoscalers, this.pods, this.services])
      source?.close()
  }

  /** All that grouping takes from its sources beside their rows. */
  private wholeLists(): string {
    return `${!this.loading()} ${!this.pods?.source.loading() && !this.pods?.source.failure()}`
  }

  private group(): AppRow[] {
    this.groupedWith = this.wholeLists()
    const all = this.workloads.flatMap((source) => source.rows())
    const troubles = new Map(this.findEmptyServices(all.filter(({ kind }) => kind !== 'Job')))
    for (const pod of this.failing.values()) troubles.set(`${pod.namespace}/${pod.workload}`, describeTrouble(pod))
    const plain = appRows(
      { owners: this.owners },
      [...all, ...this.sumUpOwnPods(all, troubles)],
      ({ namespace, kind, name }) => troubles.get(`${namespace}/${kind}/${name}`),
    )
    this.indexed = new AppIndex(plain, all)
    const apps = linkApps(plain, this.indexed, this.links()).map((app) => {
      const old = this.previous.get(app.uid)
      return old && dequal(old, app) ? old : app
    })
    this.previous = new Map(apps.map((app) => [app.uid, app]))
    const short = apps.filter(
      ({ health, note, components }) => note === STUCK || (health === 'progressing' && components.length > 0),
    )
    // Those that are short at the first look may have been so for long.
    const now = this.shortSince ? Date.now() : 0
    this.unexplained = new Map(short.map((app) => [app, this.shortSince?.get(app.uid) ?? now]))
    if (!this.loading()) this.shortSince = new Map([...this.unexplained].map(([{ uid }, since]) => [uid, since]))
    return apps
  }

  /** A row for each resource whose operator makes its pods itself. Their troubles are added to the others. */
  private sumUpOwnPods(rows: ResourceRow[], troubles: Map<string, string>): WorkloadRow[] {
    const source = this.pods?.source
    const resources = rows.filter((row) => row.ownPods && source?.covers(row))
    const places = (this.ownPodPlaces = new Set(resources.map(({ namespace }) => namespace)))
    if (!source || places.size === 0 || source.loading() || source.failure()) return []
    const near = source.rows(({ namespace }) => places.has(namespace))
    return resources.map((resource) => {
      const pods = findOwnPods(resource, near)
      const row = ownPodsRow(resource, pods)
      const troubled = pods.find(({ uid }) => this.failing.has(uid))
      if (troubled)
        troubles.set(`${row.namespace}/${row.kind}/${row.name}`, describeTrouble(this.failing.get(troubled.uid)!))
      return row
    })
  }

  private findEmptyServices(workloads: WorkloadRow[]): [workload: string, headline: string][] {
    const { pods, services } = this
    if (!pods || !services || this.loading() || pods.source.loading() || pods.source.failure()) return []
    const places = new Map<string, { services: ServiceRow[]; workloads: WorkloadRow[] }>()
    for (const service of services.rows()) {
      if (!places.has(service.namespace)) places.set(service.namespace, { services: [], workloads: [] })
      places.get(service.namespace)!.services.push(service)
    }
    for (const workload of workloads) places.get(workload.namespace)?.workloads.push(workload)
    const strays = [...places.values()].flatMap((place) => findStrayServices(place.services, place.workloads))
    const namespaces = new Set(strays.map(([{ namespace }]) => namespace))
    const near = strays.length > 0 ? pods.source.rows(({ namespace }) => namespaces.has(namespace)) : []
    return strays
      .filter(([service]) => pods.source.covers(service))
      .filter(
        ([service]) => !near.some((pod) => pod.namespace === service.namespace && selectsLabels(service, pod.labels)),
      )
      .map(([service, one]) => [`${one.namespace}/${one.kind}/${one.name}`, emptyService(service, one).headline])
  }

  private notePod(before: PodRow | undefined, after: PodRow | undefined): void {
    if (before !== after && this.ownPodPlaces.has((after ?? before)!.namespace)) this.regroupSoon()
    if (before === after || (!isTroubled(before) && !isTroubled(after))) return
    if (isTroubled(after)) this.failing.set(after.uid, after)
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

const LINK_KINDS = [INGRESS, ROUTE, HTTP_ROUTE, HPA]

type Gaps = Pick<TopicValues['apps'], 'hiddenKinds' | 'unread' | 'unlinked'>

/** The list that all viewers with the same access share, and what this access leaves out. */
export async function grantAppList(
  known: () => Knowledge,
  caller: Caller,
  namespace?: string,
): Promise<{ shared: Grant<AppList>; gaps: Gaps }> {
  const { resources } = await discover(caller)
  const { owners } = known()
  const files = new Map(
    owners.flatMap(({ declaration }) => (declaration ? [[qualifiedName(declaration.file), declaration.file]] : [])),
  )
  const kinds = [...LONE_APP_KINDS, ...appKinds({ owners }).map(({ kind }) => kind)].filter((kind) =>
    findResource(resources, kind),
  )
  const linkKinds = LINK_KINDS.filter((kind) => findResource(resources, kind))
  const [podScope, serviceScope, ...found] = await Promise.all(
    [POD, SERVICE, ...kinds, ...linkKinds].map((kind) => listableScope(caller, kind, namespace)),
  )
  const linked = found.splice(kinds.length)
  const linkScopes = linked.filter((scope) => scope !== undefined)
  const watcher = watcherFor(caller)
  const scopes = await Promise.all(
    found
      .filter((scope) => scope !== undefined)
      .map(async (scope): Promise<[Caller, Scope]> => {
        const file = files.get(qualifiedName(scope.kind))
        const by = scope.kind.group === 'apps' ? watcher : await chooseWatcher(caller, scope.kind)
        return [by, { ...scope, file, wide: scope.wide && by === watcher }]
      }),
  )
  if (scopes.length === 0) throw mayNotList('Deployments or other workloads', namespace)
  const hiddenKinds = kinds.filter((_, index) => !found[index]).map(({ kind }) => kind)
  const unlinked = linkKinds.filter((_, index) => !linked[index]).map(({ kind }) => kind)
  const unread = [...(podScope ? [] : ['pods']), ...(serviceScope ? [] : ['Services'])]
  const shared = sharedGrant(
    JSON.stringify([
      'apps',
      watcher.key,
      scopes.map(([{ key }, scope]) => [key, scope]),
      podScope,
      serviceScope,
      linkScopes,
    ]),
    () => new AppList(owners, watcher, scopes, podScope, serviceScope, linkScopes),
    (list) => list,
  )
  return { shared, gaps: { hiddenKinds, unread, unlinked } }
}

export async function grantApps(
  known: () => Knowledge,
  caller: Caller,
  topic: TopicOf<'apps'>,
): Promise<Grant<TopicValues['apps']>> {
  const { shared, gaps } = await grantAppList(known, caller, topic.namespace)
  const hasText = matchesText(topic.text)
  const byUsage = topic.sort === 'cpu' || topic.sort === 'memory'
  function open(wake: () => void): Feed<TopicValues['apps']> {
    // Typing waits for no new diagnosis: those that the list showed are still there, and the rest follow.
    const isTyped = Boolean(topic.text) && !topic.health
    const [feed, diagnoses] = [shared.open(wake), new Diagnoses(known, caller, wake, !isTyped)]
    const usage = new AppUsage(caller, (namespaces) => feed.read()!.findPodApps(namespaces), wake)
    return {
      read() {
        const list = feed.read()!
        const loading = list.loading()
        const rows = list
          .rows()
          .filter((app) => (topic.name ?? app.name) === app.name && hasText(app.name, app.namespace, app.kind))
        // A small cluster is shown whole, so that rows do not regroup before the reader's eyes.
        if (loading && loading.loaded === 0) return undefined
        const matching = loading ? rows : diagnoses.explain(rows, list.unexplained)
        if (!matching) return undefined
        const counts = { failing: 0, progressing: 0, ok: 0, stopped: 0 }
        for (const { health } of matching) counts[health]++
        const shown = topic.health ? matching.filter(({ health }) => health === topic.health) : matching
        const window = cutWindow(orderApps(usage.add(shown), topic), { from: topic.from, count: topic.count })
        const partlyMeasured = topic.usage && !usage.follow(byUsage ? shown : window.rows)
        return { ...window, counts, loading, partlyMeasured, ...gaps }
      },
      status: () => feed.status(),
      close() {
        diagnoses.close()
        usage.close()
        feed.close()
      },
    }
  }
  return { key: shared.key, open }
}
