import { dequal } from 'dequal'
import { type ChangeRecord, FOLLOW_MS, type RecordStep } from '@/lib/core/model/change'
import { parseTime } from '@/lib/core/model/duration'
import type { Facts } from '@/lib/core/model/facts'
import { nameOf } from '@/lib/core/model/objects'
import { isUnderWay } from '@/lib/core/model/progress'
import { judgeCheck } from './checks'
import { judge, PATIENCE_MS, takesOver } from './judge'
import {
  awaitsSync,
  type Errand,
  judgeCommits,
  mayRelease,
  nextTowardsSync,
  pollPause,
  withCommits,
} from './next-delivery'

/** A done change is still watched for an owner that puts the old value back. Argo CD backs off for up to 300 s. */
const AFTERMATH_MS = 30_000
const CONTESTED_AFTERMATH_MS = 330_000
/** A runner that has shown no life for this long has lost its change. */
export const LEASE_MS = 15_000

/** The cluster, and what this process knows of the change. */
export interface ChangeFacts extends Facts {
  /** This process has the steps, and the credentials to write them. Neither is ever stored. */
  canWrite: boolean
  /** The record's runner is known to have ended. */
  runnerGone: boolean
  /** The other changes that were planned or written since this one was planned. */
  others(): ChangeRecord[]
  /** When this process last ran an errand of this type that did not move the change on. */
  triedAt?(type: Errand['type']): number | undefined
}

export type Next =
  /** `unknown`: these fields only say that something could not be read. */
  | { do: 'update'; fields: Partial<ChangeRecord>; unknown?: boolean }
  | { do: 'write'; index: number }
  /** One of the delivery's commits, which makes several steps at once. */
  | { do: 'commit'; index: number }
  | { do: 'errand'; errand: Errand }
  /** Its time, or that of its revert, has come: plan it in its maker's name. */
  | { do: 'start' }
  | { do: 'revert' }
  /** For a change to anything that was read, or at the latest until then. */
  | { do: 'wait'; until: number }
  | { do: 'end' }

export const INTERRUPTED = {
  state: 'interrupted',
  message: 'Trimtab stopped while applying this. Finish it, or undo what was written.',
  runner: undefined,
} as const

export const NO_REVERT = { revertAt: undefined, delegation: undefined }
export const CANCELLED = { ...NO_REVERT, state: 'cancelled', sealedIntent: undefined } as const

/** Whether the reconciler has anything left to do for it. */
export function isActive(record: ChangeRecord, now: number): boolean {
  const waits = record.state === 'scheduled' || record.state === 'awaiting-merge'
  return isFollowed(record, now) || waits || record.revertAt !== undefined || record.holds !== undefined
}

function isFollowed(record: ChangeRecord, now: number): boolean {
  const mayMove = record.state === 'blocked' || record.state === 'done'
  return isUnderWay(record) || awaitsSync(record) || (mayMove && (record.followUntil ?? 0) > now)
}

export function leaseEnd({ runner }: ChangeRecord): number {
  return runner ? runner.beat + LEASE_MS : 0
}

export function withStep(
  { steps }: ChangeRecord,
  index: number,
  fields: Partial<RecordStep>,
): Pick<ChangeRecord, 'steps'> {
  return { steps: steps.with(index, { ...steps[index]!, ...fields }) }
}

/** How a change ends when a step cannot go on. A step that is still `started` may have been written. */
export function stopped({ steps }: ChangeRecord, why: string): Partial<ChangeRecord> {
  const unsure = steps.find(({ state, verb }) => state === 'started' && verb !== 'wait')
  const message = `${why}${unsure ? ` It is not known whether ${nameOf(unsure.object)} was written.` : ''}`
  return { state: unsure ? 'interrupted' : 'failed', message, runner: undefined }
}

function update(fields: Partial<ChangeRecord>, unknown?: boolean): Next {
  return { do: 'update', fields, unknown }
}

/** Whether the process that applies a change writes this step itself, in its turn. */
export function isWrittenNow({ writer, later }: RecordStep): boolean {
  return writer !== 'git' && !later
}

function nextStep(record: ChangeRecord, facts: ChangeFacts, now: number): Next {
  const index = record.steps.findIndex((step) => step.state !== 'done' && isWrittenNow(step))
  const step = record.steps[index]
  if (!step && record.delivery) {
    const { commits } = record.delivery
    const unsent = commits.findIndex(({ state }) => state === 'pending')
    if (unsent >= 0) return { do: 'commit', index: unsent }
    return update({ ...withCommits(record, commits), ...judgeCommits(record, now), sealedIntent: undefined })
  }
  if (!step) {
    const written = { message: undefined, sealedIntent: undefined, appliedAt: now, followUntil: now + FOLLOW_MS }
    return update({ state: 'converging', ...written })
  }
  // The record says so before the cluster is written, so that a crash leaves a doubt and never a secret write.
  if (step.state === 'pending')
    return update(withStep(record, index, { state: 'started', waitingSince: step.until && now }))
  if (!step.until) return { do: 'write', index }

  const since = step.waitingSince ?? now
  const { state, message } = judgeCheck(facts, step.until, since)
  if (state === 'met') return update(withStep(record, index, { state: 'done' }))
  if (now >= since + PATIENCE_MS) return update(stopped(record, `The rest was not written. ${message}`))
  return message === record.message ? { do: 'wait', until: since + PATIENCE_MS } : update({ message })
}

