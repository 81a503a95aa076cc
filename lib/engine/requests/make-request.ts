import {
  type ChangeRequest,
  REQUEST_DAYS,
  REQUEST_FORMAT,
  type RequestRecord,
} from '@/lib/core/features/requests/request'
import { isWrite, requiredPermission } from '@/lib/core/model/fields'
import { nameOf, refOf } from '@/lib/core/model/objects'
import { Problem } from '@/lib/core/model/problem'
import type { Intent } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { reviewIntent } from '@/lib/engine/changes/review'
import { checkWritable, type EngineContext, sealIntent } from '@/lib/engine/context'
import { newRecordId } from '@/lib/engine/store/records'
import { maySee, publicRequest, settled } from './list'

const MAX_OPEN = 50
/** Sealed and in the clear together, it must fit a ConfigMap. */
const MAX_INTENT_BYTES = 256 * 1024

async function checkLimits(context: EngineContext, caller: Caller, text: string): Promise<void> {
  if (Buffer.byteLength(text) > MAX_INTENT_BYTES) {
    throw new Problem(413, 'too-large', `A request’s intent is at most ${MAX_INTENT_BYTES / 1024} KiB.`, {
      field: 'intent',
    })
  }
  const own = (await context.requests.list()).filter(
    ({ value }) => value?.requestedBy === caller.user && settled(context, value).state === 'pending',
  )
  if (own.length >= MAX_OPEN) {
    throw new Problem(
      409,
      'too-many-open',
      `You have ${MAX_OPEN} open requests, which is the limit. Withdraw one first.`,
    )
  }
}

/** Stores an intent for someone else to approve. It is planned as the requester, who must be able to see its target. */
export async function makeRequest(
  context: EngineContext,
  caller: Caller,
  given: Intent,
  reason: string,
): Promise<ChangeRequest> {
  checkWritable(context)
  // Consent is the approver's to give.
  const { accept, reviewHash, ...rest } = given
  const intent = rest as Intent
  const text = JSON.stringify(intent)
  await checkLimits(context, caller, text)
  const { summary, subject, app, steps } = (await reviewIntent(context, caller, intent)).prepared
  const now = context.clock.now()
  const record: RequestRecord = {
    format: REQUEST_FORMAT,
    id: newRecordId(),
    state: 'pending',
    cluster: caller.cluster,
    namespace: refOf(subject).namespace,
    requestedBy: caller.user,
    reason,
    summary,
    ...(await sealIntent(context, intent)),
    subject: refOf(subject),
    uid: subject.metadata.uid,
    app,
    needs: steps.filter(isWrite).map(requiredPermission),
    createdAt: new Date(now).toISOString(),
    expiresAt: new Date(now + REQUEST_DAYS * 86_400_000).toISOString(),
  }
  if (!(await maySee(caller, record))) {
    throw new Problem(
      403,
      'forbidden',
      `You may not read all that this changes of ${nameOf(subject)}, so you cannot request it.`,
    )
  }
  if (steps.length === 0) throw new Problem(409, 'nothing-to-change', 'It is so already. There is nothing to request.')
  await context.requests.save(record)
  return publicRequest(context, caller, record)
}
