import { dequal } from 'dequal'
import type { ChangeRecord, RecordStep } from '@/lib/core/model/change'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { isBookkeeping, writtenPath } from '@/lib/core/model/fields'
import { kindOf } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { dotted, pointer, pointerKeys, valueAt } from '@/lib/core/model/pointer'
import { hasWritten } from '@/lib/core/model/progress'
import { redact } from '@/lib/core/model/redact'
import { readScale } from '@/lib/core/model/scale-subresource'
import { judgeCheck } from './checks'

export type Judgement = Pick<ChangeRecord, 'state' | 'message'>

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

function reversion(facts: Facts, step: RecordStep, onlyIfRestored: boolean): string | undefined {
  const { object: ref, uid, fields, subresource } = step
  if (step.verb !== 'patch' || step.transient) return undefined
  const read = facts.get(kindOf(ref), ref.namespace, ref.name)
  const live = ifReadable(read) ?? (subresource && read.gap === 'forbidden' ? readScale(facts, ref) : undefined)
  if (read.gap === 'missing' || (live && live.metadata.uid !== uid)) {
    return onlyIfRestored ? undefined : `${nameOf(ref)} was deleted.`
  }
  for (const field of live ? fields.filter((candidate) => !isBookkeeping(candidate)) : []) {
    const now = redact(ref.kind, valueAt(live, field.path), field.path)
    const restored = dequal(now, field.before)
    if (dequal(now, field.after) || (onlyIfRestored && !restored)) continue
    const value = typeof now === 'object' || now === undefined ? '' : ` to ${JSON.stringify(now)}`
    return `${lastWriter(live!, field.path)} changed ${dotted(field.path)} of ${nameOf(ref)}${restored ? ' back' : ''}${value}.`
  }
  return undefined
}

/** Where a change whose steps are all written stands now. */
export function judge(change: ChangeRecord, facts: Facts): Judgement {
  const done = change.state === 'done'
  const reverted = change.steps.map((step) => reversion(facts, step, done)).find(Boolean)
  if (reverted) return { state: 'reverted', message: reverted }
  if (done) return { state: 'done' }
  const verdicts = change.expect.map((check) => judgeCheck(facts, check, Date.parse(change.createdAt)))
  const blocked = verdicts.filter(({ state }) => state === 'blocked')
  if (blocked.length > 0) return { state: 'blocked', message: blocked.map(({ message }) => message).join(' ') }
  const waiting = verdicts.find(({ state }) => state === 'waiting')
  if (!waiting) return { state: 'done' }
  const overdue = facts.now - (change.appliedAt ?? facts.now) > PATIENCE_MS
  return overdue
    ? { state: 'blocked', message: `It has not taken effect in ${PATIENCE_MS / 60_000} minutes. ${waiting.message}` }
    : { state: 'converging', message: waiting.message }
}

function claims({ steps, expect }: ChangeRecord): string[] {
  return [
    ...steps.flatMap(({ object, fields }) =>
      fields.filter((field) => !isBookkeeping(field)).map(({ path }) => nameOf(object) + path),
    ),
    ...steps.flatMap(({ verb, object }) => (verb === 'create' || verb === 'delete' ? nameOf(object) : [])),
    ...expect.flatMap((check) =>
      check.type === 'rollout' && check.replicas !== undefined ? `pods of ${nameOf(check.object)}` : [],
    ),
  ]
}

/** A later change has taken over something that this one set or waits for. */
export function supersedes(later: ChangeRecord, change: ChangeRecord): boolean {
  const after =
    later.createdAt > change.createdAt && later.cluster === change.cluster && later.namespace === change.namespace
  if (!after || !hasWritten(later)) return false
  const removed = later.steps.flatMap(({ verb, object }) => (verb === 'delete' ? nameOf(object) : []))
  const taken = new Set(claims(later))
  return (
    later.intent.change === change.id ||
    claims(change).some((claim) => taken.has(claim)) ||
    change.steps.some(({ object }) => removed.includes(nameOf(object)))
  )
}
