import { appIn } from '@/lib/core/apps/app'
import type { Facts } from '@/lib/core/kube/facts'
import { isKind, POD } from '@/lib/core/kube/kinds'
import { type ObjectRef, refOf } from '@/lib/core/kube/objects'
import { withValues, pointer } from '@/lib/core/kube/pointer'
import { chainOf } from '@/lib/core/owners/chain'
import type { RecordStep } from './change'
import { denialOf } from './control'
import { fieldsOf, madeParents, manifestOf, withoutIdleSteps } from './fields'
import { ownersOf, ownerWarnings } from './owner-warnings'
import type { Plan, Step, Undo, Warning } from './plan'
import { hasHidden, redact, redactField } from './redact'
import type { Review } from './review'

/** A plan with all that the cluster can add to it short of a dry run. */
export interface Prepared extends Plan {
  owners: Review['owners']
  app: ObjectRef
  denied?: string
  /** One for each of `steps`, safe to show and to store. */
  recordSteps: RecordStep[]
}

const LAST_APPLIED = pointer('metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration')

function recordStep(step: Step): RecordStep {
  const common = { verb: step.verb, verified: false, state: 'pending' } as const
  if (step.verb === 'wait') return { ...common, object: step.until.object, fields: [] }
  const { object, ownersAgree } = step
  const fields = isKind(object, POD) ? [] : fieldsOf(step).map((field) => redactField(object.kind, field))
  const written = { ...common, object: refOf(object), uid: object.metadata.uid, fields, ownersAgree }
  if (step.verb === 'patch') {
    return { ...written, subresource: step.subresource, transient: step.transient, madeParents: madeParents(step) }
  }
  if (step.verb === 'create') return { ...written, uid: undefined }
  return { ...written, manifest: redact(object.kind, withValues(manifestOf(object), { [LAST_APPLIED]: undefined })) }
}

function feasibleUndo(undo: Undo, steps: RecordStep[]): Undo {
  const needs = steps.map((step) => (step.verb === 'patch' ? step.fields.map(({ before }) => before) : step.manifest))
  if (undo.by !== 'inverse' || !hasHidden(needs)) return undo
  return { by: 'nothing', why: 'It replaces secret values, which Trimtab does not store.' }
}

export function distinctWarnings(warnings: Warning[]): Warning[] {
  return [...new Map(warnings.map((warning) => [warning.code + warning.message, warning])).values()]
}

export function prepare(facts: Facts, planned: Plan): Prepared {
  const plan = { ...planned, steps: withoutIdleSteps(planned.steps) }
  const recordSteps = plan.steps.map(recordStep)
  const undo = feasibleUndo(plan.undo, recordSteps)
  return {
    ...plan,
    warnings: distinctWarnings([...plan.warnings, ...plan.steps.flatMap((step) => ownerWarnings(facts, step))]),
    effects: [...new Set(plan.effects)],
    undo,
    owners: ownersOf(facts, plan),
    app: refOf(appIn(facts, chainOf(facts, plan.subject)).root),
    denied: denialOf(facts, plan.steps),
    recordSteps: recordSteps.map((step) => (undo.by === 'inverse' ? step : { ...step, manifest: undefined })),
  }
}
