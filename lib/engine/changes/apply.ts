import { CHANGE_FORMAT, type ChangeRecord, type RecordStep } from '@/lib/core/model/change'
import { nameOf, refOf } from '@/lib/core/model/objects'
import type { Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { canFinish } from '@/lib/core/model/progress'
import type { Consent } from '@/lib/core/model/review'
import { findIntent, type Intent } from '@/lib/core/registry'
import { type Caller, watcherFor } from '@/lib/engine/caller'
import { checkWritable, type EngineContext, openIntent, sealIntent } from '@/lib/engine/context'
import type { Order } from '@/lib/engine/reconciler/reconciler'
import { newRecordId } from '@/lib/engine/store/records'
import { writerFor } from '@/lib/engine/writers/writer'
import { openChange } from './history'
import { checkConsent, type Reviewed, reviewIntent, reviewPlan } from './review'

/** What an approved request adds. A given `id` can be recorded only once, on any replica. */
export type Origin = Partial<Pick<ChangeRecord, 'id' | 'requestedBy' | 'reason'> & Pick<Order, 'recorded'>>

/** The intent with what must not differ when the same change is finished later. */
export function pinDefaults(intent: Intent, now: number): Intent {
  return intent.type === 'undo' ? intent : (findIntent(intent.type).pinDefaults?.(intent, now) ?? intent)
}

/** Records a reviewed intent, and hands it to the reconciler. */
export async function beginChange(
  context: EngineContext,
  caller: Caller,
  { reviewHash, ...intent }: Intent,
  { review: { denied, details, ...shown }, prepared }: Reviewed,
  { recorded, ...origin }: Origin = {},
): Promise<ChangeRecord> {
  const subject = refOf(prepared.subject)
  const plannedAt = context.clock.now()
  const createdAt = new Date(plannedAt).toISOString()
  const record: ChangeRecord = {
    format: CHANGE_FORMAT,
    id: newRecordId(),
    ...origin,
    state: 'applying',
    cluster: caller.cluster,
    namespace: subject.namespace,
    user: caller.user,
    createdAt,
    updatedAt: createdAt,
    plannedAt,
    ...(await sealIntent(context, intent as Intent)),
    subject,
    app: prepared.app,
    ...shown,
    steps: prepared.recordSteps,
    expect: prepared.expect,
    undo: prepared.undo,
  }
  context.reconciler.serve(watcherFor(caller))
  return context.reconciler.begin({ caller, record, steps: prepared.steps, recorded })
}

/** Plans again, since a plan from a browser is never trusted, and checks the consent against that. */
export async function applyIntent(context: EngineContext, caller: Caller, given: Intent): Promise<ChangeRecord> {
  checkWritable(context)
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
  const remains = steps.some(({ verb, state }) => verb !== 'wait' && state !== 'done')
  const reviewed = remains
    ? await reviewIntent(context, caller, await openIntent(context, record))
    : await reviewPlan(context, caller, () => nothingLeft(record))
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
  checkConsent(remainder, { reviewHash, accept: [...accept, ...earlier.map(({ code }) => code)] })
  // Recording the interruption moves the version too, so only another Finish counts as a conflict.
  const { record: latest, version } = await openChange(context, caller, id)
  if (!canFinish(latest) || latest.plannedAt !== record.plannedAt)
    throw new Problem(409, 'taken-over', 'Someone else has just taken this change up.')
  const plannedAt = context.clock.now()
  const finishing: ChangeRecord = {
    ...record,
    state: 'applying',
    message: undefined,
    finishedBy: caller.user,
    plannedAt,
    updatedAt: new Date(plannedAt).toISOString(),
    steps: [...written, ...prepared.recordSteps],
    expect: prepared.expect.length > 0 ? prepared.expect : record.expect,
  }
  return context.reconciler.begin({ caller, record: finishing, version, steps: prepared.steps })
}
