import { parseTime } from '@/lib/core/model/duration'
import type { Facts, Read } from '@/lib/core/model/facts'
import { EVENT } from '@/lib/core/model/kinds'
import type { KubeEvent, KubeObject } from '@/lib/core/model/objects'

/** An Event, whichever of the two event APIs wrote it. */
export interface Happening {
  kind: string
  name: string
  uid?: string
  container?: string
  warning: boolean
  reason: string
  message: string
  count: number
  firstAt: number
  lastAt: number
}

export function toHappening(event: KubeEvent): Happening {
  const { kind = '', name = '', uid, fieldPath = '' } = event.involvedObject
  const firstAt = parseTime(event.firstTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp) ?? 0
  return {
    kind,
    name,
    uid,
    container: /\{(.+)\}/.exec(fieldPath)?.[1],
    warning: event.type === 'Warning',
    reason: event.reason ?? '',
    message: event.message?.trim() ?? '',
    count: event.series?.count ?? (event.count || 1),
    firstAt,
    lastAt: parseTime(event.series?.lastObservedTime ?? event.lastTimestamp) ?? firstAt,
  }
}

/** Newest first. */
export function readEvents(facts: Facts, namespace: string, fieldSelector?: string): Read<Happening[]> {
  const read = facts.list(EVENT, namespace, { fieldSelector })
  if (read.gap) return read
  // Most times are whole seconds; within one, the order of writing decides.
  const written = read.value.toSorted((a, b) => Number(b.metadata.resourceVersion) - Number(a.metadata.resourceVersion))
  return { value: written.map(toHappening).sort((a, b) => Math.floor(b.lastAt / 1000) - Math.floor(a.lastAt / 1000)) }
}

/** What Kubernetes makes hashes and random suffixes of. With no vowels, they cannot be a word in another app's name. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]'

function namePrefix({ metadata }: KubeObject): string {
  return metadata.name.replaceAll('.', String.raw`\.`)
}

function hasReplicaSets({ kind }: KubeObject): boolean {
  return kind === 'Deployment' || kind === 'Rollout'
}

/** The names that a workload gives its pods, as a pattern. */
export function podNames(workload: KubeObject): string {
  if (workload.kind === 'StatefulSet') return String.raw`${namePrefix(workload)}-\d+`
  return `${namePrefix(workload)}${hasReplicaSets(workload) ? `-${RANDOM}{6,10}` : ''}-${RANDOM}{5}`
}

/** Tells a workload's pods and ReplicaSets by name, because their events outlive them. */
export function madeBy(workload: KubeObject): (object: { kind: string; name: string }) => boolean {
  const pod = new RegExp(`^${podNames(workload)}$`)
  const replicaSet = new RegExp(`^${namePrefix(workload)}-${RANDOM}{6,10}$`)
  return ({ kind, name }) =>
    kind === 'Pod' ? pod.test(name) : kind === 'ReplicaSet' && hasReplicaSets(workload) && replicaSet.test(name)
}
