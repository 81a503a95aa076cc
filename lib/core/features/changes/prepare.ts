import { findAppBehind } from '@/lib/core/features/exposure/services'
import type { RecordStep } from '@/lib/core/model/change'
import type { Facts } from '@/lib/core/model/facts'
import { changedFields, madeParents, toManifest, withoutIdleSteps } from '@/lib/core/model/fields'
import { isKind, POD } from '@/lib/core/model/kinds'
import { type ObjectRef, refOf } from '@/lib/core/model/objects'
import { joinRedirects, type Plan, type Step, type Undo, type Warning } from '@/lib/core/model/plan'
import { pointer, withValues } from '@/lib/core/model/pointer'
import { hasHidden, redact, redactField } from '@/lib/core/model/redact'
import type { Review } from '@/lib/core/model/review'
import { changedVariables } from '@/lib/core/model/variables'
import { hearOwners, listOwners } from './owner-warnings'

/** A plan with all that the cluster can add to it short of a dry run. */
export interface Prepared extends Plan {
  owners: Review['owners']
  app: ObjectRef
  denied?: string
  /** One for each of `steps`, safe to show and to store. */
  recordSteps: RecordStep[]
}

const LAST_APPLIED = pointer('metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration')

export function recordStep(step: Step): RecordStep {
  const common = { verb: step.verb, verified: false, state: 'pending' } as const
  if (step.verb === 'wait') return { ...common, object: step.until.object, fields: [] }
  const { object, ownersAgree } = step
  const fields = isKind(object, POD)
    ? []
    : changedFields(step).map((field) => {
        const variables = changedVariables(object, field)
        return { ...redactField(object.kind, field), ...(variables && { variables }) }
      })
  const written = { ...common, object: refOf(object), uid: object.metadata.uid, fields, ownersAgree }
  if (step.verb === 'patch') {
    return { ...written, subresource: step.subresource, transient: step.transient, madeParents: madeParents(step) }
  }
  if (step.verb === 'create') return { ...written, uid: undefined }
  return { ...written, manifest: redact(object.kind, withValues(toManifest(object), { [LAST_APPLIED]: undefined })) }
}

function feasibleUndo({ undo, warnings }: Plan, steps: RecordStep[]): Undo {
  if (undo.by !== 'nothing' && warnings.some(({ code }) => code === 'data-loss')) {
    return { by: 'nothing', why: 'Data that is deleted cannot be brought back.' }
  }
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
  const undo = feasibleUndo(plan, recordSteps)
  const owned = joinRedirects(plan, ...plan.steps.map((step) => hearOwners(facts, step)))
  const app = findAppBehind(facts, plan.subject)
  const home = plan.subject.metadata.ownerReferences?.length ? app : plan.subject
  return {
    ...plan,
    steps: plan.steps.map((step) => (step.verb === 'create' && home.metadata.uid ? { ...step, beside: home } : step)),
    warnings: distinctWarnings(owned.warnings),
    effects: [...new Set(owned.effects)],
    undo,
    owners: listOwners(facts, plan),
    app: refOf(app),
    recordSteps: recordSteps.map((step) => (undo.by === 'inverse' ? step : { ...step, manifest: undefined })),
  }
}
