import type { V1Container, V1PersistentVolumeClaimSpec } from '@kubernetes/client-node'
import { type Facts, ifReadable, isUnknown, type Read } from '@/lib/core/model/facts'
import { type Kind, LIMIT_RANGE, POD, QUOTA, VOLUME_CLAIM } from '@/lib/core/model/kinds'
import type { KubeObject, PodTemplate, Quota, Wire, Workload } from '@/lib/core/model/objects'
import { valueAt } from '@/lib/core/model/pointer'
import { parseQuantity } from '@/lib/core/model/quantity'
import { formatSelector, selects } from '@/lib/core/model/selector'
import { compareText } from '@/lib/core/model/words'

/** Amounts by the names that quotas use: `pods`, `requests.cpu`, `limits.memory`. */
export type Usage = Record<string, number>

type Container = Wire<V1Container>
type Amounts = Record<string, string>

interface Claim {
  metadata?: { annotations?: Record<string, string> }
  spec?: Wire<V1PersistentVolumeClaimSpec>
}

interface DeviceRequest {
  deviceClassName?: string
  allocationMode?: string
  count?: number
  exactly?: DeviceRequest
  firstAvailable?: DeviceRequest[]
}

const RUNTIME_CLASS: Kind = { group: 'node.k8s.io', kind: 'RuntimeClass' }
const PRIORITY_CLASS: Kind = { group: 'scheduling.k8s.io', kind: 'PriorityClass' }
const STORAGE_CLASS: Kind = { group: 'storage.k8s.io', kind: 'StorageClass' }
const DEVICE_TEMPLATE: Kind<KubeObject<{ spec?: { devices?: { requests?: DeviceRequest[] } } }>> = {
  group: 'resource.k8s.io',
  kind: 'ResourceClaimTemplate',
}

/** What a request for all devices is charged: the most that one claim can hold. */
const ALL_DEVICES = 32

/** Collects what a count rests on and could not read, such as "RuntimeClass kata". */
export type Unread = Set<string>

function noting<T>(unread: Unread, what: string, read: Read<T>): T | undefined {
  if (isUnknown(read)) unread.add(what)
  return ifReadable(read)
}

/** `cpu` and `requests.cpu` are one thing to a quota, as are `count/pods` and `pods`. */
export function quotaKey(name: string): string {
  if (name === 'count/pods') return 'pods'
  return /^(cpu|memory|ephemeral-storage|hugepages-.+)$/.test(name) ? `requests.${name}` : name
}

export function addUsage(...all: Usage[]): Usage {
  const sum: Usage = {}
  for (const [key, amount] of all.flatMap(Object.entries)) sum[key] = (sum[key] ?? 0) + amount
  return sum
}

export function timesUsage(usage: Usage, factor: number): Usage {
  return Object.fromEntries(Object.entries(usage).map(([key, amount]) => [key, amount * factor]))
}

function peakUsage(all: Usage[]): Usage {
  const peak: Usage = {}
  for (const [key, amount] of all.flatMap(Object.entries)) peak[key] = Math.max(peak[key] ?? 0, amount)
  return peak
}

function usageOf(amounts: Partial<Record<'requests' | 'limits', Amounts>>): Usage {
  const entries = Object.entries(amounts).flatMap(([side, values = {}]) =>
    Object.entries(values).map(([name, text]) => [`${side}.${name}`, parseQuantity(text) ?? 0]),
  )
  return Object.fromEntries(entries)
}

function containerUsage(facts: Facts, namespace: string, { resources }: Container, unread: Unread): Usage {
  const ranges = noting(unread, 'the LimitRanges', facts.list(LIMIT_RANGE, namespace)) ?? []
  const items = ranges.flatMap((range) => range.spec?.limits ?? []).filter(({ type }) => type === 'Container')
  const defaults = (key: string): Amounts => Object.assign({}, ...items.toReversed().map((item) => valueAt(item, key)))
  return usageOf({
    requests: { ...defaults('/defaultRequest'), ...resources?.limits, ...resources?.requests },
    limits: { ...defaults('/default'), ...resources?.limits },
  })
}

