import type { Happening } from '@/lib/core/features/events/happening'
import { parseTime } from '@/lib/core/model/duration'
import { findCondition, type Pod } from '@/lib/core/model/objects'
import { createdAt } from './finding'
import { listContainers } from '@/lib/core/features/pods/containers'

export interface Milestone {
  title: string
  /** Absent if it has not been reached. */
  at?: number
}

/** The steps of a pod's start, in order, with those still to come. */
export function podTimeline(pod: Pod, events: Happening[]): Milestone[] {
  const reached = (type: string): number | undefined => {
    const condition = findCondition(pod, type)
    return condition?.status === 'True' ? parseTime(condition.lastTransitionTime) : undefined
  }
  const containers = listContainers(pod)
  const main = containers.filter(({ role }) => role === 'main')
  const starts = main.map(({ name, status }) => {
    const { state, lastState } = status ?? {}
    const known = [
      events.findLast(({ reason, container }) => reason === 'Started' && container === name)?.firstAt,
      ...[lastState?.terminated, state?.terminated, state?.running].map((run) => parseTime(run?.startedAt)),
    ]
    return Math.min(...known.map((at) => at || Infinity))
  })
  const started = Math.max(...starts)
  const restarted = main.some(({ status }) => status?.restartCount)
  return [
    { title: 'Created', at: createdAt(pod) },
    { title: 'Scheduled', at: reached('PodScheduled') },
    ...(containers.length > main.length ? [{ title: 'Initialised', at: reached('Initialized') }] : []),
    { title: 'Started', at: Number.isFinite(started) ? started : undefined },
    pod.status?.phase === 'Succeeded'
      ? { title: 'Completed', at: parseTime(findCondition(pod, 'Ready')?.lastTransitionTime) }
      : { title: restarted && reached('Ready') ? 'Ready again' : 'Ready', at: reached('Ready') },
  ]
}
