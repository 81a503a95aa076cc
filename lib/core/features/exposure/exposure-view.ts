import { readApp } from '@/lib/core/features/apps/app'
import { type Control, explainDenial, planControl } from '@/lib/core/features/changes/control'
import { isOwnedBy, readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { ENDPOINTS, kindOf, SERVICE } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef, refOf, type Service } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { isProblem } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import { allowedRanges } from './allow-list'
import { annotate, listAnnotations } from './annotate'
import { leadsTo, listEntryPoints, readTraffic, unseenKinds } from './entry-points'
import { choicesFor, type EntryView, entryView, ruleView } from './entry-view'
import { fromLists } from '@/lib/core/model/from-lists'
import { gatewayId, gatewaysFor } from './gateways'
import { SERVICE_TYPES, type ServiceType } from './inputs'
import { serviceType } from './intents'
import { declaredPorts } from './new-service'
import type { Published, ReachChange } from './owner-rules'
import { findGenerator, findManagedEntry } from './plan-entry-point'
import { planServiceType } from './plan-service-type'
import { fixedType } from './service-edits'
import { externalAddresses, findMismatched, findServices } from './services'

export interface ServiceView {
  ref: ObjectRef
  type: ServiceType | 'Headless' | 'ExternalName'
  /** Why its type cannot change. */
  fixed?: string
  /** It is meant for this app, but selects no workload's pods: both sides, in words. */
  mismatch?: string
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
  annotations: Record<string, string>
  annotate: Control
  removal: Control
  entries: EntryView[]
  /** False where an operator makes the one entry point, and has made it. */
  canAdd: boolean
  add: EntryView['choices']
}

export interface ExposureView {
  services: ServiceView[]
  /** Entry points of the namespace that lead to no Service at all. */
  strays: (Pick<EntryView, 'ref' | 'rules'> & { removal: Control })[]
  /** The kinds of entry point that the caller may not list, and that may therefore exist unseen. */
  unseen: string[]
  gateways: string[]
  published?: Published
  /** For a workload that has no Service to expose. */
  newService?: Control & { target: ObjectRef; ports: number[] }
}

function comingRanges(facts: Facts, service: Service): string[] {
  if (service.spec?.type === 'LoadBalancer') return allowedRanges(service)
  try {
    const moves = planServiceType(facts, { target: refOf(service), to: 'LoadBalancer' }).details?.moves as ReachChange[]
    return moves.find((move) => move.service.name === service.metadata.name)?.to.ranges ?? []
  } catch (error) {
    if (isProblem(error)) return []
    throw error
  }
}

function podsBehind(facts: Facts, { namespace, name }: ObjectRef): ServiceView['pods'] {
  const found = facts.get(ENDPOINTS, namespace, name)
  const [value, gap] = [ifReadable(found), found.gap]
  if (gap && gap !== 'missing') return undefined
  const count = (key: 'addresses' | 'notReadyAddresses'): number =>
    new Set(value?.subsets?.flatMap((subset) => subset[key] ?? []).map(({ ip, targetRef }) => targetRef?.name ?? ip))
      .size
  return { ready: count('addresses'), notReady: count('notReadyAddresses') }
}

function serviceView(facts: Facts, service: Service, entries: EntryView[]): ServiceView {
  const { spec = {} } = service
  const target = refOf(service)
  const control = (to: ServiceType, sourceRanges?: string[]): Control => {
    const probe = { type: 'service-type', target, to, sourceRanges } as const
    return planControl(facts, () => serviceType.plan(probe, facts), probe)
  }
  const managed = findManagedEntry(facts, service)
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
    allowList: control('LoadBalancer', [...allowedRanges(service), '192.0.2.0/24']),
    annotations: listAnnotations(service),
    annotate: planControl(facts, () =>
      annotate.plan({ type: 'annotate', target, annotations: { probe: 'on' } }, facts),
    ),
    removal: {
      off: service.metadata.ownerReferences && 'Its owner would make it again.',
      denied: explainDenial(facts, [{ verb: 'delete', object: service }]),
    },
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
  const app = readApp(facts, target)
  const { namespace } = target
  const all = listEntryPoints(facts, namespace)
  const written = all.filter((entry) => !findGenerator(facts, entry))
  const view = (entry: KubeObject, service: string): EntryView =>
    entryView(
      facts,
      entry,
      all.filter((other) => isOwnedBy(other, entry)),
      service,
    )
  const published = ask(facts, (owner) => owner.published?.({ facts, chain: readOwnerChain(facts, app.root) }))

  const mismatched = findMismatched(facts, app)
  const services = [...findServices(facts, app), ...mismatched.keys()].map((service) => {
    const { name } = service.metadata
    const entries = written.filter((entry) => leadsTo(facts, entry, name)).map((entry) => view(entry, name))
    return { ...serviceView(facts, service, entries), mismatch: mismatched.get(service) }
  })
  const main = published?.service ?? app.root.metadata.name
  const mayExist = (service: string): boolean => fromLists(facts).get(SERVICE, namespace, service).gap !== 'missing'
  const leadsNowhere = (entry: KubeObject): boolean =>
    !readTraffic(facts, entry).rules.some(({ backends }) => backends.some(({ service }) => mayExist(service)))

  // Asked of the kind and not of each name, which would cost a request apiece.
  const removal = (entry: KubeObject): Control => ({
    denied: facts.can({ verb: 'delete', kind: kindOf(entry), namespace })
      ? undefined
      : `You may not delete ${nameOf(entry)}.`,
  })

  const workload = app.components.find((component) => component.workload === app.root)?.workload
  const wanting = workload && services.every(({ fixed }) => fixed) ? workload : undefined
  return {
    services: services.toSorted((a, b) => prominence(b, main) - prominence(a, main)),
    strays: written.filter(leadsNowhere).map((entry) => ({
      ref: refOf(entry),
      rules: readTraffic(facts, entry).rules.map((rule) => ruleView(rule)),
      removal: removal(entry),
    })),
    unseen: unseenKinds(facts, namespace),
    gateways: gatewaysFor(facts, namespace).map(gatewayId),
    published,
    newService: wanting && {
      ...planControl(facts, () =>
        serviceType.plan({ type: 'service-type', target: refOf(wanting), to: 'ClusterIP', port: 80 }, facts),
      ),
      target: refOf(wanting),
      ports: declaredPorts(wanting).map(({ containerPort }) => containerPort),
    },
  }
}
