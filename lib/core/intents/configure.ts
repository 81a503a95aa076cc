import { z } from 'zod'
import { type Check, joinRedirects, type Redirect, type Warning } from '@/lib/core/changes/plan'
import { planRelease } from '@/lib/core/deploy/plan-release'
import { hideEnv, releaseFields } from '@/lib/core/deploy/release-fields'
import type { Facts } from '@/lib/core/kube/facts'
import { type Chain, chainOf } from '@/lib/core/owners/chain'
import { capitalised, listed } from '@/lib/core/words'
import { operatorSettingFields, planOperatorSettings } from './configure-operator'
import { consentFields, type IntentDefinition } from './definition'
import { readTarget, targetSchema } from './target'

/** What one group of settings adds to the plan. */
export interface Configured extends Partial<Redirect> {
  /** Parts of the summary: "set the Postgres data path of AWX awx to /data/pg". */
  phrases: string[]
  undo?: { expect?: Check[]; warnings?: Warning[] }
}

// A group of settings is a file with its fields and its planner, named in these two places.
const settingsSchema = z.strictObject({ ...operatorSettingFields, ...releaseFields })

function planGroups(facts: Facts, chain: Chain, settings: z.infer<typeof settingsSchema>): Configured[] {
  return [planOperatorSettings, planRelease].flatMap((plan) => plan(facts, chain, settings) ?? [])
}

const schema = z.strictObject({
  type: z.literal('configure'),
  target: targetSchema,
  settings: settingsSchema.refine(
    (settings) => Object.values(settings).some((value) => value !== undefined),
    'Give at least one setting.',
  ),
  ...consentFields,
})

export const configure = {
  schema,
  plan({ target, settings }, facts) {
    const subject = readTarget(facts, target)
    const groups = planGroups(facts, chainOf(facts, subject), settings)
    const { expect, warnings } = joinRedirects(...groups.map(({ undo }) => undo ?? {}))
    return {
      summary: `${capitalised(listed(groups.flatMap(({ phrases }) => phrases)))}.`,
      subject,
      ...joinRedirects(...groups),
      undo: { by: 'inverse', expect, warnings },
    }
  },
  redact: (intent) => ({ ...intent, settings: hideEnv(intent.settings) }),
} satisfies IntentDefinition<z.infer<typeof schema>>
