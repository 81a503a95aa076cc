import { z } from 'zod'
import { CANCELLED, NO_REVERT } from '@/lib/core/features/changes/next'
import { findChangeSince, readTiming, revertConsent } from '@/lib/core/features/changes/timing'
import type { Change, ChangeRecord } from '@/lib/core/model/change'
import { parseTime } from '@/lib/core/model/duration'
import { consentFields } from '@/lib/core/model/intent'
import { kindOf } from '@/lib/core/model/kinds'
import { nameOf } from '@/lib/core/model/objects'
import { isProblem, parseInput, Problem } from '@/lib/core/model/problem'
import { hasEnded, hasWritten } from '@/lib/core/model/progress'
import { type Intent, intentSchema } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { checkUnguarded, checkWritable, type EngineContext } from '@/lib/engine/context'
import { checkDelegable, delegate, openDelegation, redeem } from '@/lib/engine/delegation'
import { can } from '@/lib/engine/readers/kube/access'
import { readFacts } from '@/lib/engine/readers/kube/read-facts'
import type { Order } from '@/lib/engine/reconciler/task'
import { beginChange, newRecord, reviewedFields, timedFields, withoutTiming } from './apply'
import { deliveryFields, withdraw } from './deliver'
import { openChange } from './history'
import { checkConsent, checkPermitted, reviewIntent } from './review'

function acceptedIn(order: unknown): string[] {
  return z.looseObject(consentFields).parse(order).accept ?? []
}

/** An outage passes, so it is tried again; anything else is an answer. */
function explainStop(error: unknown): string {
  if (!isProblem(error) || error.status === 503 || error.code === 'taken-over') throw error
  return error.code === 'needs-consent'
    ? `It now needs a consent that was not given. ${error.message.replace(/ To go ahead.*$/, '')}`
    : error.message
}

/** Plans a scheduled change again, as its maker. The record's compare and swap lets only one replica begin it. */
export async function startDue(
  context: EngineContext,
  record: ChangeRecord,
  version: string,
  home: Caller,
): Promise<Partial<ChangeRecord> | undefined> {
  let order: Order
  try {
    const { caller, order: given } = await redeem(context, record.delegation ?? '', record.id, home)
    const intent = withoutTiming(parseInput(intentSchema, given))
    const reviewed = await reviewIntent(context, caller, intent)
    checkPermitted(reviewed)
    const moved = await readFacts(context.known(), caller, (facts) => findChangeSince(facts, record.steps))
    if (moved) throw new Problem(409, 'changed-since', moved)
    checkConsent(reviewed, intent)
    const delegation = record.revertAt && (await delegate(context, caller, record.id, { accept: intent.accept }))
    const started = {
      ...record,
      ...reviewedFields(reviewed),
      ...(await deliveryFields(context, caller, record.id, reviewed)),
      state: 'applying',
      plannedAt: context.clock.now(),
      delegation,
    } as const
    order = {
      caller,
      record: started,
      version,
      steps: reviewed.prepared.steps,
      edits: reviewed.prepared.delivery?.edits,
    }
  } catch (error) {
    return {
      ...NO_REVERT,
      state: 'failed',
      message: `It was due, and was not made. ${explainStop(error)}`,
      runner: undefined,
    }
  }
  // The reconciler has recorded whatever went wrong from here on.
  await context.reconciler.begin(order).catch(() => {})
  return undefined
}

/** Undoes a change whose while is over. The undo has a fixed id, so it is made once; if it cannot be, it is recorded as failed. */
export async function revertDue(
  context: EngineContext,
  record: ChangeRecord,
  home: Caller,
): Promise<Partial<ChangeRecord>> {
  const id = `${record.id}-u`
  const undone = (await context.changes.list()).some(
    ({ value }) => value?.intent.change === record.id && (value.id === id || hasWritten(value)),
  )
  if (undone || !hasWritten(record)) return NO_REVERT
  const intent: Intent = { type: 'undo', change: record.id, reason: 'Its time was up.' }
  try {
    const { caller, order } = await redeem(context, record.delegation ?? '', record.id, home)
    const reviewed = await reviewIntent(context, caller, intent)
    checkConsent(reviewed, { accept: revertConsent(record, acceptedIn(order)) })
    if (reviewed.prepared.steps.length > 0) await beginChange(context, caller, intent, reviewed, { id })
  } catch (error) {
    const message = `It was due, and was not made. ${explainStop(error)}`
    const { namespace, subject, app, apps, user } = record
    const nothing = { owners: [], steps: [], warnings: [], effects: [], commands: [], expect: [], reviewHash: '' }
    const shown = {
      ...nothing,
      summary: `Undo: ${record.summary}`,
      namespace,
      subject,
      app,
      apps,
      undoable: true,
      undo: { by: 'inverse' } as const,
    }
    const failed = {
      ...(await newRecord(context, { ...home, user }, intent, shown)),
      id,
      state: 'failed',
      message,
    } as const
    if (!(await context.changes.get(id))) await context.changes.save(failed)
  }
  return NO_REVERT
}

async function mayMake(caller: Caller, { steps, user }: ChangeRecord): Promise<boolean> {
  const writes = steps.flatMap(({ verb, object, subresource, derived }) =>
    verb === 'wait' || derived
      ? []
      : can(caller, {
          verb,
          kind: kindOf(object),
          namespace: object.namespace,
          name: verb === 'create' ? undefined : object.name,
          subresource,
        }),
  )
  return writes.length > 0 ? (await Promise.all(writes)).every(Boolean) : user === caller.user
}

