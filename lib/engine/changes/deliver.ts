import { type Errand, judgeCommits, withCommits } from '@/lib/core/features/changes/next-delivery'
import { planHoldRelease } from '@/lib/core/features/sources/holds'
import type { ChangeRecord } from '@/lib/core/model/change'
import type { CommitRecord } from '@/lib/core/model/delivery'
import { isWrite } from '@/lib/core/model/fields'
import { nameOf, refOf } from '@/lib/core/model/objects'
import type { Step, WriteStep } from '@/lib/core/model/plan'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import type { EngineContext } from '@/lib/engine/context'
import { checkDelegable, delegate, openDelegation, redeem } from '@/lib/engine/delegation'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { withSourceAccess } from '@/lib/engine/readers/kube/read-sources'
import { findRepository } from '@/lib/engine/writers/git/checkout'
import { findDescendants } from '@/lib/engine/writers/git/commits'
import type { Commit } from '@/lib/engine/writers/git/file-edits'
import { closePull, followPull, sendCommit } from '@/lib/engine/writers/git/git-writer'
import { kubeWriter } from '@/lib/engine/writers/kube/kube-writer'
import { reread } from '@/lib/engine/writers/kube/send-step'
import { hasLanded, writeStep } from '@/lib/engine/writers/kube/write-step'
import type { Reviewed } from './review'
import { askSources, type Question } from './route'

// The I/O of a change between its review and its sync: commits, pull requests, later steps and holds.

/** What a delivery's delegation may do. It is sealed, so it is as Trimtab wrote it. */
interface Mandate {
  question: Question
  later: Step[]
}

/** The fields that let a reviewed change go through its sources, in the caller's name. */
export async function deliveryFields(
  context: EngineContext,
  caller: Caller,
  id: string,
  { prepared }: Reviewed,
): Promise<Pick<ChangeRecord, 'delivery' | 'holds'>> {
  if (!prepared.delivery) return {}
  const { via, commits, question, holds } = prepared.delivery
  const later = prepared.steps.filter((_, index) => prepared.recordSteps[index]!.later)
  if (later.length + holds.length > 0) await checkDelegable(caller)
  // Field ownership is most of an object's size, and nothing here reads it.
  const mandate: unknown = JSON.parse(
    JSON.stringify({ question, later } satisfies Mandate, (key, value) => (key === 'fieldsV1' ? undefined : value)),
  )
  const delegation = await delegate(context, caller, id, mandate)
  return { delivery: { via, commits, delegation }, holds: holds.length > 0 ? holds : undefined }
}

async function redeemMandate(
  context: EngineContext,
  record: ChangeRecord,
  home: Caller,
): Promise<Mandate & { caller: Caller }> {
  const { caller, order } = await redeem(context, record.delivery!.delegation, record.id, home)
  return { ...(order as Mandate), caller }
}

/** The same steps on today's branch, with no consent beyond what was given. */
async function replan(
  context: EngineContext,
  caller: Caller,
  record: ChangeRecord,
  commit: CommitRecord,
): Promise<Commit | undefined> {
  const { question } = (await openDelegation(context, record.delivery!.delegation, record.id)).order as Mandate
  const { routes, commits, warnings } = await askSources(context, caller, question)
  const changed = (why: string): Problem => new Problem(409, 'review-changed', why)
  const refused = routes.find((route) => route.to === 'refused')
  if (refused)
    throw refused.reason.code === 'git-failed'
      ? new Problem(503, 'git-failed', refused.reason.message)
      : changed(refused.reason.message)
  const fresh = warnings.find(
    ({ needsConsent, message }) => needsConsent && !record.warnings.some((old) => old.message === message),
  )
  if (fresh) throw changed(`It now needs a consent that was not given. ${fresh.message}`)
  const own = commits.find(({ repository, branch }) => repository.url === commit.repository && branch === commit.branch)
  const isElsewhere = routes.filter(({ to }) => to === 'source').length < record.steps.filter(({ sync }) => sync).length
  const isKnown = ({ repository, branch }: Commit): boolean =>
    record.delivery!.commits.some((one) => one.repository === repository.url && one.branch === branch)
  if (!own && (isElsewhere || !commits.every(isKnown))) throw changed('The value is no longer set in this branch.')
  const steps = record.steps.filter(({ sync }) => sync)
  const denied = await readFacts(context.known(), caller, (facts) => {
    const sourced = question.steps.flatMap((step) => {
      const recorded = steps.find(
        ({ object }) => nameOf(object) === nameOf(step.object) && object.namespace === step.object.metadata.namespace,
      )
      return recorded ? [{ step, recorded }] : []
    })
    return context.writers.git!.authorize(
      facts,
      sourced.map(({ step }) => step),
      sourced.map(({ recorded }) => recorded),
    )
  })
  if (denied) throw new Problem(403, 'forbidden', denied)
  return own
}

