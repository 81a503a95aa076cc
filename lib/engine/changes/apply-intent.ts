import { dequal } from 'dequal'
import { type Change, CHANGE_FORMAT, type ChangeRecord, publicChange } from '@/lib/core/model/change'
import { refOf } from '@/lib/core/model/objects'
import { findIntent, type Intent, redactIntent } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { newRecordId } from '@/lib/engine/store/records'
import { seal } from '@/lib/engine/store/seal'
import { Journal, thisRunner } from './journal'
import { checkConsent, checkWritable, type Reviewed, reviewIntent } from './review-intent'
import { runSteps } from './run-steps'

/** What an approved request adds. A given `id` can be recorded only once, on any replica. */
export type Origin = Partial<Pick<ChangeRecord, 'id' | 'requestedBy' | 'reason'>>

async function recordFor(
  caller: Caller,
  given: Intent,
  { review, prepared }: Reviewed,
  origin: Origin,
): Promise<ChangeRecord> {
  const { denied, details, ...shown } = review
  const { reviewHash, ...rest } = given
  const intent = rest as Intent
  const redacted = redactIntent(intent)
  const subject = refOf(prepared.subject)
  const now = new Date().toISOString()
  return {
    format: CHANGE_FORMAT,
    id: newRecordId(),
    ...origin,
    state: 'applying',
    cluster: caller.cluster,
    namespace: subject.namespace,
    user: caller.user,
    createdAt: now,
    updatedAt: now,
    intent: redacted,
    sealedIntent: dequal(redacted, intent) ? undefined : await seal(JSON.stringify(intent)),
    subject,
    app: prepared.app,
    ...shown,
    steps: prepared.recordSteps,
    expect: prepared.expect,
    undo: prepared.undo,
    runner: thisRunner(),
  }
}

/** The only way that Trimtab writes to a cluster: plan again, check consent, record, write, follow. */
export async function applyIntent(caller: Caller, given: Intent, origin: Origin = {}): Promise<Change> {
  checkWritable()
  const intent = given.type === 'undo' ? given : (findIntent(given.type).pinDefaults?.(given, Date.now()) ?? given)
  const reviewed = await reviewIntent(caller, intent)
  checkConsent(reviewed, intent)
  const journal = await Journal.begin(await recordFor(caller, intent, reviewed, origin))
  await runSteps(caller, journal, reviewed.prepared.steps)
  return publicChange(journal.record)
}
