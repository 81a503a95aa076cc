import { z } from 'zod'
import { parseDuration } from './duration'
import type { Facts } from './facts'
import type { Plan } from './plan'
import { refSchema, VIAS } from './review'

/** What a person answers to a review. Spread them into an intent's strict schema. */
export const consentFields = {
  accept: z.array(z.string().max(100)).max(50).optional().describe('The codes of the warnings that you consent to.'),
  reviewHash: z.string().max(100).optional().describe('Apply only if the review is still this one.'),
}

export const LONGEST_WAIT_MS = 366 * 86_400_000
const DURATION_RULE = 'Give a duration from 1s to 366d, such as 90s, 2h or 3d.'

export const durationSchema = z
  .string(DURATION_RULE)
  .trim()
  .max(40, { message: DURATION_RULE, abort: true })
  .refine((text) => {
    const length = parseDuration(text) ?? 0
    return length >= 1000 && length <= LONGEST_WAIT_MS
  }, DURATION_RULE)

export const timeSchema = z
  .string()
  .trim()
  .toUpperCase()
  .overwrite((text) => text.replace(/^([\d-]{10}) /, '$1T'))
  .check(z.iso.datetime({ offset: true, error: 'Give a time with its zone, such as 2027-03-01T07:00:00+01:00.' }))

/** Why, when, for how long and through what. The registry adds these to every intent, and no planner needs to know of them. */
export const commonFields = {
  reason: z
    .string()
    .trim()
    .max(1000, 'A reason is at most 1,000 characters.')
    .optional()
    .describe('Kept in the history.'),
  at: timeSchema.optional().describe('Wait until this time. One that has passed means now.'),
  for: durationSchema.optional().describe('Undo the change after this long: 90s, 2h, 3d.'),
  via: z
    .enum(VIAS, 'Give git, live or both.')
    .optional()
    .describe('Default: git where a configured repository is the source, else live.'),
  into: refSchema.optional().describe('The Application or Kustomization whose folder takes new objects.'),
}

export interface IntentDefinition<Intent> {
  schema: z.ZodType<Intent>
  /** Pure. A half-done intent gives its remaining steps, and a done one gives none. To refuse, throw a Problem. */
  plan(intent: Intent, facts: Facts): Plan
  /** For plans whose undo is `{by: 'planner'}`. It must also cope with a change that stopped halfway. */
  undo?(memo: unknown, facts: Facts): Plan
  /** Fills in what must not differ when the same change is finished later, such as its time. */
  pinDefaults?(intent: Intent, now: number): Intent
  /** The intent as the history may show it, if it can hold secrets. */
  redact?(intent: Intent): Intent
}

/** A definition that keeps its schema's own type, which the union of all intents needs. */
export type DefinitionFor<Schema extends z.ZodType> = Omit<IntentDefinition<z.output<Schema>>, 'schema'> & {
  schema: Schema
}
