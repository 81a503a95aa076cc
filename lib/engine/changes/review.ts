import { hash } from 'node:crypto'
import { agreedTerms } from '@/lib/core/features/changes/agreed-terms'
import { commandFor } from '@/lib/core/features/changes/commands'
import { distinctWarnings, prepare, type Prepared } from '@/lib/core/features/changes/prepare'
import { asPart, combine, type PreparedSet, undoableParts } from '@/lib/core/features/changes/sets'
import { describeTiming, readTiming } from '@/lib/core/features/changes/timing'
import { planUndo } from '@/lib/core/features/changes/undo'
import { anticipateSync } from '@/lib/core/features/sources/sync'
import type { ChangeRecord } from '@/lib/core/model/change'
import type { Facts } from '@/lib/core/model/facts'
import { isWrite } from '@/lib/core/model/fields'
import { joinRedirects, type Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { type Consent, type Review, reviewStepSchema } from '@/lib/core/model/review'
import { counted } from '@/lib/core/model/words'
import { findIntent, type Intent, type PlannedIntent } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { type EngineContext, READ_ONLY } from '@/lib/engine/context'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { tryOut } from '@/lib/engine/writers/kube/dry-run'
import { writerFor } from '@/lib/engine/writers/writer'
import { openChange } from './history'
import { routePlan, type Routing, type Wish } from './route'

/** A review, and the plan behind it. The plan holds secrets, so it never leaves the server. */
export interface Reviewed {
  review: Review
  prepared: Prepared & Partial<PreparedSet> & Routing
}

type Planner = (facts: Facts) => Reviewed['prepared']

/** Reads, plans and dry-runs. Someone who may not apply it gets the review unverified, with `denied`. */
export async function reviewPlan(
  context: EngineContext,
  caller: Caller,
  planner: Planner,
  wish: Wish = {},
  name?: string,
): Promise<Reviewed> {
  const authorize = (facts: Facts, { steps, recordSteps }: Prepared): string | undefined =>
    Object.values(context.writers)
      .map((writer) => {
        const isOwn = (_: unknown, index: number): boolean =>
          isWrite(steps[index]!) && writerFor(context.writers, recordSteps[index]!) === writer
        return writer.authorize(facts, steps.filter(isOwn).filter(isWrite), recordSteps.filter(isOwn))
      })
      .find(Boolean)
  const plan: Planner = (facts) => {
    const prepared = planner(facts)
    return { ...prepared, denied: authorize(facts, prepared) }
  }
  const direct = await readFacts(context.known(), caller, plan, { name })
  const planned = await routePlan(context, caller, direct, wish)
  if (planned.steps !== direct.steps)
    planned.denied = await readFacts(context.known(), caller, (facts) => authorize(facts, planned))
  const { summary, owners, steps, effects = [], trials = [], undo, details, denied, via, whyNotGit, homes } = planned
  const tried = steps.filter(isWrite).filter((step) => !denied && !step.unverifiable)
  const answers = await Promise.all([
    ...tried.map((step) => writerFor(context.writers, planned.recordSteps[steps.indexOf(step)]!).preview(caller, step)),
    ...(denied ? [] : trials).map((object) => tryOut(caller, object)),
  ])
  const warnings = distinctWarnings([...planned.warnings, ...answers.flat()])
  const recordSteps = planned.recordSteps.map((step, index) => ({
    ...step,
    until: steps[index]?.verb === 'wait' ? steps[index].until : undefined,
    verified: Boolean(step.writer ?? step.source) || tried.some((other) => other === steps[index]),
  }))
  const prepared = { ...planned, recordSteps }
  const review = {
    cluster: caller.cluster,
    summary,
    owners,
    steps: recordSteps.map((step) => reviewStepSchema.parse(step)),
    warnings,
    effects,
    // A derived step's values may be secrets, and kubectl is no way to a source.
    commands: steps.filter((_, index) => !recordSteps[index]!.derived && !recordSteps[index]!.writer).map(commandFor),
    via,
    whyNotGit,
    homes,
    undoable: undo.by !== 'nothing',
    whyNotUndoable: undo.by === 'nothing' ? undo.why : undefined,
    reviewHash: hash('sha256', agreedTerms(prepared, warnings)).slice(0, 32),
    details,
    denied: denied ?? (context.readOnly ? READ_ONLY : undefined),
  }
  return { review, prepared }
}

function undoPlanner({ writers }: EngineContext, record: ChangeRecord): Planner {
  const undo = (present: Facts, change: ChangeRecord): Prepared => {
    const facts = anticipateSync(present, change)
    const planOwnUndo = (type: string, memo: unknown): Plan =>
      findIntent(type as PlannedIntent['type']).undo!(memo, facts)
    return prepare(
      facts,
      planUndo(change, facts, planOwnUndo, (_, step) => writerFor(writers, step).invert(facts, step)),
    )
  }
  const parts = record.state === 'applying' ? [] : undoableParts(record)
  if (parts.length === 0) return (facts) => undo(facts, record)
  return (facts) =>
    combine(
      facts,
      `Undo: ${record.summary}`,
      parts.map((part) => ({ ...undo(facts, part), type: 'undo' })),
    )
}

/** `finished` are the places of a set's intents that need no planning any more. */
async function choosePlanner(
  context: EngineContext,
  caller: Caller,
  intent: Intent,
  finished: number[] = [],
): Promise<Planner> {
  if (intent.type === 'undo') return undoPlanner(context, (await openChange(context, caller, intent.change)).record)
  if (intent.type !== 'set') return (facts) => prepare(facts, findIntent(intent.type).plan(intent, facts))
  const { name, intents } = intent
  const planners = await Promise.all(intents.map((part) => choosePlanner(context, caller, part)))
  return (facts) => {
    // All are tried before any is refused, so that their reads go out together.
    const outcomes = intents.map(({ type }, index) => {
      try {
        return finished.includes(index) ? undefined : asPart(index, type, () => planners[index]!(facts))
      } catch (error) {
        return error as Error
      }
    })
    const parts = outcomes.map((outcome) => {
      if (outcome instanceof Error) throw outcome
      return outcome
    })
    return combine(facts, `${name}: ${counted(intents.length, 'change')}.`, parts)
  }
}

export async function reviewIntent(
  context: EngineContext,
  caller: Caller,
  intent: Intent,
  finished?: number[],
): Promise<Reviewed> {
  const planner = await choosePlanner(context, caller, intent, finished)
  const timing = readTiming(intent, context.clock.now())
  // An undo goes back the way that its change came.
  const undone = intent.type === 'undo' && (await openChange(context, caller, intent.change)).record
  const otherwise = undone ? (undone.steps.some(({ sync, writer }) => sync ?? writer) ? 'git' : 'live') : undefined
  return reviewPlan(
    context,
    caller,
    (facts) => {
      const prepared = planner(facts)
      return { ...prepared, ...joinRedirects(prepared, describeTiming(intent, timing, prepared, !caller.watcher)) }
    },
    { via: intent.via, into: intent.into, otherwise },
    'target' in intent ? JSON.stringify([intent.type, intent.target]) : undefined,
  )
}

export function checkPermitted({ prepared }: Reviewed): void {
  if (prepared.denied) throw new Problem(403, 'forbidden', prepared.denied)
}

/** Throws unless the caller may make this change, saw this very review, and consents to all that it warns of. */
export function checkConsent(reviewed: Reviewed, { accept = [], reviewHash }: Consent): void {
  checkPermitted(reviewed)
  const { review } = reviewed
  if (reviewHash !== undefined && reviewHash !== review.reviewHash) {
    const message = 'The cluster has changed since this was reviewed. Review it again.'
    throw new Problem(409, 'review-changed', message, { field: 'reviewHash' })
  }
  const open = review.warnings.filter(({ code, needsConsent }) => needsConsent && !accept.includes(code))
  if (open.length > 0) {
    const codes = JSON.stringify([...new Set(open.map(({ code }) => code))])
    const message = `${open.map((warning) => warning.message).join(' ')} To go ahead, accept ${codes}.`
    throw new Problem(409, 'needs-consent', message, { field: 'accept' })
  }
}
