import { z } from 'zod'
import { readApp } from '@/lib/core/features/apps/app'
import type { Facts } from '@/lib/core/model/facts'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { nameOf, refOf } from '@/lib/core/model/objects'
import { type Edits, notice, type PatchStep, type Plan } from '@/lib/core/model/plan'
import { Problem } from '@/lib/core/model/problem'
import { type Target, targetSchema } from '@/lib/core/model/target'
import type { Rollout } from '@/lib/core/model/workload-kinds'
import { asRollout, expectSettled, isReleasing, listSteps, namePlace } from './rollout'

function readRollout(facts: Facts, target: Target): Rollout {
  const { root } = readApp(facts, target)
  const rollout = asRollout(root)
  if (!rollout) throw new Problem(400, 'not-a-rollout', `${nameOf(root)} is no Argo Rollout.`, { field: 'target.kind' })
  return rollout
}

/** Argo takes these commands through the status, and clears them as it obeys. */
function command(object: Rollout, edits: Edits): PatchStep {
  return { verb: 'patch', object, edits, subresource: 'status', ownersAgree: true, transient: true }
}

/** Ends the pause if there is one, else skips the step that is running. */
function stepOn(rollout: Rollout): Edits {
  const { pauseConditions = [], currentStepIndex = 0, canary } = rollout.status ?? {}
  const skip = currentStepIndex < listSteps(rollout).length ? { '/status/currentStepIndex': currentStepIndex + 1 } : {}
  if (pauseConditions.length === 0) return rollout.spec?.paused ? {} : skip
  // Left at that step, the controller would find the same analysis inconclusive again.
  const stuck = canary?.currentStepAnalysisRunStatus?.status === 'Inconclusive'
  return { '/status/pauseConditions': undefined, ...(stuck && { ...skip, '/status/controllerPause': false }) }
}

const promoteSchema = z.strictObject({
  type: z.literal('promote'),
  target: targetSchema,
  full: z.boolean().optional().describe('Skip every remaining step, pause and analysis.'),
  ...consentFields,
})

function planPromote({ target, full }: z.infer<typeof promoteSchema>, facts: Facts): Plan {
  const rollout = readRollout(facts, target)
  const name = nameOf(rollout)
  if (rollout.status?.abort) {
    throw new Problem(409, 'aborted', `${name} is aborted. Undo the abort to try again, or release another version.`)
  }
  const releasing = isReleasing(rollout)
  const edits = !releasing ? {} : full ? { '/status/promoteFull': true } : stepOn(rollout)
  const moves = Object.keys(edits).length > 0
  const index = rollout.status?.currentStepIndex ?? 0
  const oneStep = moves && !full && index < listSteps(rollout).length - 1
  const skips = moves && (full || '/status/currentStepIndex' in edits)
  const unpause: PatchStep = { verb: 'patch', object: rollout, edits: { '/spec/paused': false } }
  const unpausesOnly = releasing && !moves && rollout.spec?.paused
  return {
    summary: `Promote ${name}${!moves ? '' : full ? ' fully' : ` past ${namePlace(rollout)}`}.`,
    subject: rollout,
    steps: [command(rollout, edits), ...(rollout.spec?.paused ? [unpause] : [])],
    warnings: skips ? [notice('skips-steps', 'Any analysis in what is skipped will not judge this version.')] : [],
    effects: moves ? [oneStep ? 'It goes on until its next pause.' : 'The new version takes all the traffic.'] : [],
    expect: [
      { type: 'rollout', object: refOf(rollout), pastStep: oneStep ? index : unpausesOnly ? index - 1 : undefined },
    ],
    undo: { by: 'nothing', why: 'Argo does not step back. Abort the release, or roll back to a revision.' },
  }
}

export const promote = { schema: promoteSchema, plan: planPromote } satisfies IntentDefinition<
  z.infer<typeof promoteSchema>
>

const abortSchema = z.strictObject({ type: z.literal('abort'), target: targetSchema, ...consentFields })

function planAbort({ target }: z.infer<typeof abortSchema>, facts: Facts): Plan {
  const rollout = readRollout(facts, target)
  const [name, object] = [nameOf(rollout), refOf(rollout)]
  if (!isReleasing(rollout)) {
    throw new Problem(409, 'no-release', `${name} has no release under way. Roll back to a revision instead.`)
  }
  const waiting = `Waiting for ${name} to return to its stable version.`
  return {
    summary: `Abort the release of ${name}.`,
    subject: rollout,
    steps: [command(rollout, { '/status/abort': true })],
    warnings: [],
    effects: [
      'The stable version takes all the traffic again.',
      'The spec keeps the new version, so the Rollout is degraded until you roll back or release another.',
    ],
    expect: [
      { type: 'holds', object, holds: { status: { abort: true, phase: 'Degraded' } }, waiting },
      expectSettled(rollout),
    ],
    undo: { by: 'inverse', expect: [{ type: 'rollout', object, pastStep: -1 }] },
  }
}

export const abort = { schema: abortSchema, plan: planAbort } satisfies IntentDefinition<z.infer<typeof abortSchema>>