function nextLook(record: ChangeRecord, facts: ChangeFacts, now: number): Next {
  const { unknown, state, message } = judge(record, facts)
  const ended = { runner: undefined, followUntil: undefined }
  if (state !== 'done') {
    // A change is recorded before it writes, so its write is never taken for a stranger's.
    const others = facts.others().filter(({ plannedAt }) => state === 'reverted' || plannedAt > record.plannedAt)
    const unsure = others.filter((other) => takesOver(other, record, 'started'))
    // One that is in flight may yet be refused.
    const racing = unsure.find((other) => other.state === 'applying' && leaseEnd(other) > now)
    const later =
      others.find((other) => takesOver(other, record, 'done')) ?? (!racing && state === 'reverted' && unsure[0])
    if (later && record.state === 'done') return update(ended)
    if (later)
      return update({ ...ended, state: 'superseded', message: `${later.user} followed it with: ${later.summary}` })
    if (racing) return { do: 'wait', until: leaseEnd(racing) }
    if (state === 'reverted') return update({ ...ended, state, message })
  } else if (record.state !== 'done') {
    const contested = record.warnings.some(({ needsConsent }) => needsConsent)
    return update({ state, message, followUntil: now + (contested ? CONTESTED_AFTERMATH_MS : AFTERMATH_MS) })
  }
  if (!dequal([state, message], [record.state, record.message])) return update({ state, message }, unknown)
  const patience = (record.appliedAt ?? now) + PATIENCE_MS
  return { do: 'wait', until: state !== 'done' && patience > now ? patience : (record.followUntil ?? patience) }
}

function errand(record: ChangeRecord, facts: ChangeFacts, now: number, job: Errand): Next {
  const tried = facts.triedAt?.(job.type)
  const until = tried === undefined ? now : tried + pollPause(record, tried)
  return now < until ? { do: 'wait', until } : { do: 'errand', errand: job }
}

function nextBeforeSync(record: ChangeRecord, facts: ChangeFacts, now: number): Next {
  const later = facts.others().find((other) => other.plannedAt > record.plannedAt && takesOver(other, record, 'done'))
  if (later)
    return update({
      state: 'superseded',
      message: `${later.user} followed it with: ${later.summary}`,
      runner: undefined,
    })
  const progress = nextTowardsSync(record, facts, now)
  if ('errand' in progress) return errand(record, facts, now, progress.errand)
  return dequal({ ...record, ...progress.fields }, record)
    ? { do: 'wait', until: now + FOLLOW_MS }
    : update(progress.fields)
}

/** What to do next for a change. Applying, following and taking over are all this one rule, asked again. */
export function next(record: ChangeRecord, facts: ChangeFacts, now: number): Next {
  if (record.state === 'applying') {
    if (facts.canWrite) return nextStep(record, facts, now)
    return facts.runnerGone || now >= leaseEnd(record) ? update(INTERRUPTED) : { do: 'wait', until: leaseEnd(record) }
  }
  const revertAt = parseTime(record.revertAt) ?? Infinity
  if (record.state === 'scheduled') {
    const at = parseTime(record.at) ?? now
    if (now >= revertAt)
      return update({ ...CANCELLED, message: 'Its whole time had passed before Trimtab could make it.' })
    return now < at ? { do: 'wait', until: at } : { do: 'start' }
  }
  const until = (action: Next, time: number): Next =>
    action.do === 'wait' && time > now ? { do: 'wait', until: Math.min(action.until, time) } : action
  if (record.state === 'awaiting-merge') {
    const late = { type: 'withdraw', why: 'Its time was up before it was merged.' } as const
    return until(errand(record, facts, now, now >= revertAt ? late : { type: 'ask-forge' }), revertAt)
  }
  const release = mayRelease(record) ? errand(record, facts, now, { type: 'release' }) : undefined
  if (release?.do === 'errand') return release
  if (now >= revertAt) return { do: 'revert' }
  const soonest = Math.min(revertAt, release?.do === 'wait' ? release.until : Infinity)
  if (!isFollowed(record, now)) return soonest < Infinity ? { do: 'wait', until: soonest } : { do: 'end' }
  return until((awaitsSync(record) ? nextBeforeSync : nextLook)(record, facts, now), soonest)
}
