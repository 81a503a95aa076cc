import {
  approvedChangeId,
  type ChangeRequest,
  type RequestRecord,
  settleRequest,
} from '@/lib/core/features/requests/request'
import type { ChangeRecord } from '@/lib/core/model/change'
import { nameOf } from '@/lib/core/model/objects'
import { isProblem, Problem } from '@/lib/core/model/problem'
import type { Consent } from '@/lib/core/model/review'
import { type Intent, pinDefaults } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { beginChange } from '@/lib/engine/changes/apply'
import { checkConsent, type Reviewed, reviewIntent } from '@/lib/engine/changes/review'
import { checkUnguarded, checkWritable, type EngineContext, openIntent } from '@/lib/engine/context'
import { reread } from '@/lib/engine/writers/kube/send-step'
import { isOwnGuarded, mayDecide, openRequest, publicRequest } from './list'

function checkPending({ state, decidedBy }: RequestRecord): void {
  if (state === 'pending') return
  if (state === 'expired') throw new Problem(409, 'request-expired', 'This request has expired. It can be made again.')
  const what = state === 'approving' ? 'is being approved' : `has been ${state}`
  throw new Problem(409, 'request-closed', `This request ${what} by ${decidedBy}.`)
}

function notYours(verb: string, { subject }: RequestRecord): Problem {
  return new Problem(403, 'forbidden', `Only someone who may make this change to ${nameOf(subject)} can ${verb} it.`)
}

/** A compare and swap, so of all who decide at once, on any replica, one wins. */
async function claim(context: EngineContext, record: RequestRecord, version: string): Promise<void> {
  if (!(await context.requests.save(record, version)))
    throw new Problem(409, 'request-closed', 'Someone else has just decided this request.')
}

async function checkTarget(caller: Caller, { subject, uid }: RequestRecord, { prepared }: Reviewed): Promise<void> {
  if (!uid) return
  const live = nameOf(prepared.subject) === nameOf(subject) ? prepared.subject : await reread(caller, subject)
  if (live?.metadata.uid === uid) return
  const message = `${nameOf(subject)} has been deleted since this was requested, so the request was for another object. Reject it.`
  throw new Problem(409, 'object-replaced', message)
}

type Approval = Reviewed & { record: RequestRecord; version: string; intent: Intent }

/** A fresh review of a request, as whoever would approve it. */
export async function reviewRequest(context: EngineContext, caller: Caller, id: string): Promise<Approval> {
  const { record, version } = await openRequest(context, caller, id)
  checkPending(record)
  if (isOwnGuarded(context, caller, record)) checkUnguarded(context, caller, 'You made this request.')
  const intent = pinDefaults(await openIntent(context, record), context.clock.now())
  const reviewed = await reviewIntent(context, caller, intent)
  await checkTarget(caller, record, reviewed)
  // A plan with nothing left to write asks for no permission, which must not let just anyone close the request.
  if (reviewed.prepared.steps.length === 0 && !(await mayDecide(caller, record))) throw notYours('approve', record)
  return { ...reviewed, record, version, intent }
}

/** Recording the change is the approval, so no crash leaves a request between the two. */
export async function approveRequest(
  context: EngineContext,
  caller: Caller,
  id: string,
  consent: Consent,
): Promise<ChangeRecord> {
  checkWritable(context)
  const approval = await reviewRequest(context, caller, id)
  checkConsent(approval, consent)
  const { record, version, intent } = approval
  const change = {
    id: approvedChangeId(record),
    user: caller.user,
    createdAt: new Date(context.clock.now()).toISOString(),
  }
  const recorded = (): Promise<void> => claim(context, settleRequest(record, context.clock.now(), change), version)
  const origin = { id: change.id, requestedBy: record.requestedBy, reason: record.reason, recorded }
  return beginChange(context, caller, { ...intent, accept: consent.accept }, approval, origin).catch(
    (error: unknown) => {
      const beaten = isProblem(error) && (error.code === 'taken-over' || error.code === 'record-exists')
      throw beaten ? new Problem(409, 'request-closed', 'Someone else has just decided this request.') : error
    },
  )
}

/** Whoever could approve a request can reject it, and only its requester can withdraw it. */
export async function closeRequest(
  context: EngineContext,
  caller: Caller,
  id: string,
  state: 'rejected' | 'withdrawn',
  note?: string,
): Promise<ChangeRequest> {
  checkWritable(context)
  const { record, version } = await openRequest(context, caller, id)
  if (state === 'rejected' && !(await mayDecide(caller, record))) throw notYours('reject', record)
  if (state === 'withdrawn' && record.requestedBy !== caller.user) {
    throw new Problem(403, 'forbidden', `Only ${record.requestedBy}, who made this request, can withdraw it.`)
  }
  checkPending(record)
  const decidedAt = new Date(context.clock.now()).toISOString()
  const closed = {
    ...record,
    state,
    decidedBy: caller.user,
    decidedAt,
    note: note || undefined,
    sealedIntent: undefined,
  }
  await claim(context, closed, version)
  return publicRequest(context, caller, closed)
}