/** What a pod's containers ask for, with the namespace's LimitRange defaults filled in. */
export function podUsage(facts: Facts, namespace: string, { spec }: PodTemplate, unread: Unread = new Set()): Usage {
  const of = (container: Container): Usage => containerUsage(facts, namespace, container, unread)
  // Sidecars run beside all that starts after them; other init containers run one at a time.
  let sidecars: Usage = {}
  const moments: Usage[] = []
  for (const container of spec?.initContainers ?? []) {
    moments.push(addUsage(sidecars, of(container)))
    if (container.restartPolicy === 'Always') sidecars = moments.at(-1)!
  }
  moments.push(addUsage(sidecars, ...(spec?.containers ?? []).map(of)))
  const { requests, limits } = spec?.resources ?? {}
  // A pod's own limit stands in for a request that nothing makes.
  return { pods: 1, ...usageOf({ requests: limits }), ...peakUsage(moments), ...usageOf({ requests, limits }) }
}

/** Few may read a RuntimeClass, but admission copies its overhead into each pod. */
function readOverhead(facts: Facts, namespace: string, { metadata, spec }: PodTemplate, unread: Unread): Usage {
  const name = spec?.runtimeClassName
  if (!name) return {}
  const read = facts.get(RUNTIME_CLASS, '', name)
  if (!isUnknown(read)) return usageOf({ requests: valueAt(ifReadable(read), '/overhead/podFixed') as Amounts })
  const pods = facts.list(POD, namespace, { labelSelector: formatSelector({ matchLabels: metadata?.labels }) })
  const sibling = ifReadable(pods)?.find((pod) => pod.spec?.runtimeClassName === name)
  if (!sibling) unread.add(`RuntimeClass ${name}`)
  return usageOf({ requests: sibling?.spec?.overhead })
}

function withOverhead(usage: Usage, overhead: Usage): Usage {
  const limits = Object.entries(overhead).map(([key, amount]) => [key.replace('requests', 'limits'), amount] as const)
  return addUsage(usage, overhead, Object.fromEntries(limits.filter(([key]) => usage[key])))
}

function deviceUsage(facts: Facts, namespace: string, name: string, unread: Unread): Usage {
  const template = noting(unread, `ResourceClaimTemplate ${name}`, facts.get(DEVICE_TEMPLATE, namespace, name))
  const devices = ({ deviceClassName, allocationMode, count = 1 }: DeviceRequest): Usage => ({
    [`${deviceClassName}.deviceclass.resource.k8s.io/devices`]: allocationMode === 'All' ? ALL_DEVICES : count,
  })
  const requests = template?.spec?.spec?.devices?.requests ?? []
  return addUsage(
    { 'count/resourceclaims.resource.k8s.io': 1 },
    ...requests.map((request) => peakUsage((request.firstAvailable ?? [request.exactly ?? request]).map(devices))),
  )
}

function listScopes({ spec }: Quota): { scopeName: string; operator: string; values?: string[] }[] {
  const plain = (spec?.scopes ?? []).map((scopeName) => ({ scopeName, operator: 'Exists' }))
  return [...plain, ...(spec?.scopeSelector?.matchExpressions ?? [])]
}

/** `has` holds the scopes that an object is in, with the class's name where the scope is one. */
function inScope(quota: Quota, has: Record<string, string | boolean | undefined>): boolean {
  const labels = Object.fromEntries(Object.entries(has).flatMap(([key, value]) => (value ? [[key, `${value}`]] : [])))
  return listScopes(quota).every(
    ({ scopeName, ...rest }) => scopeName in has && selects([{ key: scopeName, ...rest }], labels),
  )
}

function looksAcrossNamespaces({ spec }: PodTemplate): boolean {
  return [spec?.affinity?.podAffinity, spec?.affinity?.podAntiAffinity]
    .flatMap((rules) => [
      ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ podAffinityTerm }) => podAffinityTerm),
    ])
    .some(({ namespaces, namespaceSelector }) => namespaces?.length || namespaceSelector)
}

function coversPod(facts: Facts, quota: Quota, template: PodTemplate, unread: Unread): boolean {
  const usage = podUsage(facts, quota.metadata.namespace ?? '', template)
  const bestEffort = !Object.entries(usage).some(([key, amount]) => amount > 0 && /\.(cpu|memory)$/.test(key))
  const terminating = template.spec?.activeDeadlineSeconds !== undefined
  const defaultPriority = (): string | undefined =>
    noting(unread, 'the default PriorityClass', facts.list(PRIORITY_CLASS, ''))?.find((priority) =>
      valueAt(priority, '/globalDefault'),
    )?.metadata.name
  const byPriority = listScopes(quota).some(({ scopeName }) => scopeName === 'PriorityClass')
  return inScope(quota, {
    BestEffort: bestEffort,
    NotBestEffort: !bestEffort,
    Terminating: terminating,
    NotTerminating: !terminating,
    CrossNamespacePodAffinity: looksAcrossNamespaces(template),
    PriorityClass: byPriority && (template.spec?.priorityClassName || defaultPriority()),
  })
}

