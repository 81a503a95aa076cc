import { selectsLabels, type ServiceRow } from '@/lib/core/features/diagnosis/empty-service'
import { HTTP_ROUTE, type HttpRoute, type Ingress, ROUTE, type Route } from '@/lib/core/model/entry-kinds'
import { isKind } from '@/lib/core/model/kinds'
import type { Hpa, KubeObject } from '@/lib/core/model/objects'
import { type Row, toRow } from '@/lib/core/model/row'
import type { AppRow } from './app-rows'
import type { WorkloadRow } from './workload-row'

// What the rows of Services, entry points and autoscalers add to the list of apps.

export interface EntryRow extends Row {
  kind: string
  /** A host is absent where any will do. */
  routes: { host?: string; service: string }[]
}

export interface AutoscalerRow extends Row {
  /** `Deployment/shop`. */
  target: string
  min: number
  max: number
}

function listRoutes(entry: KubeObject): { host?: string; service?: string }[] {
  if (isKind(entry, ROUTE)) {
    const { host, to, alternateBackends = [] } = (entry as Route).spec ?? {}
    return [to, ...alternateBackends].map((backend) => ({ host, service: backend?.name }))
  }
  if (isKind(entry, HTTP_ROUTE)) {
    const { hostnames = [], rules = [] } = (entry as HttpRoute).spec ?? {}
    const own = entry.metadata.namespace
    return rules
      .flatMap(({ backendRefs = [] }) => backendRefs)
      .filter(({ kind = 'Service', namespace = own }) => kind === 'Service' && namespace === own)
      .flatMap(({ name }) => (hostnames.length > 0 ? hostnames : [undefined]).map((host) => ({ host, service: name })))
  }
  const { rules = [], backend, defaultBackend = backend } = (entry as Ingress).spec ?? {}
  const paths = rules.flatMap(({ host, http }) =>
    (http?.paths ?? [{ backend: defaultBackend }]).map((path) => ({ host, to: path.backend })),
  )
  return [...paths, { host: undefined, to: defaultBackend }].map(({ host, to }) => ({
    host,
    service: to?.service?.name ?? to?.serviceName,
  }))
}

export function entryRow(entry: KubeObject): EntryRow {
  const routes = listRoutes(entry).flatMap(({ host, service }) => (service ? { host: host || undefined, service } : []))
  return { ...toRow(entry), kind: entry.kind, routes }
}

export function autoscalerRow(hpa: Hpa): AutoscalerRow {
  const { scaleTargetRef: aim, minReplicas = 1, maxReplicas = 1 } = hpa.spec ?? {}
  return { ...toRow(hpa), target: `${aim?.kind}/${aim?.name}`, min: minReplicas, max: maxReplicas }
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item])
}

/** Finds the apps behind a Service or an object's name, without comparing each with each. */
export class AppIndex {
  private readonly byWorkload = new Map<string, AppRow>()
  private readonly byLabel = new Map<string, WorkloadRow[]>()

  constructor(
    apps: AppRow[],
    readonly workloads: WorkloadRow[],
  ) {
    for (const app of apps) for (const key of app.workloads) this.byWorkload.set(`${app.namespace}/${key}`, app)
    for (const workload of workloads) {
      for (const [key, value] of Object.entries(workload.podLabels ?? {}))
        append(this.byLabel, `${workload.namespace} ${key}=${value}`, workload)
    }
  }

  /** `workload` reads like `Deployment/shop`. */
  owning(namespace: string, workload: string | undefined): AppRow | undefined {
    return this.byWorkload.get(`${namespace}/${workload}`)
  }

  behind(service: ServiceRow): AppRow[] {
    const [fewest = []] = Object.entries(service.selector ?? {})
      .map(([key, value]) => this.byLabel.get(`${service.namespace} ${key}=${value}`) ?? [])
      .sort((a, b) => a.length - b.length)
    return fewest
      .filter(({ podLabels }) => selectsLabels(service, podLabels))
      .flatMap(({ namespace, kind, name }) => this.owning(namespace, `${kind}/${name}`) ?? [])
  }
}

export interface Links {
  services: ServiceRow[]
  entries: EntryRow[]
  autoscalers: AutoscalerRow[]
}

/** The apps, each with the ways in from outside and its autoscaler's bounds. */
export function linkApps(apps: AppRow[], index: AppIndex, { services, entries, autoscalers }: Links): AppRow[] {
  const hosts = new Map<string, string[]>()
  for (const { namespace, kind, routes } of entries)
    for (const { host, service } of routes) append(hosts, `${namespace}/${service}`, host ?? kind)
  const ways = new Map<string, string[]>()
  for (const service of services) {
    const own = [...(hosts.get(`${service.namespace}/${service.name}`) ?? []), ...(service.open ? [service.open] : [])]
    for (const { uid } of own.length > 0 ? index.behind(service) : []) for (const way of own) append(ways, uid, way)
  }
  const bands = new Map(
    autoscalers.map(({ namespace, target, min, max }) => [index.owning(namespace, target)?.uid, { min, max }]),
  )
  return apps.map((app) => {
    const [found, autoscaled] = [ways.get(app.uid), bands.get(app.uid)]
    return found || autoscaled ? { ...app, public: found && [...new Set(found)], autoscaled } : app
  })
}
