import { setTimeout as sleep } from 'node:timers/promises'
import { judge, type Judgement, supersedes } from '@/lib/core/features/changes/judge'
import type { ChangeRecord } from '@/lib/core/model/change'
import { errorMessage, isProblem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { log } from '@/lib/engine/runtime/log'
import { HEARTBEAT_MS, type Journal, loadChanges } from './journal'

/** A blocked change may yet go through: someone raises the quota, or pushes the image. */
const FOLLOW_MS = 30 * 60_000
/** A done change is still watched for an owner that puts the old value back. Argo CD backs off for up to 300 s. */
const AFTERMATH_MS = 30_000
const CONTESTED_AFTERMATH_MS = 330_000

/** Quick while someone is likely to be looking, and light on the cluster afterwards. */
export function pause(since: number): Promise<void> {
  return sleep(Math.min(200 + (Date.now() - since) / 30, 10_000), undefined, { ref: false })
}

/** Keeps the record's heartbeat going for as long as the work lasts, however long one read hangs. */
export async function withHeartbeat<T>(journal: Journal, work: () => Promise<T>): Promise<T> {
  const beat = (): unknown => journal.record.runner && journal.save().catch(() => {})
  const timer = setInterval(beat, HEARTBEAT_MS).unref()
  try {
    return await work()
  } finally {
    clearInterval(timer)
  }
}

async function look(caller: Caller, record: ChangeRecord): Promise<Judgement> {
  const judgement = await readFacts(caller, (facts) => judge(record, facts))
  if (judgement.state === 'done') return judgement
  // Read after the cluster: a change is recorded before it writes, so its write is never taken for a stranger's.
  const later = (await loadChanges()).find(({ value }) => value && supersedes(value, record))?.value
  if (!later) return judgement
  return record.state === 'done'
    ? { state: 'done' }
    : { state: 'superseded', message: `${later.user} followed it with: ${later.summary}` }
}

async function followToEnd(caller: Caller, journal: Journal): Promise<void> {
  const since = journal.record.appliedAt ?? Date.now()
  let until = since + FOLLOW_MS
  do {
    const { record } = journal
    const { state, message } = await look(caller, record).catch((error: unknown) => ({
      state: record.state,
      message: record.state === 'done' ? undefined : `Cannot follow it just now. ${errorMessage(error)}`,
    }))
    const active = state === 'converging' || state === 'blocked'
    if (state !== record.state || message !== record.message)
      await journal.save({ state, message, ...(!active && { runner: undefined }) })
    if (state === 'done' && record.state !== 'done') {
      until =
        Date.now() + (record.warnings.some(({ needsConsent }) => needsConsent) ? CONTESTED_AFTERMATH_MS : AFTERMATH_MS)
    }
    if (!active && state !== 'done') return
    await (state === 'done' ? sleep(2000, undefined, { ref: false }) : pause(since))
  } while (Date.now() < until)
  if (journal.record.runner) await journal.save({ state: 'blocked', runner: undefined })
}

/** Follows a written change in the background, until the cluster agrees or it is plain that it will not. */
export function follow(caller: Caller, journal: Journal): void {
  withHeartbeat(journal, () => followToEnd(caller, journal)).catch((error: unknown) => {
    // The record is now without a heartbeat, so the next reader takes it up.
    if (!isProblem(error) || error.code !== 'taken-over') log.warn({ err: error, change: journal.record.id }, 'follow')
  })
}
