import { judgeCheck } from '@/lib/core/features/changes/checks'
import { PATIENCE_MS } from '@/lib/core/features/changes/judge'
import type { RecordStep } from '@/lib/core/model/change'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import type { Check, Step } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import { hasWritten } from '@/lib/core/model/progress'
import { redact } from '@/lib/core/model/redact'
import type { Caller } from '@/lib/engine/caller'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import { log } from '@/lib/engine/runtime/log'
import { isUnreachable, writeStep } from '@/lib/engine/writers/kube/write-step'
import { follow, pause, withHeartbeat } from './follow'
import type { Journal } from './journal'

async function waitFor(caller: Caller, journal: Journal, check: Check): Promise<void> {
  const since = Date.now()
  for (;;) {
    const { state, message } = await readFacts(caller, (facts) => judgeCheck(facts, check, since)).catch(
      (error: unknown) => {
        if (!isUnreachable(error)) throw error
        return { state: 'waiting', message: errorMessage(error) }
      },
    )
    if (state === 'met') return
    if (Date.now() - since > PATIENCE_MS) throw new Problem(409, 'wait-ended', `The rest was not written. ${message}`)
    if (message !== journal.record.message) await journal.save({ message })
    await pause(since)
  }
}

/** The record keeps what the server made of each value, so that following and undo can compare exactly. */
export function asWritten(step: RecordStep, live: KubeObject | undefined): RecordStep {
  if (step.verb === 'create') return { ...step, state: 'done', uid: live?.metadata.uid }
  if (step.verb !== 'patch' || !live) return { ...step, state: 'done' }
  const fields = step.fields.map((field) => ({
    ...field,
    after: redact(live.kind, valueAt(live, field.path), field.path),
  }))
  return { ...step, state: 'done', fields }
}

async function runStep(caller: Caller, journal: Journal, step: Step, index: number): Promise<void> {
  const recorded = journal.record.steps[index]!
  const save = (next: RecordStep): Promise<void> => journal.save({ steps: journal.record.steps.with(index, next) })
  await save({ ...recorded, state: 'started' })
  if (step.verb === 'wait') return waitFor(caller, journal, step.until).then(() => save(asWritten(recorded, undefined)))
  const live = await writeStep(caller, step, index === 0).catch(async (error: unknown) => {
    if (!isUnreachable(error)) await save(recorded)
    throw error
  })
  await save(asWritten(recorded, live))
}

/** Records why the steps stopped. Throws if nothing was written, since the caller then has only the error to show. */
async function stopped(journal: Journal, error: unknown): Promise<void> {
  const code = isProblem(error) ? error.code : undefined
  const written = hasWritten(journal.record)
  if (code === 'taken-over') throw error
  if (!written && code === 'review-changed' && !journal.record.requestedBy) await journal.discard()
  else {
    const unsure = journal.record.steps.find(({ state, verb }) => state === 'started' && verb !== 'wait')
    const message = `${errorMessage(error)}${unsure ? ` It is not known whether ${nameOf(unsure.object)} was written.` : ''}`
    await journal.save({ state: unsure ? 'interrupted' : 'failed', message, runner: undefined })
  }
  if (!written) throw error
}

/**
 * Runs the last `steps.length` steps of the record, then follows the change. Resolves at the first wait, or else
 * once all is written; the rest goes on without the caller's request.
 */
export function runSteps(caller: Caller, journal: Journal, steps: Step[]): Promise<void> {
  const offset = journal.record.steps.length - steps.length
  return new Promise((resolve, reject) => {
    const run = async (): Promise<void> => {
      for (const [index, step] of steps.entries()) {
        if (step.verb === 'wait') resolve()
        await runStep(caller, journal, step, offset + index)
      }
      await journal.save({ state: 'converging', message: undefined, sealedIntent: undefined, appliedAt: Date.now() })
      follow(caller, journal)
    }
    withHeartbeat(journal, run)
      .catch((error: unknown) => {
        log.warn({ err: error, change: journal.record.id }, 'change stopped')
        return stopped(journal, error)
      })
      .then(resolve, reject)
  })
}
