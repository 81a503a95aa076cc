import { dequal } from 'dequal'
import { prepare } from '@/lib/core/features/changes/prepare'
import { readTiming, type Timing } from '@/lib/core/features/changes/timing'
import { CHANGE_FORMAT, type ChangeRecord, type RecordStep } from '@/lib/core/model/change'
import { nameOf, refOf } from '@/lib/core/model/objects'
import type { Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { canFinish } from '@/lib/core/model/progress'
import type { Consent, Review } from '@/lib/core/model/review'
import { type Intent, pinDefaults } from '@/lib/core/registry'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { checkUnguarded, checkWritable, type EngineContext, openIntent, sealIntent } from '@/lib/engine/context'
import { checkDelegable, delegate } from '@/lib/engine/delegation'
import type { Order } from '@/lib/engine/reconciler/task'
import { newRecordId } from '@/lib/engine/store/records'
import { writerFor } from '@/lib/engine/writers/writer'
import { deliveryFields } from './deliver'
import { openChange } from './history'
import { checkConsent, type Reviewed, reviewIntent, reviewPlan } from './review'

/** What an approved request adds. A given `id` can be recorded only once, on any replica. */
export type Origin = Partial<Pick<ChangeRecord, 'id' | 'requestedBy' | 'reason' | 'schedule'> & Pick<Order, 'recorded'>>

type ReviewedFields = Omit<Review, 'cluster' | 'denied' | 'details' | 'homes' | 'steps'> &
  Pick<ChangeRecord, 'namespace' | 'subject' | 'app' | 'apps' | 'parts' | 'steps' | 'expect' | 'undo'>

/** The parts of a record that come from a review. */
export function reviewedFields({
  review: { cluster, denied, details, homes, ...shown },
  prepared,
}: Reviewed): ReviewedFields {
  const { app, apps, parts, expect, undo, recordSteps: steps } = prepared
  const subject = refOf(prepared.subject)
  return { ...shown, namespace: subject.namespace, subject, app, apps, parts, steps, expect, undo }
}

export async function newRecord(
  context: EngineContext,
  caller: Caller,
  intent: Intent,
  fields: ReviewedFields,
): Promise<ChangeRecord> {
  const plannedAt = context.clock.now()
  const createdAt = new Date(plannedAt).toISOString()
  return {
    format: CHANGE_FORMAT,
    id: newRecordId(),
    state: 'applying',
    cluster: caller.cluster,
    user: caller.user,
    reason: intent.reason || undefined,
    createdAt,
    updatedAt: createdAt,
    plannedAt,
    ...(await sealIntent(context, intent)),
    ...fields,
  }
}

/** The fields that make a record wait or revert, in the caller's name. */
export async function timedFields(
  context: EngineContext,
  caller: Caller,
  id: string,
  intent: Intent,
  { at, revertAt }: Timing,
): Promise<Partial<ChangeRecord>> {
  if (!at && !revertAt) return {}
  await checkDelegable(caller)
  const stamp = (time?: number): string | undefined => (time ? new Date(time).toISOString() : undefined)
  // A revert needs only the consent, so secret values do not outlive the write.
  const delegation = await delegate(context, caller, id, at ? intent : { accept: intent.accept })
  return { ...(at && { state: 'scheduled', at: stamp(at) }), revertAt: stamp(revertAt), delegation }
}

/** Records a reviewed intent, and hands it to the reconciler. */
export async function beginChange(
  context: EngineContext,
  caller: Caller,
  given: Intent,
  reviewed: Reviewed,
  { recorded, ...origin }: Origin = {},
): Promise<ChangeRecord> {
  const intent = { ...given }
  delete intent.reviewHash
  const plain = { ...(await newRecord(context, caller, intent, reviewedFields(reviewed))), ...origin }
  // Consent to a warning that the review did not show must not cover a later one.
  const accept = reviewed.review.warnings.filter(({ needsConsent }) => needsConsent).map(({ code }) => code)
  const record = {
    ...plain,
    ...(await timedFields(context, caller, plain.id, { ...intent, accept }, readTiming(intent, plain.plannedAt))),
  }
  context.reconciler.serve(watcherFor(caller))
  if (record.at) return context.reconciler.begin({ caller, record, steps: [], recorded })
  const { steps, delivery } = reviewed.prepared
  const routed = { ...record, ...(await deliveryFields(context, caller, record.id, reviewed)) }
  return context.reconciler.begin({ caller, record: routed, steps, edits: delivery?.edits, recorded })
}

/** Plans again, since a plan from a browser is never trusted, and checks the consent against that. */
export async function applyIntent(context: EngineContext, caller: Caller, given: Intent): Promise<ChangeRecord> {
  checkWritable(context)
  checkUnguarded(context, caller, 'Request it.')
  const intent = pinDefaults(given, context.clock.now())
  const reviewed = await reviewIntent(context, caller, intent)
  checkConsent(reviewed, intent)
  return beginChange(context, caller, intent, reviewed)
}

interface Remainder extends Reviewed {
  record: ChangeRecord
  written: RecordStep[]
}

function nothingLeft({ summary, subject: { apiVersion, kind, ...metadata }, expect, undo }: ChangeRecord): Plan {
  return { summary, subject: { apiVersion, kind, metadata }, steps: [], warnings: [], expect, undo }
}

/** For planning a change whose time has come. A restart keeps its `at`, which names it. */
export function withoutTiming(intent: Intent): Intent {
  return { ...intent, for: undefined, at: intent.type === 'restart' ? intent.at : undefined }
}

/** Reviews what remains of a change that was interrupted or failed. */
export async function reviewFinish(context: EngineContext, caller: Caller, id: string): Promise<Remainder> {
  const { record } = await openChange(context, caller, id)
  if (!canFinish(record))
    throw new Problem(409, 'not-interrupted', `This change is ${record.state}, so there is nothing to finish.`)
  const steps = await Promise.all(
    record.steps.map((step) =>
      step.state === 'done' || step.verb === 'wait' ? step : writerFor(context.writers, step).observe(caller, step),
    ),
  )
  const open = steps.filter(({ verb, state }) => verb !== 'wait' && state !== 'done')
  // A revert that could not even be planned has no steps.
  const remains = open.some(({ derived }) => !derived) || steps.length === 0 || open.some(({ later }) => later)
  const finished = record.parts?.flatMap((_, index) => (open.some(({ part }) => part === index) ? [] : index))
  const reviewed = remains
    ? await reviewIntent(
        context,
        caller,
        withoutTiming(await openIntent(context, record)),
        steps.length > 0 ? finished : [],
      )
    : await reviewPlan(context, caller, (facts) => prepare(facts, nothingLeft(record)))
  // A step that was in flight, and that the planner no longer asks for, did land.
  const key = ({ verb, object }: RecordStep): string => `${verb} ${object.namespace} ${nameOf(object)}`
  const again = reviewed.prepared.recordSteps.map(key)
  const written = steps.flatMap((step, index) => {
    const landed = record.steps[index]?.state === 'started' && !again.includes(key(step))
    return step.state === 'done' || landed ? { ...step, state: 'done' as const } : []
  })
  return { ...reviewed, record, written }
}

/** Sends the same intent again, as this caller, under the same record. What was consented to then still is. */
export async function finishChange(
  context: EngineContext,
  caller: Caller,
  id: string,
  { accept = [], reviewHash }: Consent,
): Promise<ChangeRecord> {
  checkWritable(context)
  const remainder = await reviewFinish(context, caller, id)
  const { record, review, prepared, written } = remainder
  const earlier = record.warnings.filter((old) => review.warnings.some(({ message }) => message === old.message))
  const agreed = [...accept, ...earlier.map(({ code }) => code)]
  checkConsent(remainder, { reviewHash, accept: agreed })
  // Recording the interruption moves the version too, so only another Finish, or a runner that has come back, is a conflict.
  const { record: latest, version } = await openChange(context, caller, id)
  if (!canFinish(latest) || !dequal([latest.plannedAt, latest.steps], [record.plannedAt, record.steps]))
    throw new Problem(409, 'taken-over', 'Someone else has just taken this change up.')
  const plannedAt = context.clock.now()
  const intent = record.intent as Intent
  const { revertAt } = readTiming({ type: intent.type, for: intent.for }, plannedAt)
  const fresh = await deliveryFields(context, caller, id, remainder)
  // What was written live is no longer in the plan, and must still reach Git.
  const resumes = record.delivery?.via === 'both' && record.steps.some((step) => step.sync && step.state !== 'pending')
  const holds = [...(record.holds ?? []), ...(fresh.holds ?? [])]
  const finishing: ChangeRecord = {
    ...record,
    delivery: resumes ? record.delivery : (fresh.delivery ?? (record.holds && { ...record.delivery!, commits: [] })),
    holds: holds.length > 0 ? holds : undefined,
    state: 'applying',
    message: undefined,
    finishedBy: caller.user,
    plannedAt,
    updatedAt: new Date(plannedAt).toISOString(),
    steps: [...written, ...prepared.recordSteps],
    expect: prepared.expect.length > 0 && !record.parts ? prepared.expect : record.expect,
    // What was never begun is taken back by today's plan.
    ...(written.length === 0 && { undo: prepared.undo, parts: record.parts ?? prepared.parts }),
    ...(!record.revertAt && (await timedFields(context, caller, id, { ...intent, accept: agreed }, { revertAt }))),
  }
  return context.reconciler.begin({
    caller,
    record: finishing,
    version,
    steps: prepared.steps,
    edits: resumes ? undefined : prepared.delivery?.edits,
  })
}
