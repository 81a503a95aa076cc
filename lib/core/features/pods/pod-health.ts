import { findCondition, type Pod } from '@/lib/core/model/objects'

/** Worst first. */
export const HEALTHS = ['failing', 'progressing', 'ok', 'done'] as const
export type Health = (typeof HEALTHS)[number]

const STARTING = ['', 'ContainerCreating', 'PodInitializing']

/** What is wrong with a pod, if anything. STATUS cannot tell: a failed pod can read `Completed`. */
export function podTrouble(pod: Pod): string | undefined {
  const { phase, reason, message, initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {}
  if (reason === 'NodeLost' || phase === 'Unknown') return 'its node is unreachable'
  if (pod.metadata.deletionTimestamp || phase === 'Succeeded') return undefined
  if (phase === 'Failed') return [reason ?? 'it failed', message].filter(Boolean).join(': ')
  const scheduled = findCondition(pod, 'PodScheduled')
  if (scheduled?.reason === 'Unschedulable') return `it cannot be scheduled: ${scheduled.message ?? 'no node fits'}`
  for (const { name, state: { waiting, terminated } = {} } of [...initContainerStatuses, ...containerStatuses]) {
    if (waiting && !STARTING.includes(waiting.reason ?? '')) {
      return `container ${name} is in ${waiting.reason}${waiting.message ? `: ${waiting.message}` : ''}`
    }
    if (terminated && terminated.exitCode !== 0) {
      return `container ${name} exited with code ${terminated.exitCode} (${terminated.reason ?? 'Error'})`
    }
  }
  return undefined
}

export function podHealth(pod: Pod): Health {
  if (podTrouble(pod)) return 'failing'
  if (pod.status?.phase === 'Succeeded') return 'done'
  return !pod.metadata.deletionTimestamp && findCondition(pod, 'Ready')?.status === 'True' ? 'ok' : 'progressing'
}
