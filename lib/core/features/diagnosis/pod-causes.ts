import { podTrouble } from '@/lib/core/features/pods/pod-health'
import { parseTime } from '@/lib/core/model/duration'
import { findCondition, type Pod } from '@/lib/core/model/objects'
import { createdAt, type Symptom } from './finding'
import { listContainers } from '@/lib/core/features/pods/containers'
import { blameNode } from './node-causes'
import { runSymptom } from './run-causes'
import { type PodScene, startSymptoms } from './start-causes'

/** A load balancer can take this long to open a readiness gate. */
const GATE_MS = 3 * 60_000

export function eviction(said = ''): Symptom {
  const scarce = /low on resource: ([\w-]+)/.exec(said)?.[1]
  const overLimit = /exceed\w* .*limit/.test(said)
  const why = scarce ? `: the node ran low on ${scarce}` : overLimit ? ' for using more local storage than allowed' : ''
  return {
    cause: 'eviction',
    headline: `A pod was evicted${why}.`,
    evidence: [said],
    next: overLimit
      ? 'Raise that limit, or write to a volume.'
      : `Request as much ${scarce ?? 'memory and storage'} as the pod uses: those furthest over their request go first.`,
  }
}

/** When its state last changed: for a pod that has ended, its end. */
export function lastChangedAt(pod: Pod): number {
  const times = [
    ...(pod.status?.conditions ?? []).map(({ lastTransitionTime }) => lastTransitionTime),
    ...listContainers(pod).map(({ status }) => status?.state?.terminated?.finishedAt),
  ]
  return Math.max(createdAt(pod) ?? 0, ...times.map((time) => parseTime(time) ?? 0))
}

function nodeLost({ pod, warningsOf }: PodScene): Symptom | undefined {
  const { reason, phase, message } = pod.status ?? {}
  // The node controller marks the pod unready, and nobody is left to update its containers.
  const abandoned =
    findCondition(pod, 'Ready')?.status === 'False' &&
    findCondition(pod, 'ContainersReady')?.status === 'True' &&
    warningsOf('Pod', pod.metadata.name).find((event) => event.reason === 'NodeNotReady')
  if (reason !== 'NodeLost' && phase !== 'Unknown' && !abandoned) return undefined
  return {
    cause: 'node-lost',
    headline: `Node ${pod.spec?.nodeName} is not answering.`,
    evidence: [abandoned ? abandoned.message : message],
    next: 'Tell the cluster’s administrator. A StatefulSet’s pod is not replaced until the node returns or is removed.',
    since: lastChangedAt(pod),
  }
}

function closedGate({ facts, pod }: PodScene): Symptom | undefined {
  const { reason, message } = findCondition(pod, 'Ready') ?? {}
  if (reason !== 'ReadinessGatesNotReady' || facts.now - lastChangedAt(pod) < GATE_MS) return undefined
  return {
    cause: 'stuck-rollout',
    headline: 'A readiness gate has not opened.',
    evidence: [message],
    next: 'Check the controller that sets the gate’s condition, or remove the gate.',
    dueAt: lastChangedAt(pod) + GATE_MS,
    since: createdAt(pod),
  }
}

function ownSymptoms(scene: PodScene): Symptom[] {
  const { pod } = scene
  const lost = nodeLost(scene)
  if (lost) return [lost]
  const { phase, reason, message } = pod.status ?? {}
  if (pod.metadata.deletionTimestamp || phase === 'Succeeded') return []
  if (reason === 'Evicted') return [{ ...eviction(message), since: lastChangedAt(pod) }]
  // A pod that its node ended, as at a shutdown, has exit codes that explain nothing.
  const endedByNode = phase === 'Failed' && reason
  const blocked = endedByNode ? [] : startSymptoms(scene)
  const waitsToBeMade = /Image|^CreateContainer/
  const started = listContainers(pod).filter(({ status }) => !waitsToBeMade.test(status?.state?.waiting?.reason ?? ''))
  const found = [...blocked, ...(endedByNode ? [] : started).flatMap((one) => runSymptom(scene, one) ?? [])]
  if (found.length > 0) return found
  const trouble = podTrouble(pod)
  if (!trouble) return [closedGate(scene) ?? []].flat()
  const headline = endedByNode ? `The node ended the pod: ${reason}.` : 'The pod is failing.'
  return [{ cause: 'other', headline, evidence: [trouble], next: 'Read the pod’s events.', since: lastChangedAt(pod) }]
}

export function podSymptoms(scene: PodScene): Symptom[] {
  return blameNode(scene, ownSymptoms(scene))
}

/** What a list keeps of a pod's diagnosis. */
export interface Trouble {
  headline: string
  /** It is trouble only if it lasts until then. */
  dueAt?: number
}

/** The diagnosis as far as the pod itself tells, for lists, which read no events. A pod that has ended has none. */
export function foreseeTrouble(pod: Pod): Trouble | undefined {
  if (pod.status?.phase === 'Failed') return undefined
  const present = (now: number): Symptom | undefined =>
    ownSymptoms({ pod, facts: { now, get: () => ({ gap: 'unavailable' }) }, warningsOf: () => [] }).find(
      ({ endedAt }) => endedAt === undefined,
    )
  const symptom = present(0) ?? present(Infinity)
  return symptom && { headline: symptom.headline, dueAt: symptom.dueAt }
}
