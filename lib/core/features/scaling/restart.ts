import { z } from 'zod'
import { appIn, WORKLOAD_KINDS } from '@/lib/core/features/apps/app'
import { findIn, readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { RESTARTED_AT } from '@/lib/core/model/fields'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { DEPLOYMENT, isKind } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { joinRedirects, notice, type Plan, type Redirect } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { Problem } from '@/lib/core/model/problem'
import { readTarget, targetSchema } from '@/lib/core/model/target'
import { roomFor } from './quota'

const schema = z.strictObject({
  type: z.literal('restart'),
  target: targetSchema,
  at: z.iso
    .datetime()
    .optional()
    .describe('Names this restart, so that sending it again restarts nothing. Default: now.'),
  ...consentFields,
})

function restartWorkload(facts: Facts, workload: Workload, at: string): Partial<Redirect> {
  const { spec, metadata } = workload
  if (spec?.paused) throw new Problem(409, 'paused', `${nameOf(workload)} is paused. Resume its rollout first.`)
  if (spec?.updateStrategy?.type === 'OnDelete') {
    throw new Problem(
      409,
      'on-delete',
      `${nameOf(workload)} replaces a pod only when it is deleted. Delete its pods instead.`,
    )
  }
  const surges = isKind(workload, DEPLOYMENT) && spec?.strategy?.type !== 'Recreate'
  const gap = spec?.strategy?.type === 'Recreate' || (!surges && spec?.replicas === 1)
  const full = surges && spec && roomFor(facts, metadata.namespace ?? '', spec.template)?.pods === 0
  const afterGeneration = valueAt(workload, RESTARTED_AT) === at ? undefined : metadata.generation
  return {
    steps: [{ verb: 'patch', object: workload, edits: { [RESTARTED_AT]: at }, ownersAgree: true, transient: true }],
    warnings: [
      ...(gap ? [notice('downtime', `${nameOf(workload)} will have no ready pod for a moment.`)] : []),
      ...(full
        ? [notice('quota', `The quota has no room for a new pod of ${nameOf(workload)}, so this may stall.`)]
        : []),
    ],
    expect: [{ type: 'rollout', object: refOf(workload), afterGeneration }],
  }
}

function plan({ target, at }: z.infer<typeof schema>, facts: Facts): Plan {
  const chain = readOwnerChain(facts, readTarget(facts, target))
  const named = findIn(chain, ...WORKLOAD_KINDS)
  const app = appIn(facts, chain)
  const all = app.components.map(({ workload }) => workload)
  // Restarting a whole app should not take its database down.
  const stateless = all.filter((workload) => isKind(workload, DEPLOYMENT))
  const workloads = named ? [named] : stateless.length > 0 ? stateless : all
  const subject = named ?? app.root
  if (workloads.length === 0) throw new Problem(409, 'no-workload', `${nameOf(subject)} has no workload to restart.`)
  const spared = named ? [] : all.filter((workload) => !workloads.includes(workload))
  return {
    summary: `Restart ${nameOf(subject)}.`,
    subject,
    ...joinRedirects(
      ...workloads.map((workload) => restartWorkload(facts, workload, at ?? new Date(facts.now).toISOString())),
      {
        effects: spared.map((workload) => `${nameOf(workload)} keeps running.`),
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
