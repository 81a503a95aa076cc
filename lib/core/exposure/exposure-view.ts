import { appOf } from '@/lib/core/apps/app'
import { type Control, controlOf } from '@/lib/core/changes/control'
import type { Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { SERVICE } from '@/lib/core/kube/kinds'
import { type KubeObject, type ObjectRef, refOf, type Service } from '@/lib/core/kube/objects'
import { chainOf, isOwnedBy } from '@/lib/core/owners/chain'
import { ask } from '@/lib/core/owners/owners'
import { isProblem } from '@/lib/core/problem'
import { rangesOf } from './allow-list'
import type { Move, Published } from './answers'
import { KINDS, leadsTo, listEntryPoints, readTraffic } from './entry-points'
import { choicesFor, type EntryView, entryView } from './entry-view'
import { gatewayId, gatewaysFor } from './gateways'
import { ENTRY_KINDS, SERVICE_TYPES, type ServiceType } from './inputs'
import { declaredPorts } from './new-service'
import { generatorOf, managerOf } from './plan-entry-point'
import { planServiceType } from './plan-service-type'
import { ENDPOINTS, type Endpoints } from './ports'
import { fixedType } from './service-edits'
import { externalAddresses, servicesOf } from './services'

export interface ServiceView {
  ref: ObjectRef
  type: ServiceType | 'Headless' | 'ExternalName'
  /** Why its type cannot change. */
  fixed?: string
  ports: { name?: string; port: number; targetPort?: string | number; nodePort?: number; protocol?: string }[]
  /** The load balancer's addresses, none while it is pending; then any external IPs. */
  balancer: string[]
  externalIPs: string[]
  /** The allow-list that its load balancer has, or would get back. */
  ranges: string[]
  /** Absent if the caller may not read them. */
  pods?: { ready: number; notReady: number }
  types: Record<ServiceType, Control>
  allowList: Control
  entries: EntryView[]
  /** False where an operator makes the one entry point, and has made it. */
  canAdd: boolean
  add: EntryView['choices']
}

export interface ExposureView {
  services: ServiceView[]
  /** Entry points of the namespace that lead to no Service at all. */
  strays: EntryView[]
  /** The kinds of entry point that the caller may not list, and that may therefore exist unseen. */
  unseen: string[]
  gateways: string[]
  published?: Published
  /** For a workload that has no Service to expose. */
  newService?: Control & { target: ObjectRef; ports: number[] }
}

function comingRanges(facts: Facts, service: Service): string[] {
  if (service.spec?.type === 'LoadBalancer') return rangesOf(service)
  try {
    const moves = planServiceType(facts, { target: refOf(service), to: 'LoadBalancer' }).details?.moves as Move[]
    return moves.find((move) => move.service.name === service.metadata.name)?.to.ranges ?? []
  } catch (error) {
    if (isProblem(error)) return []
    throw error
  }
}

function podsBehind(facts: Facts, { namespace, name }: ObjectRef): ServiceView['pods'] {
  const { value, gap } = facts.get<Endpoints>(ENDPOINTS, namespace, name)
  if (gap && gap !== 'missing') return undefined
  const count = (key: 'addresses' | 'notReadyAddresses'): number =>
    new Set(value?.subsets?.flatMap((subset) => subset[key] ?? []).map(({ ip, targetRef }) => targetRef?.name ?? ip))
      .size
  return { ready: count('addresses'), notReady: count('notReadyAddresses') }
}

function serviceView(facts: Facts, service: Service, entries: EntryView[]): ServiceView {
  const { spec = {} } = service
  const target = refOf(service)
  const control = (to: ServiceType, sourceRanges?: string[]): Control =>
    controlOf(facts, { type: 'service-type', target, to, sourceRanges })
  const managed = managerOf(facts, service)
  return {
    ref: target,
    type: spec.clusterIP === 'None' ? 'Headless' : ((spec.type ?? 'ClusterIP') as ServiceView['type']),
    fixed: fixedType(service)?.message,
    ports: spec.ports ?? [],
    balancer: externalAddresses(service),
    externalIPs: spec.externalIPs ?? [],
    ranges: comingRanges(facts, service),
    pods: spec.type === 'ExternalName' ? undefined : podsBehind(facts, target),
    types: Object.fromEntries(SERVICE_TYPES.map((to) => [to, control(to)])) as ServiceView['types'],
    // Any list but the present one shows where a list is written.
    allowList: control('LoadBalancer', [...rangesOf(service), '192.0.2.0/24']),
    entries,
    canAdd: !managed || (managed.current === 'None' && !entries.some(({ ref }) => ref.kind === 'HTTPRoute')),
    add: choicesFor(facts, service),
  }
}

/** By what no change here can alter, so that a path never moves while someone works on it. */
function prominence({ fixed, ref }: ServiceView, main: string): number {
  return fixed ? -1 : ref.name === main ? 1 : 0
}

export function exposureView(facts: Facts, target: Target): ExposureView {
  const app = appOf(facts, target)
  const { namespace } = target
  const all = listEntryPoints(facts, namespace)
  const written = all.filter((entry) => !generatorOf(facts, entry))
  const view = (entry: KubeObject, service?: string): EntryView =>
    entryView(
      facts,
      entry,
      all.filter((other) => isOwnedBy(other, entry)),
      service,
    )
  const published = ask((owner) => owner.published?.({ facts, chain: chainOf(facts, app.root) }))

  const services = servicesOf(facts, app).map((service) => {
    const { name } = service.metadata
    return serviceView(
      facts,
      service,
      written.filter((entry) => leadsTo(facts, entry, name)).map((entry) => view(entry, name)),
    )
  })
  const main = published?.service ?? app.root.metadata.name
  const existing = new Set(facts.list(SERVICE, namespace).value?.map(({ metadata }) => metadata.name))
  const leadsNowhere = (entry: KubeObject): boolean =>
    !readTraffic(facts, entry).rules.some(({ backends }) => backends.some(({ service }) => existing.has(service)))

  const workload = app.components.find((component) => component.workload === app.root)?.workload
  const wanting = workload && services.every(({ fixed }) => fixed) ? workload : undefined
  return {
    services: services.toSorted((a, b) => prominence(b, main) - prominence(a, main)),
    strays: written.filter(leadsNowhere).map((entry) => view(entry)),
    unseen: ENTRY_KINDS.filter((kind) =>
      ['forbidden', 'unavailable'].includes(facts.list(KINDS[kind], namespace).gap ?? ''),
    ),
    gateways: gatewaysFor(facts, namespace).map(gatewayId),
    published,
    newService: wanting && {
      ...controlOf(facts, { type: 'service-type', target: refOf(wanting), to: 'ClusterIP', port: 80 }),
      target: refOf(wanting),
      ports: declaredPorts(wanting).map(({ containerPort }) => containerPort),
    },
  }
}
