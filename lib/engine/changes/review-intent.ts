import { hash } from 'node:crypto'
import { agreedTerms } from '@/lib/core/features/changes/agreed-terms'
import { commandFor } from '@/lib/core/features/changes/commands'
import { distinctWarnings, prepare, type Prepared } from '@/lib/core/features/changes/prepare'
import { planUndo } from '@/lib/core/features/changes/undo'
import type { Facts } from '@/lib/core/model/facts'
import { isWrite } from '@/lib/core/model/fields'
import type { Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { type Consent, type Review, reviewStepSchema } from '@/lib/core/model/review'
import { findIntent, type Intent, type PlannedIntent } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { settings } from '@/lib/engine/runtime/settings'
import { dryRun, tryOut } from '@/lib/engine/writers/kube/dry-run'
import { getChange } from './history'

export const READ_ONLY = 'Trimtab was started with --read-only, so it changes nothing.'

/** A review, and the plan behind it. The plan holds secrets, so it never leaves the server. */
export interface Reviewed {
  review: Review
  prepared: Prepared
}

async function plannerFor(caller: Caller, intent: Intent): Promise<(facts: Facts) => Plan> {
  if (intent.type !== 'undo') return (facts) => findIntent(intent.type).plan(intent, facts)
  const change = await getChange(caller, intent.change)
  return (facts) =>
    planUndo(change, facts, (type, memo) => findIntent(type as PlannedIntent['type']).undo!(memo, facts))
}

/** Gathers, plans and dry-runs. Someone who may not apply it gets the review unverified, with `denied`. */
export async function reviewPlan(caller: Caller, planner: (facts: Facts) => Plan): Promise<Reviewed> {
  const planned = await readFacts(caller, (facts) => prepare(facts, planner(facts)))
  const { summary, owners, steps, effects = [], trials = [], undo, details, denied } = planned
  const tried = steps.filter(isWrite).filter((step) => !denied && !step.unverifiable)
  const answers = await Promise.all([
    ...tried.map((step) => dryRun(caller, step)),
    ...(denied ? [] : trials).map((object) => tryOut(caller, object)),
  ])
  const warnings = distinctWarnings([...planned.warnings, ...answers.flat()])
  const recordSteps = planned.recordSteps.map((step, index) => ({
    ...step,
    verified: tried.some((other) => other === steps[index]),
  }))
  const prepared = { ...planned, recordSteps }
  const review = {
    summary,
    owners,
    steps: recordSteps.map((step) => reviewStepSchema.parse(step)),
    warnings,
    effects,
    commands: steps.map(commandFor),
    undoable: undo.by !== 'nothing',
    whyNotUndoable: undo.by === 'nothing' ? undo.why : undefined,
    reviewHash: hash('sha256', agreedTerms(prepared, warnings)).slice(0, 32),
    details,
    denied: denied ?? (settings().readOnly ? READ_ONLY : undefined),
  }
  return { review, prepared }
}

export async function reviewIntent(caller: Caller, intent: Intent): Promise<Reviewed> {
  return reviewPlan(caller, await plannerFor(caller, intent))
}

export function checkWritable(): void {
  if (settings().readOnly) throw new Problem(403, 'read-only', READ_ONLY)
}

export function checkPermitted({ prepared }: Reviewed): void {
  if (prepared.denied) throw new Problem(403, 'forbidden', prepared.denied)
}

/** Throws unless the caller may make this change, saw this very review, and consents to all that it warns of. */
export function checkConsent(reviewed: Reviewed, { accept = [], reviewHash }: Consent): void {
  checkWritable()
  checkPermitted(reviewed)
  const { review } = reviewed
  if (reviewHash !== undefined && reviewHash !== review.reviewHash) {
    const message = 'The cluster has changed since this was reviewed. Review it again.'
    throw new Problem(409, 'review-changed', message, { field: 'reviewHash' })
  }
  const open = review.warnings.filter(({ code, needsConsent }) => needsConsent && !accept.includes(code))
  if (open.length > 0) {
    const codes = JSON.stringify([...new Set(open.map(({ code }) => code))])
    const message = `${open.map((warning) => warning.message).join(' ')} To go ahead, accept ${codes}.`
    throw new Problem(409, 'needs-consent', message, { field: 'accept' })
  }
}
