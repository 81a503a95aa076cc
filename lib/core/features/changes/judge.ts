import { dequal } from 'dequal'
import type { ChangeRecord, RecordStep } from '@/lib/core/model/change'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { isBookkeeping, writtenPath } from '@/lib/core/model/fields'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf, type ObjectRef } from '@/lib/core/model/objects'
import type { Check } from '@/lib/core/model/plan'
import { dotted, pointer, pointerKeys, valueAt } from '@/lib/core/model/pointer'
import { redact } from '@/lib/core/model/redact'
import { readScale } from '@/lib/core/model/scale-subresource'
import { judgeCheck } from './checks'

/** An operator's run or a large image can take minutes; after this long, silence is reported. */
export const PATIENCE_MS = 5 * 60_000

const MANAGER_NAMES: Record<string, string> = {
  'argocd-controller': 'Argo CD',
  'kustomize-controller': 'Flux',
  'helm-controller': 'Flux',
  'kube-controller-manager': 'The autoscaler',
  HashiCorp: 'Terraform',
  helm: 'Helm',
}

function lastWriter(object: KubeObject, path: string): string {
  const owned = pointer(...pointerKeys(writtenPath(object, path)).map((key) => `f:${key}`))
  const entries = (object.metadata.managedFields ?? []).filter(({ fieldsV1 }) => valueAt(fieldsV1, owned))
  const manager = entries.findLast((entry) => entry.manager !== 'trimtab')?.manager
  return manager ? (MANAGER_NAMES[manager] ?? `"${manager}"`) : 'Something'
}

export interface Judgement extends Pick<ChangeRecord, 'state' | 'message'> {
  /** It rests on a read that was refused or failed. */
  unknown?: boolean
}

/** Undefined while the step's fields stand. */
function findReversion(facts: Facts, step: RecordStep, onlyIfRestored: boolean): Judgement | undefined {
  const { object: ref, uid, subresource } = step
  const fields = step.fields.filter((field) => !isBookkeeping(field))
  if (step.verb !== 'patch' || step.transient || step.derived) return undefined
  const read = facts.get(kindOf(ref), ref.namespace, ref.name)
  const live = ifReadable(read) ?? (subresource && read.gap === 'forbidden' ? readScale(facts, ref) : undefined)
  if (!live && isUnknown(read))
    return { state: 'converging', unknown: true, message: `Trimtab cannot read ${nameOf(ref)}.` }
  if (!live || live.metadata.uid !== uid)
    return onlyIfRestored ? undefined : { state: 'reverted', message: `${nameOf(ref)} was deleted.` }
  for (const field of fields) {
    const now = redact(ref.kind, valueAt(live, field.path), field.path)
    const restored = dequal(now, field.before)
    if (dequal(now, field.after) || (onlyIfRestored && !restored)) continue
    const value = typeof now === 'object' || now === undefined ? '' : ` to ${JSON.stringify(now)}`
    const message = `${lastWriter(live, field.path)} changed ${dotted(field.path)} of ${nameOf(ref)}${restored ? ' back' : ''}${value}.`
    return { state: 'reverted', message }
  }
  return undefined
}

/** Where a change whose steps are all written stands now. */
export function judge(change: ChangeRecord, facts: Facts): Judgement {
  const done = change.state === 'done'
  const doubts = change.steps.flatMap((step) => findReversion(facts, step, done) ?? [])
  const reverted = doubts.find(({ state }) => state === 'reverted')
  if (reverted || done) return reverted ?? { state: 'done' }

  const verdicts = change.expect.map((check) => judgeCheck(facts, check, change.plannedAt))
  const blocked = verdicts.filter(({ state }) => state === 'blocked')
  if (blocked.length > 0) return { state: 'blocked', message: blocked.map(({ message }) => message).join(' ') }
  const waiting = verdicts.find(({ state }) => state === 'waiting')
  const open = waiting ?? verdicts.find(({ state }) => state !== 'met') ?? doubts[0]
  if (!open) return { state: 'done' }
  const unknown = !waiting
  if (facts.now - (change.appliedAt ?? facts.now) < PATIENCE_MS)
    return { state: 'converging', message: open.message, unknown }
  const verdict = unknown
    ? 'It is not known whether it has taken effect.'
    : `It has not taken effect in ${PATIENCE_MS / 60_000} minutes.`
  return { state: 'blocked', message: `${verdict} ${open.message}`, unknown }
}

function objectKey({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace} ${name}`
}

function claimedBy(steps: RecordStep[], expect: Check[]): string[] {
  return [
    ...steps.flatMap(({ object, fields }) =>
      fields.filter((field) => !isBookkeeping(field)).map(({ path }) => objectKey(object) + path),
    ),
    ...steps.flatMap(({ verb, object }) => (verb === 'create' || verb === 'delete' ? objectKey(object) : [])),
    ...expect.flatMap((check) =>
      check.type === 'rollout' && check.replicas !== undefined ? `pods of ${objectKey(check.object)}` : [],
    ),
  ]
}

/** Whether those steps of `other` that are in one of these states take over something that `change` set or waits for. */
export function takesOver(other: ChangeRecord, change: ChangeRecord, ...states: RecordStep['state'][]): boolean {
  const steps = other.steps.filter(({ verb, state, derived }) => verb !== 'wait' && !derived && states.includes(state))
  if (steps.length === 0 || other.id === change.id || other.cluster !== change.cluster) return false
  if (other.intent.change === change.id) return true
  if (!steps.some(({ object }) => change.steps.some((step) => step.object.namespace === object.namespace))) return false
  const removed = steps.flatMap(({ verb, object }) => (verb === 'delete' ? objectKey(object) : []))
  const taken = new Set(claimedBy(steps, other.expect))
  return (
    claimedBy(change.steps, change.expect).some((claim) => taken.has(claim)) ||
    change.steps.some(({ object }) => removed.includes(objectKey(object)))
  )
}
