import { explainDenial } from '@/lib/core/features/changes/control'
import { invertStep } from '@/lib/core/features/changes/undo'
import type { RecordStep } from '@/lib/core/model/change'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { hasHidden, redact } from '@/lib/core/model/redact'
import type { Writer } from '@/lib/engine/writers/writer'
import { dryRun } from './dry-run'
import { reread } from './send-step'
import { hasLanded, writeStep } from './write-step'

/** The record keeps what the server made of each value, so that following and undo can compare exactly. */
function asWritten(step: RecordStep, live: KubeObject | undefined): RecordStep {
  if (step.verb === 'create') return { ...step, state: 'done', uid: live?.metadata.uid }
  if (step.verb !== 'patch' || !live) return { ...step, state: 'done' }
  const fields = step.fields.map((field) => ({
    ...field,
    after: redact(live.kind, valueAt(live, field.path), field.path),
  }))
  return { ...step, state: 'done', fields }
}

export const kubeWriter: Required<Writer> = {
  authorize: explainDenial,
  preview: dryRun,
  apply: async (caller, step, recorded, isFirst) => asWritten(recorded, await writeStep(caller, step, isFirst)),
  async observe(caller, step) {
    // What is gone already must not be deleted again under its name.
    if (step.state === 'pending' && step.verb !== 'delete') return step
    const live = await reread(caller, step.object, step.subresource)
    if (live && step.verb === 'patch' && live.metadata.uid !== step.uid) {
      throw new Problem(409, 'object-replaced', `${nameOf(step.object)} has been deleted and made again since.`)
    }
    // Values that the record hides cannot be compared, so the planner decides on those.
    const known = step.verb !== 'patch' || !hasHidden(step.fields)
    return known && hasLanded(step, live) ? asWritten(step, live) : { ...step, state: 'pending' }
  },
  invert: invertStep,
}
