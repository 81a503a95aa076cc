import { podCounts } from '@/lib/core/features/apps/workload-row'
import type { Happening } from '@/lib/core/features/events/happening'
import { parseTime } from '@/lib/core/model/duration'
import type { Facts } from '@/lib/core/model/facts'
import {
  type Condition,
  findCondition,
  type KubeObject,
  nameOf,
  type Pod,
  type Workload,
} from '@/lib/core/model/objects'
import { findAppKind } from '@/lib/core/model/owner'
import { counted, listed } from '@/lib/core/model/words'
import { createdAt, type Symptom } from './finding'

type Explain = (match: string[]) => Pick<Symptom, 'cause' | 'headline' | 'next'>

function amounts(text = ''): Map<string, string> {
  return new Map(text.split(',').map((pair) => pair.split('=') as [string, string]))
}

/** What admission says when it refuses a pod. */
const REFUSALS: [RegExp, Explain][] = [
  [
    /exceeded quota: ([^,]+), requested: (\S+), used: (\S+), limited: (\S+)/,
    ([, quota, , used, limited]) => {
      const full = [...amounts(limited)].map(([name, most]) => `${name} is at ${amounts(used).get(name)} of ${most}`)
      return {
        cause: 'quota',
        headline: `Quota ${quota} has no room for another pod: ${listed(full)}.`,
        next: 'Run fewer or smaller pods in this namespace, or ask for a larger quota.',
      }
    },
  ],
  [
    /failed quota: ([^:]+): must specify/,
    ([, quota]) => ({
      cause: 'quota',
      headline: `Quota ${quota} refuses pods that do not state their requests and limits.`,
      next: 'Set those that it names on every container, or add a LimitRange with defaults.',
    }),
  ],
  [
    /(?:maximum|minimum) \S+ usage per|limit to request ratio/,
    () => ({
      cause: 'quota',
      headline: 'The pod’s resources are outside the namespace’s LimitRange.',
      next: 'Bring its requests and limits within the range.',
    }),
  ],
  [
    /violates PodSecurity "([^":]+)/,
    ([, level]) => ({
      cause: 'pod-security',
      headline: `Pod Security refuses the pod: the namespace enforces the ${level} level.`,
      next: 'Remove the settings that it names, or ask for a namespace that allows them.',
    }),
  ],
  [
    /unable to validate against any (security context constraint|pod security policy)|PodSecurityPolicy: unable/,
    ([, policy = 'pod security policy']) => ({
      cause: 'pod-security',
      headline: `No ${policy} allows the pod.`,
      next: 'Drop the user ID or privilege that it asks for, or have its service account granted one that allows it.',
    }),
  ],
  [
    /serviceaccount "([^"]+)" not found/,
    ([, name]) => ({
      cause: 'other',
      headline: `ServiceAccount ${name} does not exist.`,
      next: 'Create it, or correct serviceAccountName.',
    }),
  ],
  [/^/, () => ({ cause: 'other', headline: 'The cluster refuses to create the pod.', next: 'Correct what it names.' })],
]

export function refusal(said: string): Symptom {
  const [sign, explain] = REFUSALS.find(([pattern]) => pattern.test(said))!
  return { ...explain(sign.exec(said)!), evidence: [said] }
}

/** Only a Deployment has a condition for pods that were refused; for the others, events tell. */
export function refusedPods(workload: Workload, pods: Pod[] | undefined, warnings: Happening[]): Symptom | undefined {
  const { status, message = '', lastTransitionTime } = findCondition(workload, 'ReplicaFailure') ?? {}
  if (status === 'True') return { ...refusal(message), since: parseTime(lastTransitionTime) }
  const { desired, ready } = podCounts(workload)
  if (workload.kind === 'Deployment' || (pods?.length ?? ready) >= desired) return undefined
  // A pod made since then shows that the refusal is over.
  const newest = Math.max(0, ...(workload.kind === 'StatefulSet' ? (pods ?? []) : []).map((pod) => createdAt(pod) ?? 0))
  const event = warnings.find(({ reason, lastAt }) => reason === 'FailedCreate' && lastAt >= newest)
  return event && { ...refusal(event.message), since: event.firstAt }
}

export function stuckRollout(workload: Workload, pods: Pod[] = []): Symptom | undefined {
  const { reason, message, lastTransitionTime } = findCondition(workload, 'Progressing') ?? {}
  if (reason !== 'ProgressDeadlineExceeded') return undefined
  const seconds = workload.spec?.progressDeadlineSeconds ?? 600
  const { desired, ready } = podCounts(workload)
  const waiting = pods.map((pod) => findCondition(pod, 'Ready')).find((condition) => condition?.status === 'False')
  const serving = ready > 0 ? ` ${ready} of ${counted(desired, 'pod')} still ${ready === 1 ? 'serves' : 'serve'}.` : ''
  return {
    cause: 'stuck-rollout',
    headline: `The rollout is stuck: no new pod became ready in ${seconds} s.`,
    evidence: [message, waiting?.message],
    next: `Open a new pod to see what it waits for, or return to the version before.${serving}`,
    since: (parseTime(lastTransitionTime) ?? 0) - seconds * 1000,
  }
}

export function operatorFailure(facts: Facts, root: KubeObject, warnings: Happening[]): Symptom | undefined {
  const failure = findAppKind(facts, root)?.describe(root).failure
  if (!failure) return undefined
  const { conditions = [] } = (root.status ?? {}) as { conditions?: Condition[] }
  const bad = conditions.find(({ type, status }) => status === 'True' && /Fail|Degraded|Error/.test(type))
  return {
    cause: 'operator-failure',
    headline: `The operator cannot reconcile ${nameOf(root)}, so changes to it will not take effect.`,
    evidence: [bad && [`${bad.type}=True`, bad.reason, bad.message].filter(Boolean).join(': '), warnings[0]?.message],
    next: failure,
    since: parseTime(bad?.lastTransitionTime),
  }
}
