import { z } from 'zod'
import { type Chain, readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { consentFields, type DefinitionFor } from '@/lib/core/model/intent'
import { type Check, joinRedirects, type Redirect, type Warning } from '@/lib/core/model/plan'
import { readTarget, type Target, targetSchema } from '@/lib/core/model/target'
import { capitalised, listed } from '@/lib/core/model/words'
import { hideValues, type ReleaseSettings } from './release-fields'

/** What one group of settings adds to the plan. */
export interface Configured extends Partial<Redirect> {
  /** Parts of the summary: "set the Postgres data path of AWX awx to /data/pg". */
  phrases: string[]
  undo?: { expect?: Check[]; warnings?: Warning[] }
  /** Why it cannot be undone, if so. */
  lasting?: string
}

/** Plans one group of settings, or gives undefined if none of them is set. */
type SettingsPlanner<Settings> = (facts: Facts, chain: Chain, settings: Settings) => Configured | undefined

const commonFields = { type: z.literal('configure'), target: targetSchema, ...consentFields }

type ConfigureSchema<Settings extends z.ZodType> = z.ZodObject<
  typeof commonFields & { settings: Settings },
  z.core.$strict
>

/** The registry names the groups of settings, since owners have some of their own. */
export function configureIntent<Settings extends z.ZodType<ReleaseSettings>>(
  settingsSchema: Settings,
  planners: SettingsPlanner<z.output<Settings>>[],
): DefinitionFor<ConfigureSchema<Settings>> {
  const isSet = (settings: object): boolean => Object.values(settings).some((value) => value !== undefined)
  const fields = { ...commonFields, settings: settingsSchema.refine(isSet, 'Give at least one setting.') }
  const schema: ConfigureSchema<Settings> = z.strictObject(fields)
  type Configure = { target: Target; settings: z.output<Settings> }
  return {
    schema,
    plan(intent, facts) {
      const { target, settings } = intent as Configure
      const subject = readTarget(facts, target)
      const chain = readOwnerChain(facts, subject)
      const groups = planners.flatMap((plan) => plan(facts, chain, settings) ?? [])
      const { expect, warnings } = joinRedirects(...groups.map(({ undo }) => undo ?? {}))
      const why = groups.find(({ lasting }) => lasting)?.lasting
      return {
        summary: `${capitalised(listed(groups.flatMap(({ phrases }) => phrases)))}.`,
        subject,
        ...joinRedirects(...groups),
        undo: why ? { by: 'nothing', why } : { by: 'inverse', expect, warnings },
      }
    },
    redact: (intent) => ({ ...intent, settings: hideValues((intent as Configure).settings) }),
  }
}
