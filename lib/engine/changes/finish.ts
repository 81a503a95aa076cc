import { type Change, type ChangeRecord, publicChange, type RecordStep } from '@/lib/core/model/change'
import { nameOf } from '@/lib/core/model/objects'
import type { Plan } from '@/lib/core/model/plan'
import { parseInput, Problem } from '@/lib/core/model/problem'
import { canFinish } from '@/lib/core/model/progress'
import { hasHidden } from '@/lib/core/model/redact'
import type { Consent } from '@/lib/core/model/review'
import { intentSchema } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { requireValue } from '@/lib/engine/store/records'
import { unseal } from '@/lib/engine/store/seal'
import { reread } from '@/lib/engine/writers/kube/send-step'
import { hasLanded } from '@/lib/engine/writers/kube/write-step'
import { openChange } from './history'
import { Journal, thisRunner } from './journal'
import { checkConsent, checkWritable, type Reviewed, reviewIntent, reviewPlan } from './review-intent'
import { asWritten, runSteps } from './run-steps'

interface Remainder extends Reviewed {
  journal: Journal
  written: RecordStep[]
}

/** Asks the cluster about a step that was in flight. What is gone already must not be deleted again under its name. */
async function settle(caller: Caller, step: RecordStep): Promise<RecordStep> {
  if (step.state === 'done' || step.verb === 'wait' || (step.state === 'pending' && step.verb !== 'delete')) return step
  const live = await reread(caller, step.object, step.subresource)
  if (live && step.verb === 'patch' && live.metadata.uid !== step.uid) {
    throw new Problem(409, 'object-replaced', `${nameOf(step.object)} has been deleted and made again since.`)
  }
  // Values that the record hides cannot be compared, so the planner decides on those.
  const known = step.verb !== 'patch' || !hasHidden(step.fields)
  return known && hasLanded(step, live) ? asWritten(step, live) : { ...step, state: 'pending' }
}

async function replan(caller: Caller, record: ChangeRecord): Promise<Reviewed> {
  const text = record.sealedIntent ? await unseal(record.sealedIntent) : JSON.stringify(record.intent)
  if (!text)
    throw new Problem(409, 'sealed', 'This change’s values were sealed with another key. Make the change again.')
  return reviewIntent(caller, parseInput(intentSchema, JSON.parse(text)))
}

function nothingLeft({ summary, subject: { apiVersion, kind, ...metadata }, expect, undo }: ChangeRecord): Plan {
  return { summary, subject: { apiVersion, kind, metadata }, steps: [], warnings: [], expect, undo }
}

/** Reviews what remains of a change that was interrupted or failed. */
export async function reviewFinish(caller: Caller, id: string): Promise<Remainder> {
  const opened = await openChange(caller, id)
  const record = requireValue(opened)
  if (!canFinish(record))
    throw new Problem(409, 'not-interrupted', `This change is ${record.state}, so there is nothing to finish.`)
  const steps = await Promise.all(record.steps.map((step) => settle(caller, step)))
  const remains = steps.some(({ verb, state }) => verb !== 'wait' && state !== 'done')
  const reviewed = await (remains ? replan(caller, record) : reviewPlan(caller, () => nothingLeft(record)))
  // A step that was in flight, and that the planner no longer asks for, did land.
  const again = reviewed.prepared.recordSteps.map(({ verb, object }) => verb + nameOf(object))
  const written = steps.flatMap((step, index) => {
    const landed = record.steps[index]?.state === 'started' && !again.includes(step.verb + nameOf(step.object))
    return step.state === 'done' || landed ? { ...step, state: 'done' as const } : []
  })
  return { ...reviewed, journal: new Journal(record, opened.version), written }
}

/** Sends the same intent again, as this caller, under the same record. What was consented to then still is. */
export async function finishChange(caller: Caller, id: string, { accept = [], reviewHash }: Consent): Promise<Change> {
  checkWritable()
  const remainder = await reviewFinish(caller, id)
  const { journal, prepared, written } = remainder
  const earlier = journal.record.warnings.filter((old) =>
    remainder.review.warnings.some(({ message }) => message === old.message),
  )
  checkConsent(remainder, { reviewHash, accept: [...accept, ...earlier.map(({ code }) => code)] })
  await journal.save({
    state: 'applying',
    message: undefined,
    finishedBy: caller.user,
    steps: [...written, ...prepared.recordSteps],
    expect: prepared.expect.length > 0 ? prepared.expect : journal.record.expect,
    runner: thisRunner(),
  })
  await runSteps(caller, journal, prepared.steps)
  return publicChange(journal.record)
}