function hasOpenPull({ delivery }: ChangeRecord): boolean {
  return Boolean(delivery?.commits.some(({ state }) => state === 'open'))
}

/** The reconciler may save the record at any moment, so a lost race is simply run again. */
async function amend(
  context: EngineContext,
  caller: Caller,
  id: string,
  edit: (record: ChangeRecord) => Promise<Partial<ChangeRecord>>,
): Promise<ChangeRecord> {
  checkWritable(context)
  for (;;) {
    const { record, version } = await openChange(context, caller, id)
    if (record.state === 'applying')
      throw new Problem(409, 'still-applying', 'This change is being applied. Wait for it.')
    if (record.state !== 'scheduled' && !record.revertAt && !hasOpenPull(record) && !record.holds)
      throw new Problem(409, 'nothing-waits', `This change is ${record.state}, and nothing of it is waiting.`)
    const amended = { ...record, ...(await edit(record)), updatedAt: new Date(context.clock.now()).toISOString() }
    if (await context.changes.save(amended, version)) return amended
  }
}

function notYours({ subject }: ChangeRecord): Problem {
  return new Problem(403, 'forbidden', `Only someone who may make this change to ${nameOf(subject)} can do that.`)
}

/** Withdraws a change that waits for its time or its merge; else releases its holds, or drops its revert. */
export function cancelChange(context: EngineContext, caller: Caller, id: string): Promise<ChangeRecord> {
  let closed = false
  return amend(context, caller, id, async (record) => {
    const waits = record.state === 'scheduled'
    const isOwn = (waits || hasOpenPull(record)) && record.user === caller.user
    if (!isOwn && !(await mayMake(caller, record))) throw notYours(record)
    if (hasOpenPull(record)) {
      const fields = await withdraw(context, record, `${caller.user} cancelled it.`)
      closed = fields.state === 'cancelled'
      if (closed) return { ...fields, ...NO_REVERT }
      throw new Problem(409, 'already-merged', 'Its pull request has just been merged. Undo the change instead.')
    }
    if (record.holds) {
      // In this caller's name, since the maker may have lost the right.
      await checkDelegable(caller)
      // A release needs no order, so a lost key does not keep a reconciler held for good.
      const { order } = await openDelegation(context, record.delivery!.delegation, id).catch(() => ({ order: {} }))
      return { delivery: { ...record.delivery!, letGo: true, delegation: await delegate(context, caller, id, order) } }
    }
    if (!waits) checkUnguarded(context, caller, 'It was approved with its revert. Request a new change.')
    return waits ? { ...CANCELLED, message: `${caller.user} cancelled it.` } : NO_REVERT
  }).catch(async (error: unknown) => {
    // The reconciler may have seen the pull request close, and recorded that first.
    if (!closed || !isProblem(error) || error.code !== 'nothing-waits') throw error
    return (await openChange(context, caller, id)).record
  })
}

/** Moves a change's time or its revert's; a time that has passed means now. From then on it acts in the caller's name. */
export function rescheduleChange(
  context: EngineContext,
  caller: Caller,
  id: string,
  asked: Pick<Change, 'at' | 'revertAt'>,
): Promise<ChangeRecord> {
  return amend(context, caller, id, async (record) => {
    if (!(await mayMake(caller, record))) throw notYours(record)
    checkUnguarded(context, caller, 'Its times were approved with it. Request a new change.')
    const now = context.clock.now()
    const waits = record.state === 'scheduled'
    if (!waits && !record.revertAt) throw new Problem(409, 'nothing-waits', 'This change has no time to move.')
    if (asked.at && !waits)
      throw new Problem(409, 'nothing-waits', 'This change has been made. Only its revert can be moved.', {
        field: 'at',
      })
    if (asked.revertAt && !record.undoable)
      throw new Problem(409, 'not-undoable', `This change cannot be undone. ${record.whyNotUndoable}`, {
        field: 'revertAt',
      })
    const [at, revertAt] = [asked.at, asked.revertAt].map((time) =>
      time ? (readTiming({ type: '', at: time }, now).at ?? now) : undefined,
    )
    const [oldAt, oldRevertAt] = [parseTime(record.at), parseTime(record.revertAt)]
    // A change that is moved keeps its length.
    const times = {
      at: waits ? (at ?? oldAt) : undefined,
      revertAt: revertAt ?? (oldRevertAt && oldRevertAt + (at ? at - oldAt! : 0)),
    }
    if (times.at && times.revertAt && times.revertAt <= times.at)
      throw new Problem(400, 'bad-input', 'revertAt: It must come after the change.', { field: 'revertAt' })
    const { order } = await openDelegation(context, record.delegation ?? '', id)
    return { ...(await timedFields(context, caller, id, order as Intent, times)), ...(waits && { user: caller.user }) }
  })
}

/** Resolves once the change has ended, or else after `ms`. */
export async function awaitChange(
  context: EngineContext,
  caller: Caller,
  id: string,
  ms: number,
  signal?: AbortSignal,
): Promise<ChangeRecord> {
  await new Promise<void>((resolve) => {
    const look = (): void => {
      const record = context.changes.known.get(id)?.value
      if (!record || hasEnded(record)) end()
    }
    const stops = [context.changes.subscribe(look), context.clock.at(context.clock.now() + ms, () => end())]
    const end = (): void => (stops.forEach((stop) => stop()), resolve())
    signal?.addEventListener('abort', end)
    look()
  })
  return (await openChange(context, caller, id)).record
}
