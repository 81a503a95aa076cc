import { LONE_APP_KINDS } from '@/lib/core/features/apps/app'
import { AppIndex, entryRow } from '@/lib/core/features/apps/app-links'
import { type AppRow, appRows } from '@/lib/core/features/apps/app-rows'
import { workloadRow } from '@/lib/core/features/apps/workload-row'
import { listContainers } from '@/lib/core/features/deploy/container-edits'
import { serviceRow } from '@/lib/core/features/diagnosis/empty-service'
import { listEntryPoints, unseenKinds } from '@/lib/core/features/exposure/entry-points'
import { externalAddresses } from '@/lib/core/features/exposure/services'
import { type Facts, ifReadable, isUnknown, required } from '@/lib/core/model/facts'
import { CONFIG_MAP, isKind, SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, type Service, type Workload } from '@/lib/core/model/objects'
import { appKinds, findAppKind } from '@/lib/core/model/owner'
import { Problem } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import { CRON_JOB, type CronJob } from '@/lib/core/model/workload-kinds'
import { findCalled } from './calls'

const MAX_NODES = 150

export interface MapNode {
  id: string
  /** A Service is a node of its own only where no app is behind it. */
  type: 'entry' | 'app' | 'service'
  name: string
  /** Its kind, and what else is worth a few words. */
  detail: string
  app?: ObjectRef
  /** An app's Services, each with its ports. */
  services: string[]
}

export interface MapEdge {
  from: string
  to: string
  /** The names of the variables that it is inferred from. None where the cluster itself routes it. */
  variables: string[]
}

export interface MapView {
  nodes: MapNode[]
  edges: MapEdge[]
  /** The kinds that the caller may not list. */
  unseen: string[]
}

/** Names and values, also of those that come from a ConfigMap. A Secret is never read. */
function readVariables(facts: Facts, object: KubeObject): [string, string][] {
  const holder = (isKind(object, CRON_JOB) ? (object as CronJob).spec?.jobTemplate : object) as Workload | undefined
  const read = (name?: string): Record<string, string> =>
    (name && ifReadable(facts.get(CONFIG_MAP, object.metadata.namespace ?? '', name))?.data) || {}
  return listContainers(holder?.spec?.template).flatMap(({ container: { env = [], envFrom = [] } }) => [
    ...envFrom.flatMap(({ configMapRef }) => Object.entries(read(configMapRef?.name))),
    ...env.map(({ name, value, valueFrom }): [string, string] => {
      const ref = valueFrom?.configMapKeyRef
      return [name, value ?? (ref && read(ref.name)[ref.key]) ?? '']
    }),
  ])
}

function withPorts({ metadata, spec }: Service): string {
  const ports = (spec?.ports ?? []).map(({ port }) => port).join(',')
  return ports ? `${metadata.name}:${ports}` : metadata.name
}

function appNode({ uid, apiVersion, kind, namespace, name, components }: AppRow, services: Service[]): MapNode {
  const total = (key: 'ready' | 'desired'): number => components.reduce((sum, component) => sum + component[key], 0)
  const detail = components.length > 0 ? `${kind}, ${total('ready')}/${total('desired')} ready` : kind
  return {
    id: uid,
    type: 'app',
    name,
    detail,
    app: { apiVersion, kind, namespace, name },
    services: services.map(withPorts),
  }
}

/** A namespace's entry points, Services and apps, and the calls that its env suggests. It holds no env value. */
export function mapView(facts: Facts, { namespace }: Target): MapView {
  const reads = [...LONE_APP_KINDS, ...appKinds(facts).map(({ kind }) => kind)].map((kind) => ({
    kind: kind.kind,
    read: facts.list(kind, namespace),
  }))
  const entries = listEntryPoints(facts, namespace)
  const services = required(facts.list(SERVICE, namespace), `the Services in ${namespace}`)
  const objects = reads.flatMap(({ read }) => ifReadable(read) ?? [])
  const rows = objects.map((object) => workloadRow(object, findAppKind(facts, object)))
  const apps = appRows(facts, rows, () => undefined)
  if (apps.length + entries.length > MAX_NODES || services.length > 2 * MAX_NODES) {
    const message = `A map holds ${MAX_NODES} apps and entry points and ${2 * MAX_NODES} Services, and ${namespace} has more. Use the list.`
    throw new Problem(409, 'too-many', message)
  }
  const index = new AppIndex(apps, rows)
  const behind = new Map(
    services.map((one) => [one.metadata.name, index.behind(serviceRow(one)).map(({ uid }) => uid)]),
  )
  const servicesOf = (uid: string): Service[] =>
    services.filter(({ metadata }) => behind.get(metadata.name)!.includes(uid))
  const nodes = new Map(apps.map((app) => [app.uid, appNode(app, servicesOf(app.uid))]))
  const edges = new Map<string, MapEdge>()

  function add(type: MapNode['type'], id: string, name: string, detail: string): string {
    nodes.set(id, { id, type, name, detail, services: [] })
    return id
  }

  function link(from: string, service: string, variable?: string): void {
    if (!behind.has(service)) add('service', service, service, 'No such Service')
    for (const to of behind.get(service)?.length ? behind.get(service)! : [service]) {
      const variables = new Set([...(edges.get(`${from} ${to}`)?.variables ?? []), ...(variable ? [variable] : [])])
      if (from !== to) edges.set(`${from} ${to}`, { from, to, variables: [...variables] })
    }
  }

  for (const service of services) {
    const { name, open } = serviceRow(service)
    const { externalName } = service.spec ?? {}
    if (behind.get(name)!.length === 0)
      add('service', name, withPorts(service), externalName ? `Service for ${externalName}` : 'Service with no app')
    if (open) link(add('entry', `${open} ${name}`, externalAddresses(service)[0] ?? name, `${open} ${name}`), name)
  }
  for (const entry of entries) {
    const { routes } = entryRow(entry)
    const hosts = [...new Set(routes.flatMap(({ host }) => host ?? []))].join(', ')
    const id = add('entry', nameOf(entry), hosts || 'Any host', nameOf(entry))
    for (const { service } of routes) link(id, service)
  }
  const names = new Set(behind.keys())
  for (const object of objects) {
    const app = index.owning(namespace, `${object.kind}/${object.metadata.name}`)
    for (const [variable, value] of app && !findAppKind(facts, object) ? readVariables(facts, object) : [])
      for (const service of findCalled(variable, value, namespace, names)) link(app!.uid, service, variable)
  }
  const unseen = [...reads.flatMap(({ kind, read }) => (isUnknown(read) ? kind : [])), ...unseenKinds(facts, namespace)]
  return { nodes: [...nodes.values()], edges: [...edges.values()], unseen }
}
