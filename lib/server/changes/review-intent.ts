import { hash } from 'node:crypto'
import { commandFor } from '@/lib/core/changes/commands'
import { isWrite, RESTARTED_AT } from '@/lib/core/changes/fields'
import type { Plan, Warning } from '@/lib/core/changes/plan'
import { distinctWarnings, prepare, type Prepared } from '@/lib/core/changes/prepare'
import { type Consent, type Review, reviewStepSchema } from '@/lib/core/changes/review'
import { planUndo } from '@/lib/core/changes/undo'
import { definitionOf, type Intent } from '@/lib/core/intents/intents'
import type { Facts } from '@/lib/core/kube/facts'
import { Problem } from '@/lib/core/problem'
import type { Caller } from '@/lib/server/auth/caller'
import { settings } from '@/lib/server/settings'
import { dryRun, tryOut } from './dry-run'
import { gather } from './gather'
import { getChange } from './history'

export const READ_ONLY = 'Trimtab was started with --read-only, so it changes nothing.'

/** A review, and the plan behind it. The plan holds secrets, so it never leaves the server. */
export interface Reviewed {
  review: Review
  prepared: Prepared
}

async function plannerFor(caller: Caller, intent: Intent): Promise<(facts: Facts) => Plan> {
  if (intent.type !== 'undo') return (facts) => definitionOf(intent.type).plan(intent, facts)
  const change = await getChange(caller, intent.change)
  return (facts) => planUndo(change, facts)
}

/** Covers what a person agrees to: which objects, which values, which warnings. Status is no part of it. */
function hashOf({ subject, recordSteps }: Prepared, warnings: Warning[]): string {
  const steps = recordSteps.map(({ verb, object, uid, fields }) => ({
    verb,
    object,
    uid,
    // Controllers keep their notes in annotations, which go with a deleted object anyway.
    fields: fields.filter(({ path }) => path !== (verb === 'delete' ? '/metadata/annotations' : RESTARTED_AT)),
  }))
  const warned = new Set(warnings.map(({ code, message, needsConsent }) => (needsConsent ? code + message : code)))
  // It rests on a health check, which a busy metrics server fails now and then.
  warned.delete('no-metrics-api')
  return hash('sha256', JSON.stringify([subject.metadata.uid, steps, [...warned].sort()])).slice(0, 32)
}

/** Gathers, plans and dry-runs. Someone who may not apply it gets the review unverified, with `denied`. */
export async function reviewPlan(caller: Caller, planner: (facts: Facts) => Plan): Promise<Reviewed> {
  const planned = await gather(caller, (facts) => prepare(facts, planner(facts)))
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
    reviewHash: hashOf(prepared, warnings),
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
