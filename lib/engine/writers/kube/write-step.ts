import { setTimeout as sleep } from 'node:timers/promises'
import { dequal } from 'dequal'
import type { RecordStep } from '@/lib/core/model/change'
import { changedFields, writtenPath } from '@/lib/core/model/fields'
import { notKept } from '@/lib/core/model/kept'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import type { PatchStep, WriteStep } from '@/lib/core/model/plan'
import { dotted, valueAt } from '@/lib/core/model/pointer'
import { isUnreachable, Problem } from '@/lib/core/model/problem'
import { redact, redactField } from '@/lib/core/model/redact'
import type { Caller } from '@/lib/engine/caller'
import { httpStatusOf } from '@/lib/engine/readers/kube/request'
import { explainRefusal } from './dry-run'
import { reread, sendStep } from './send-step'

const ATTEMPTS = 12
const UNSURE_PAUSE_MS = 500

/** Whether the cluster shows a step as written. Secret values are compared as hidden. */
export function hasLanded(step: Pick<RecordStep, 'verb' | 'uid' | 'fields'>, live: KubeObject | undefined): boolean {
  if (step.verb === 'delete') return !live || live.metadata.uid !== step.uid || Boolean(live.metadata.deletionTimestamp)
  if (!live) return false
  if (step.verb === 'create') return live.metadata.managedFields?.some(({ manager }) => manager === 'trimtab') !== false
  const shown = redact(live.kind, live)
  const moved = step.fields.every(({ path, before }) => !dequal(valueAt(shown, path), before))
  return live.metadata.uid === step.uid && moved && notKept(step.fields, shown).length === 0
}

function landed(step: WriteStep, live: KubeObject | undefined): boolean {
  const fields = changedFields(step)
  const { verb, object } = step
  if (verb === 'patch' && live?.metadata.uid === object.metadata.uid) {
    if (fields.every(({ path, after }) => dequal(valueAt(live, path), after))) return true
  }
  return hasLanded(
    { verb, uid: object.metadata.uid, fields: fields.map((field) => redactField(object.kind, field)) },
    live,
  )
}

/** Status updates move the version too, so a conflict counts only if what is edited has changed. */
function rebased(step: PatchStep, live: KubeObject | undefined, first: boolean): PatchStep {
  const name = nameOf(step.object)
  if (!live || live.metadata.uid !== step.object.metadata.uid) {
    throw new Problem(409, 'review-changed', `${name} was deleted just now.`)
  }
  const paths = Object.keys(step.edits).map((path) => writtenPath(step.object, path))
  const moved = paths.find((path) => !dequal(valueAt(live, path), valueAt(step.object, path)))
  // A controller may reach a transient field first, as KEDA does once an earlier step has resumed it.
  if (moved && (first || !step.transient))
    throw new Problem(409, 'review-changed', `Someone changed ${dotted(moved)} of ${name} just now. Review it again.`)
  return { ...step, object: live }
}

/**
 * Writes a step at most once, and returns the object as it then is. When a reply is lost, the cluster is asked what
 * happened; a 503 from here means that it could not be asked either.
 */
export async function writeStep(caller: Caller, planned: WriteStep, first: boolean): Promise<KubeObject | undefined> {
  let step = planned
  let unsure = false
  for (let attempt = 1; ; attempt++) {
    try {
      if (attempt > 1) {
        const live = await reread(caller, refOf(step.object), step.verb === 'patch' ? step.subresource : undefined)
        if ((unsure || step.verb === 'delete') && landed(step, live)) return live
        if (step.verb === 'patch') step = rebased(step, live, first)
      }
      return (await sendStep(caller, step, 'real')).reply
    } catch (error) {
      const status = httpStatusOf(error)
      if (step.verb === 'delete' && status === 404) return undefined
      const lost = isUnreachable(error) || status === 500
      const raced = status === 409 && (step.verb !== 'create' || unsure)
      if (attempt === ATTEMPTS || !(lost || raced)) throw explainRefusal(error, step)
      unsure ||= lost
      if (lost) await sleep(UNSURE_PAUSE_MS)
    }
  }
}