function limitsAny({ status }: Quota, pattern: RegExp): boolean {
  return Object.keys(status?.hard ?? {}).some((name) => pattern.test(name))
}

function readDefaultStorageClass(facts: Facts, unread: Unread): string | undefined {
  return noting(unread, 'the default StorageClass', facts.list(STORAGE_CLASS, ''))
    ?.map(({ metadata }) => metadata)
    .filter(({ annotations }) => annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true')
    .sort((a, b) => compareText(b.creationTimestamp ?? '', a.creationTimestamp ?? ''))[0]?.name
}

/** What this quota charges for a volume claim. */
export function chargeClaim(facts: Facts, quota: Quota, { metadata, spec }: Claim, unread: Unread): Usage {
  if (!inScope(quota, { VolumeAttributesClass: spec?.volumeAttributesClassName })) return {}
  const storage = Math.ceil(parseQuantity(spec?.resources?.requests?.storage) ?? 0)
  const usage = { persistentvolumeclaims: 1, 'requests.storage': storage }
  const storageClass =
    metadata?.annotations?.['volume.beta.kubernetes.io/storage-class'] ??
    spec?.storageClassName ??
    (limitsAny(quota, /\.storageclass\./) ? readDefaultStorageClass(facts, unread) : undefined)
  const ofClass = Object.entries(usage).map(([key, n]) => [`${storageClass}.storageclass.storage.k8s.io/${key}`, n])
  return { ...usage, 'count/persistentvolumeclaims': 1, ...(storageClass && Object.fromEntries(ofClass)) }
}

/** What this quota charges for a pod, and for the volume and device claims that are made with each one. */
export function chargePod(facts: Facts, quota: Quota, template: PodTemplate, unread: Unread): Usage {
  const namespace = quota.metadata.namespace ?? ''
  const { volumes = [], resourceClaims = [] } = template.spec ?? {}
  const compute = (): Usage =>
    limitsAny(quota, /cpu|memory|ephemeral-storage|hugepages|^requests\..+\//)
      ? withOverhead(podUsage(facts, namespace, template, unread), readOverhead(facts, namespace, template, unread))
      : { pods: 1 }
  const devices = limitsAny(quota, /resource\.k8s\.io/) && inScope(quota, {}) ? resourceClaims : []
  return addUsage(
    coversPod(facts, quota, template, unread) ? compute() : {},
    ...volumes.map(({ ephemeral }) =>
      ephemeral?.volumeClaimTemplate ? chargeClaim(facts, quota, ephemeral.volumeClaimTemplate, unread) : {},
    ),
    ...devices.map(({ resourceClaimTemplateName: name }) => (name ? deviceUsage(facts, namespace, name, unread) : {})),
  )
}

/** A quota on CPU or memory refuses every pod that has a container without that figure. These are the missing ones. */
export function findUnstated(facts: Facts, quota: Quota, template: PodTemplate): string[] {
  const { containers = [], initContainers = [], resources } = template.spec ?? {}
  const unread: Unread = new Set()
  if (Object.keys({ ...resources?.requests, ...resources?.limits }).length > 0) return []
  if (!coversPod(facts, quota, template, unread)) return []
  const namespace = quota.metadata.namespace ?? ''
  const stated = [...containers, ...initContainers].map((one) => containerUsage(facts, namespace, one, unread))
  if (unread.size > 0) return []
  return Object.keys(quota.status?.hard ?? {}).filter(
    (name) => /^((requests|limits)\.)?(cpu|memory)$/.test(name) && stated.some((usage) => !(quotaKey(name) in usage)),
  )
}

export interface QuotaLine {
  quota: string
  resource: string
  used: number
  hard: number
}

export function quotaLines({ metadata, status }: Quota): QuotaLine[] {
  return Object.entries(status?.hard ?? {}).map(([resource, hard]) => ({
    quota: metadata.name,
    resource,
    used: parseQuantity(status?.used?.[resource]) ?? 0,
    hard: parseQuantity(hard) ?? 0,
  }))
}

/** The charge for each further pod: `first` in order, and `then` for every one after those. */
interface Charges {
  first: Usage[]
  then: Usage
}

/** A StatefulSet's pod takes up the claims that an earlier pod of its ordinal left, and those are paid for. */
function chargeFurtherPods(facts: Facts, quota: Quota, { metadata, spec, status }: Workload, unread: Unread): Charges {
  const pod = chargePod(facts, quota, spec?.template ?? {}, unread)
  const claims = limitsAny(quota, /persistentvolumeclaims|requests\.storage/) ? (spec?.volumeClaimTemplates ?? []) : []
  if (claims.length === 0) return { first: [], then: pod }
  const kept = noting(unread, 'the volume claims', facts.list(VOLUME_CLAIM, metadata.namespace ?? '')) ?? []
  const names = new Set(kept.map((claim) => claim.metadata.name))
  const next = (spec?.ordinals?.start ?? 0) + (status?.replicas ?? 0)
  const charge = (missing: Claim[]): Usage =>
    addUsage(pod, ...missing.map((claim) => chargeClaim(facts, quota, claim, unread)))
  const first = kept.map((_, index) =>
    charge(claims.filter((claim) => !names.has(`${claim.metadata?.name}-${metadata.name}-${next + index}`))),
  )
  return { first, then: charge(claims) }
}

export interface Room extends QuotaLine {
  /** How many more such pods fit. */
  pods: number
  /** None fits because a container does not state `resource`. */
  unstated?: boolean
}

function podsWithin(left: number, key: string, { first, then }: Charges): number {
  // The nudge keeps 0.3 / 0.1 from rounding down to 2.
  let rest = left + 1e-9
  for (const [index, usage] of first.entries()) {
    rest -= usage[key] ?? 0
    if (usage[key] && rest < 0) return index
  }
  return then[key] ? first.length + Math.max(0, Math.floor(rest / then[key])) : Infinity
}

/** One namespace's quotas, from which the pods of several workloads are taken in turn. */
export class QuotaLedger {
  /** While this holds anything, a room is a guess. */
  readonly unread: Unread = new Set()
  readonly quotas: Quota[]
  private readonly facts: Facts
  private readonly taken = new Map<Quota, Usage>()

  constructor(facts: Facts, namespace: string) {
    this.facts = facts
    this.quotas = noting(this.unread, 'the quota', facts.list(QUOTA, namespace)) ?? []
  }

  /** The tightest limit on more pods of a workload, past the `after` that it has taken; undefined if there is none. */
  room(workload: Workload, after = 0): Room | undefined {
    const rooms = this.quotas.flatMap((quota) => {
      const { first, then } = chargeFurtherPods(this.facts, quota, workload, this.unread)
      const missing = findUnstated(this.facts, quota, workload.spec?.template ?? {})
      return quotaLines(quota).map((line): Room => {
        if (missing.includes(line.resource)) return { ...line, pods: 0, unstated: true }
        const key = quotaKey(line.resource)
        const left = line.hard - line.used - (this.taken.get(quota)?.[key] ?? 0)
        return { ...line, pods: podsWithin(left, key, { first: first.slice(after), then }) }
      })
    })
    return rooms.filter(({ pods }) => pods < Infinity).sort((a, b) => a.pods - b.pods)[0]
  }

  take(workload: Workload, pods: number): void {
    for (const quota of this.quotas) {
      const { first, then } = chargeFurtherPods(this.facts, quota, workload, this.unread)
      const rest = timesUsage(then, Math.max(0, pods - first.length))
      this.taken.set(quota, addUsage(this.taken.get(quota) ?? {}, ...first.slice(0, pods), rest))
    }
  }
}

/**
 * The tightest known limit on more pods of a workload; undefined if none is known.
 * A dry run cannot tell this: the server admits the Deployment and refuses its pods later.
 */
export function roomForMore(facts: Facts, workload: Workload): Room | undefined {
  const ledger = new QuotaLedger(facts, workload.metadata.namespace ?? '')
  const room = ledger.room(workload)
  return ledger.unread.size > 0 ? undefined : room
}

/** The same for pods that bring no claims of a StatefulSet, such as those that a rollout adds for a while. */
export function roomFor(facts: Facts, namespace: string, template: PodTemplate): Room | undefined {
  const metadata = { namespace, name: '' }
  return roomForMore(facts, { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { selector: {}, template } })
}
