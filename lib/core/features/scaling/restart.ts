import { expectSettled } from '@/lib/core/features/rollouts/rollout'
import { ROLLOUT } from '@/lib/core/model/workload-kinds'
import { z } from 'zod'
import { appIn, findWorkload, readServingChain } from '@/lib/core/features/apps/app'
import { type Facts, required } from '@/lib/core/model/facts'
import { RESTART_AT, RESTARTED_AT } from '@/lib/core/model/fields'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { DEPLOYMENT, isKind } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { joinRedirects, notice, type Plan, type Redirect } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, targetSchema } from '@/lib/core/model/target'
import { describeReplacement, findHoldback, isStopped } from './replacement'

const schema = z.strictObject({
  type: z.literal('restart'),
  target: targetSchema,
  at: z.iso
    .datetime()
    .optional()
    .describe('Names this restart, so that sending it again restarts nothing. Default: now.'),
  ...consentFields,
})

/** A new pod template would be a release. Argo instead replaces the pods that are older than a time. */
function restartRollout(facts: Facts, rollout: Workload, at: string): Partial<Redirect> {
  // It keeps whole seconds, and would wait for a time that lies ahead.
  const time = new Date(Math.min(Date.parse(at), facts.now)).toISOString().replace(/\.\d+/, '')
  const [object, name] = [refOf(rollout), nameOf(rollout)]
  const replicas = rollout.spec?.replicas ?? 1
  const waiting = `Waiting for ${name} to replace its pods.`
  return {
    steps: [{ verb: 'patch', object: rollout, edits: { [RESTART_AT]: time }, ownersAgree: true, transient: true }],
    warnings: replicas === 1 ? [notice('downtime', `${name} will have no ready pod for a moment.`)] : [],
    effects: [`The pods of ${name} are replaced, each by one of the same version.`],
    expect: [{ type: 'holds', object, holds: { status: { restartedAt: time } }, waiting }, expectSettled(rollout)],
  }
}

function restartWorkload(facts: Facts, workload: Workload, at: string): Partial<Redirect> {
  if (isKind(workload, ROLLOUT)) return restartRollout(facts, workload, at)
  const held = findHoldback(workload)
  if (held?.replaced === 0) throw new Problem(409, held.code, `A restart would replace no pod. ${held.message}`)
  const afterGeneration = valueAt(workload, RESTARTED_AT) === at ? undefined : workload.metadata.generation
  return joinRedirects(describeReplacement(facts, workload), {
    steps: [{ verb: 'patch', object: workload, edits: { [RESTARTED_AT]: at }, ownersAgree: true, transient: true }],
    expect: [{ type: 'rollout', object: refOf(workload), afterGeneration }],
  })
}

function plan({ target, at }: z.infer<typeof schema>, facts: Facts): Plan {
  const chain = readServingChain(facts, readTarget(facts, target))
  const named = findWorkload(chain)
  const app = appIn(facts, chain)
  // Without that list, a restart would take the database for the whole app.
  if (!named) required(facts.list(DEPLOYMENT, target.namespace), `the Deployments in ${target.namespace}`)
  const all = app.components.map(({ workload }) => workload)
  // Restarting a whole app should not take its database down.
  const stateless = all.filter((workload) => isKind(workload, DEPLOYMENT))
  const workloads = named ? [named] : stateless.length > 0 ? stateless : all
  const subject = named ?? app.root
  if (workloads.length === 0) throw new Problem(409, 'no-workload', `${nameOf(subject)} has no workload to restart.`)
  const running = workloads.filter((workload) => !isStopped(workload))
  if (running.length === 0) {
    throw new Problem(409, 'stopped', `${nameOf(subject)} is stopped, so it has no pod to restart. Start it instead.`)
  }
  const spared = named ? [] : all.filter((workload) => !running.includes(workload))
  return {
    summary: `Restart ${nameOf(subject)}.`,
    subject,
    ...joinRedirects(
      ...running.map((workload) => restartWorkload(facts, workload, at ?? new Date(facts.now).toISOString())),
      {
        effects: spared.map(
          (workload) => `${nameOf(workload)} ${isStopped(workload) ? 'stays stopped' : 'keeps running'}.`,
        ),
      },
    ),
    undo: { by: 'nothing', why: 'The old pods are gone once they are replaced.' },
  }
}

export const restart = {
  schema,
  plan,
  pinDefaults: (intent, now) => ({ ...intent, at: intent.at ?? new Date(now).toISOString() }),
} satisfies IntentDefinition<z.infer<typeof schema>>
