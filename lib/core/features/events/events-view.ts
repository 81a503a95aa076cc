import { ownPods, readApp } from '@/lib/core/features/apps/app'
import { readRuns } from '@/lib/core/features/jobs/runs'
import { volumeClaimNames } from '@/lib/core/features/pods/containers'
import { type Facts, ifReadable, isUnknown, required } from '@/lib/core/model/facts'
import { HPA, isKind } from '@/lib/core/model/kinds'
import { nameOf, type Workload } from '@/lib/core/model/objects'
import type { Target } from '@/lib/core/model/target'
import { CRON_JOB, isBatch } from '@/lib/core/model/workload-kinds'
import { type FoldedEvent, foldEvents } from './fold'
import { madeBy, readEvents } from './happening'

export const MAX_EVENTS = 100

export interface EventsView {
  events: FoldedEvent[]
  /** Older ones, past the limit. */
  omitted: number
  /** What could not be listed, so that its events may be missing. */
  unread: string[]
}

/** The events of an app's resource, workloads, pods past and present, volume claims and autoscalers. */
export function eventsView(facts: Facts, target: Target): EventsView {
  const read = readEvents(facts, target.namespace)
  const autoscalers = ifReadable(facts.list(HPA, target.namespace)) ?? []
  const { root, components, unreadKinds = [] } = readApp(facts, target)
  const runs = isKind(root, CRON_JOB) ? (ifReadable(readRuns(facts, root)) ?? []) : [root]
  const workloads = isBatch(root) ? (runs as Workload[]) : components.map(({ workload }) => workload)
  const pods = workloads.flatMap((workload) => ownPods(facts, workload) ?? [])
  const names = new Set([root, ...workloads, ...pods].map(nameOf))
  for (const claim of pods.flatMap(volumeClaimNames)) names.add(nameOf({ kind: 'PersistentVolumeClaim', name: claim }))
  for (const hpa of autoscalers) if (hpa.spec && names.has(nameOf(hpa.spec.scaleTargetRef))) names.add(nameOf(hpa))
  const makers = workloads.map(madeBy)
  const own = required(read, `the events in ${target.namespace}`).filter(
    (event) => names.has(nameOf(event)) || makers.some((made) => made(event)),
  )
  const folded = foldEvents(own, workloads)
  // A big rollout's routine events must not push out a warning.
  const kept = new Set(folded.toSorted((a, b) => Number(b.warning) - Number(a.warning)).slice(0, MAX_EVENTS))
  const unread = [
    ...unreadKinds,
    ...(workloads.some((workload) => !ownPods(facts, workload)) ? ['pods'] : []),
    ...(isUnknown(facts.list(HPA, target.namespace)) ? ['autoscalers'] : []),
  ]
  return { unread, events: folded.filter((event) => kept.has(event)), omitted: folded.length - kept.size }
}