/** Sends one of a record's commits, as the caller who is applying it. */
export async function deliverCommit(
  context: EngineContext,
  caller: Caller,
  record: ChangeRecord,
  index: number,
  edits: Commit[] = [],
): Promise<Partial<ChangeRecord>> {
  const { commits } = record.delivery!
  const commit = commits[index]!
  const planned = edits.find(
    ({ repository, branch }) => repository.url === commit.repository && branch === commit.branch,
  )
  const sent = await sendCommit(context.sources, record, commit, planned, () => replan(context, caller, record, commit))
  return withCommits(record, commits.with(index, sent))
}

function settle(
  context: EngineContext,
  record: ChangeRecord,
  commits: CommitRecord[],
  why?: string,
): Partial<ChangeRecord> {
  const fields = withCommits(record, commits)
  return { ...fields, ...judgeCommits({ ...record, ...fields }, context.clock.now(), why) }
}

/** Closes the open pull requests. One that turns out to be merged goes on. */
export async function withdraw(
  context: EngineContext,
  record: ChangeRecord,
  why?: string,
): Promise<Partial<ChangeRecord>> {
  const commits = await Promise.all(record.delivery!.commits.map((commit) => closePull(context.sources, commit)))
  return settle(context, record, commits, why)
}

async function askForge(context: EngineContext, record: ChangeRecord, home: Caller): Promise<Partial<ChangeRecord>> {
  const commits = await Promise.all(
    record.delivery!.commits.map((commit) =>
      followPull(context.sources, record, commit, async () =>
        replan(context, (await redeemMandate(context, record, home)).caller, record, commit),
      ),
    ),
  )
  // A set is one change, so one refusal withdraws the rest.
  if (commits.some(({ state }) => state === 'closed'))
    return withdraw(context, { ...record, ...withCommits(record, commits) })
  return settle(context, record, commits)
}

async function writeLater(
  context: EngineContext,
  record: ChangeRecord,
  index: number,
  home: Caller,
): Promise<Partial<ChangeRecord>> {
  const { caller, later } = await redeemMandate(context, record, home)
  const recorded = record.steps[index]!
  const planned = later.at(-record.steps.slice(index).filter((step) => step.later).length)
  if (!planned || !isWrite(planned)) throw new Problem(409, 'sealed', 'This step is not among those that were agreed.')
  const live = await reread(caller, refOf(planned.object), planned.verb === 'patch' ? planned.subresource : undefined)
  const done = (step: typeof recorded): Partial<ChangeRecord> => ({
    steps: record.steps.with(index, { ...step, state: 'done' }),
  })
  // Another replica, or this one before a crash, may have written it.
  if (planned.verb !== 'patch' && hasLanded(recorded, live))
    return done({ ...recorded, uid: recorded.uid ?? live?.metadata.uid })
  let step: WriteStep = planned
  if (planned.verb === 'patch') {
    if (!live || (recorded.uid && live.metadata.uid !== recorded.uid))
      throw new Problem(409, 'object-replaced', `${nameOf(planned.object)} has been deleted since.`)
    // Weeks may have passed. A field that someone else has changed meanwhile is refused, and no other is touched.
    const isFresh = !recorded.uid || recorded.derived || hasLanded(recorded, live)
    step = isFresh ? { ...planned, object: live } : planned
  }
  return done({ ...(await kubeWriter.apply(caller, step, recorded, false)), uid: recorded.uid ?? live?.metadata.uid })
}

async function releaseHolds(
  context: EngineContext,
  record: ChangeRecord,
  home: Caller,
): Promise<Partial<ChangeRecord>> {
  const holds = record.holds ?? []
  try {
    const { caller } = await redeemMandate(context, record, home)
    const steps = await readFacts(
      context.known(),
      caller,
      (facts) => planHoldRelease(facts, holds),
      withSourceAccess(caller),
    )
    for (const step of steps) await writeStep(caller, step, true)
    return {
      holds: undefined,
      delivery: { ...record.delivery!, ...((record.syncedAt || record.state === 'cancelled') && { delegation: '' }) },
    }
  } catch (error) {
    return { holds: holds.map((hold) => ({ ...hold, trouble: errorMessage(error) })) }
  }
}

/** Resolves to what is to be recorded. An outage is told in the message, and the errand is asked for again. */
export async function runErrand(
  context: EngineContext,
  errand: Errand,
  record: ChangeRecord,
  home: Caller,
): Promise<Partial<ChangeRecord>> {
  try {
    switch (errand.type) {
      case 'ask-forge':
        return await askForge(context, record, home)
      case 'withdraw':
        return await withdraw(context, record, errand.why)
      case 'write':
        return await writeLater(context, record, errand.index, home)
      case 'release':
        return await releaseHolds(context, record, home)
      case 'ask-git': {
        const { commits } = record.delivery!
        const commit = commits[errand.commit]!
        const repository = findRepository(context.sources.config().git, commit.repository)
        const within = await findDescendants(repository, commit.branch, commit.id ?? '', errand.revisions)
        return withCommits(record, commits.with(errand.commit, { ...commit, within }))
      }
    }
  } catch (error) {
    if (!isProblem(error)) throw error
    if (errand.type === 'write' && error.status !== 503)
      return {
        state: 'failed',
        message: `Its source has it, but the rest was not written. ${error.message}`,
        runner: undefined,
      }
    return { message: `Trimtab cannot follow this just now, and keeps trying. ${error.message}` }
  }
}
