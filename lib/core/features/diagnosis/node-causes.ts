import { nodeTrouble } from '@/lib/core/features/pods/node-row'
import { ifReadable } from '@/lib/core/model/facts'
import { parseTime } from '@/lib/core/model/duration'
import { NODE } from '@/lib/core/model/kinds'
import { findCondition } from '@/lib/core/model/objects'
import { type Cause, createdAt, type Symptom } from './finding'
import type { PodScene } from './start-causes'

/** A pod on a healthy node can take this long to become ready, too. */
const STARTING_MS = 60_000
/** What a starved node brings about. It does not explain a wrong image or a missing Secret. */
const FROM_PRESSURE: Cause[] = ['eviction', 'failing-probe', 'other']

/** A pod's symptoms, with its node as their cause where that is unwell. Without the right to read nodes, as they are. */
export function blameNode({ facts, pod }: PodScene, own: Symptom[]): Symptom[] {
  const [name, ready] = [pod.spec?.nodeName, findCondition(pod, 'Ready')]
  if (!name || ready?.status === 'True' || pod.status?.phase === 'Succeeded') return own
  const node = ifReadable(facts.get(NODE, '', name))
  const trouble = node && nodeTrouble(node)
  if (!trouble) return own
  const { state, down, message, since } = trouble
  const headline = `Node ${name} is ${state}.`
  const unreadyFor = facts.now - (parseTime(ready?.lastTransitionTime) ?? createdAt(pod) ?? 0)
  const explained =
    own.length > 0
      ? own.every(({ cause }) => FROM_PRESSURE.includes(cause))
      : !pod.metadata.deletionTimestamp && unreadyFor > STARTING_MS
  if (!down && !explained) return own.map((symptom) => ({ ...symptom, evidence: [...symptom.evidence, headline] }))
  return [
    {
      cause: down ? 'node-lost' : 'node-pressure',
      headline,
      evidence: [message, ...(down ? [] : own.map((symptom) => symptom.headline))],
      next: down
        ? 'Tell the cluster’s administrator. A StatefulSet’s pod is not replaced until the node returns or is removed.'
        : 'Delete the pod to have it placed on another node, and tell the cluster’s administrator.',
      since,
    },
  ]
}
