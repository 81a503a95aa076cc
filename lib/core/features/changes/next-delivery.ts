import { asSynced, judgeSync } from '@/lib/core/features/sources/sync'
import { type ChangeRecord, FOLLOW_MS, type RecordStep } from '@/lib/core/model/change'
import type { CommitRecord } from '@/lib/core/model/delivery'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { kindOf } from '@/lib/core/model/kinds'
import { listed } from '@/lib/core/model/words'
import { judgeCheck } from './checks'

// The part of `next` that lies between a change's commits and its sync.

/** Work outside this process, in the name of the change's maker. Each can be done twice without harm. */
export type Errand =
  | { type: 'ask-forge' }
  | { type: 'withdraw'; why: string }
  | { type: 'ask-git'; commit: number; revisions: string[] }
  | { type: 'write'; index: number }
  | { type: 'release' }

export type Progress = { errand: Errand } | { fields: Partial<ChangeRecord> }

const SHORTEST_POLL_MS = 2000
const LONGEST_POLL_MS = 5 * 60_000

/** A forge is asked less often as its pull request ages. */
export function pollPause({ plannedAt }: ChangeRecord, now: number): number {
  return Math.min(Math.max((now - plannedAt) / 20, SHORTEST_POLL_MS), LONGEST_POLL_MS)
}

export function awaitsSync({ delivery, syncedAt, state }: ChangeRecord): boolean {
  return Boolean(delivery) && !syncedAt && (state === 'converging' || state === 'blocked')
}

/** A hold outlasts a failure, since the live write may be all that keeps an app up. */
export function mayRelease({ holds, state, steps, delivery, syncedAt }: ChangeRecord): boolean {
  if (!holds?.length || state === 'applying') return false
  if (delivery?.letGo || syncedAt) return true
  if (state === 'failed' || state === 'interrupted')
    return steps.every((step) => step.derived || step.state === 'pending')
  return state === 'cancelled' || state === 'superseded'
}

/** The record once its commits stand like this. */
export function withCommits(record: ChangeRecord, commits: CommitRecord[]): Partial<ChangeRecord> {
  const isMerged = ({ source }: RecordStep): boolean =>
    commits.every(
      ({ repository, branch, state }) =>
        state === 'merged' || (source && (repository !== source.repository || branch !== source.branch)),
    )
  const pullRequests = commits.flatMap(({ pullRequest }) => pullRequest ?? [])
  return {
    delivery: { ...record.delivery!, commits },
    steps: record.steps.map((step) => (step.writer === 'git' && isMerged(step) ? { ...step, state: 'done' } : step)),
    ...(pullRequests.length > 0 && { pullRequest: pullRequests[0], pullRequests }),
  }
}

/** Where a change stands once all its commits have been sent. `why` is said if they were withdrawn. */
export function judgeCommits(record: ChangeRecord, now: number, why?: string): Partial<ChangeRecord> {
  const { commits } = record.delivery!
  const named = (state: CommitRecord['state']): string[] =>
    commits.flatMap((one) => (one.state === state ? `#${one.pullRequest?.number}` : []))
  if (named('open').length > 0) {
    const waits = `Waiting for a review and the merge of pull request ${listed(named('open'))}.`
    return { state: 'awaiting-merge', message: [waits, ...commits.flatMap(({ doubt }) => doubt ?? [])].join(' ') }
  }
  if (named('closed').length > 0) {
    const closed = why ?? `Pull request ${listed(named('closed'))} was closed without a merge.`
    const delivery = record.holds ? record.delivery : { ...record.delivery!, delegation: '' }
    const partly = named('merged').length > 0 ? ' Another commit of this change had been merged, and stands.' : ''
    return { state: 'cancelled', message: closed + partly, runner: undefined, delivery }
  }
  // It takes effect from now, so that is what other changes are earlier or later than.
  return { state: 'converging', message: undefined, plannedAt: now, appliedAt: now }
}

function nextLaterStep(record: ChangeRecord, facts: Facts, after: RecordStep['later']): Progress | undefined {
  const index = record.steps.findIndex(({ later, state }) => later === after && state !== 'done')
  const step = record.steps[index]
  if (!step) return undefined
  if (!step.until) return { errand: { type: 'write', index } }
  const { state, message } = judgeCheck(facts, step.until, record.plannedAt)
  if (state === 'met') return { fields: { steps: record.steps.with(index, { ...step, state: 'done' }) } }
  return { fields: { state: state === 'blocked' ? state : 'converging', message } }
}

/** What brings a merged change to its sync. Nothing is called done or reverted until `syncedAt` is set here. */
export function nextTowardsSync(record: ChangeRecord, facts: Facts, now: number): Progress {
  const first = nextLaterStep(record, facts, 'merge')
  if (first) return first
  const verdicts = record.steps.map((step) => judgeSync(facts, record, step))
  const open =
    verdicts.find(({ state }) => state === 'ask' || state === 'blocked') ??
    verdicts.find(({ state }) => state !== 'met')
  if (open?.state === 'ask') return { errand: { type: 'ask-git', commit: open.commit, revisions: open.revisions } }
  if (open && open.state !== 'met')
    return { fields: { state: open.state === 'blocked' ? 'blocked' : 'converging', message: open.message } }
  const last = nextLaterStep(record, facts, 'sync')
  if (last) return last
  const steps = record.steps.map((step) => {
    const { object } = step
    return step.writer === 'git'
      ? asSynced(step, ifReadable(facts.get(kindOf(object), object.namespace, object.name)))
      : step
  })
  const syncedAt = new Date(now).toISOString()
  // Secret values do not outlive their last use.
  const delivery = record.holds ? record.delivery : { ...record.delivery!, delegation: '' }
  return {
    fields: {
      state: 'converging',
      message: undefined,
      steps,
      delivery,
      syncedAt,
      appliedAt: now,
      followUntil: now + FOLLOW_MS,
    },
  }
}
