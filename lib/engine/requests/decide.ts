import {
  approvedChangeId,
  type ChangeRequest,
  type RequestRecord,
  settleRequest,
} from '@/lib/core/features/requests/request'
import type { Change } from '@/lib/core/model/change'
import { nameOf } from '@/lib/core/model/objects'
import { parseInput, Problem } from '@/lib/core/model/problem'
import type { Consent } from '@/lib/core/model/review'
import { type Intent, intentSchema } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { applyIntent } from '@/lib/engine/changes/apply-intent'
import { loadChange } from '@/lib/engine/changes/journal'
import { checkConsent, checkWritable, type Reviewed, reviewIntent } from '@/lib/engine/changes/review-intent'
import { log } from '@/lib/engine/runtime/log'
import { unseal } from '@/lib/engine/store/seal'
import { reread } from '@/lib/engine/writers/kube/send-step'
import { saveRequest } from './records'
import { mayDecide, openRequest, publicRequest } from './visible'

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
async function claim(record: RequestRecord, version: string): Promise<string> {
  const next = await saveRequest(record, version)
  if (!next) throw new Problem(409, 'request-closed', 'Someone else has just decided this request.')
  return next
}

async function toIntent({ intent, sealedIntent }: RequestRecord): Promise<Intent> {
  const text = sealedIntent ? await unseal(sealedIntent) : JSON.stringify(intent)
  if (!text)
    throw new Problem(409, 'sealed', 'This request’s values were sealed with another key. It must be made again.')
  return parseInput(intentSchema, JSON.parse(text))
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
export async function reviewRequest(caller: Caller, id: string): Promise<Approval> {
  const { record, version } = await openRequest(caller, id)
  checkPending(record)
  const intent = await toIntent(record)
  const reviewed = await reviewIntent(caller, intent)
  await checkTarget(caller, record, reviewed)
  // A plan with nothing left to write asks for no permission, which must not let just anyone close the request.
  if (reviewed.prepared.steps.length === 0 && !(await mayDecide(caller, record))) throw notYours('approve', record)
  return { ...reviewed, record, version, intent }
}

export async function approveRequest(caller: Caller, id: string, consent: Consent): Promise<Change> {
  checkWritable()
  const approval = await reviewRequest(caller, id)
  checkConsent(approval, consent)
  const { record, intent, review } = approval
  const held = { ...record, state: 'approving', decidedBy: caller.user, decidedAt: new Date().toISOString() } as const
  const version = await claim(held, approval.version)
  const origin = { id: approvedChangeId(record), requestedBy: record.requestedBy, reason: record.reason }
  try {
    // The hash holds the target's uid, so what was checked above is what is written.
    return await applyIntent(caller, { ...intent, accept: consent.accept, reviewHash: review.reviewHash }, origin)
  } finally {
    // If this is never saved, readers work the outcome out from the history.
    await loadChange(origin.id)
      .then((change) => saveRequest(change ? settleRequest(held, Date.now(), true) : record, version))
      .catch((error: unknown) => log.warn({ err: error, request: id }, 'approval not recorded'))
  }
}

/** Whoever could approve a request can reject it, and only its requester can withdraw it. */
export async function closeRequest(
  caller: Caller,
  id: string,
  state: 'rejected' | 'withdrawn',
  note?: string,
): Promise<ChangeRequest> {
  checkWritable()
  const { record, version } = await openRequest(caller, id)
  if (state === 'rejected' && !(await mayDecide(caller, record))) throw notYours('reject', record)
  if (state === 'withdrawn' && record.requestedBy !== caller.user) {
    throw new Problem(403, 'forbidden', `Only ${record.requestedBy}, who made this request, can withdraw it.`)
  }
  checkPending(record)
  const decidedAt = new Date().toISOString()
  const closed = {
    ...record,
    state,
    decidedBy: caller.user,
    decidedAt,
    note: note || undefined,
    sealedIntent: undefined,
  }
  await claim(closed, version)
  return publicRequest(caller, closed)
}
