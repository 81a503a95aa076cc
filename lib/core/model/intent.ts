import { z } from 'zod'
import type { Facts } from './facts'
import type { Plan } from './plan'

/** Fields that every intent may carry. Spread them into its strict schema. */
export const consentFields = {
  accept: z.array(z.string().max(100)).max(50).optional().describe('The codes of the warnings that you consent to.'),
  reviewHash: z.string().max(100).optional().describe('Apply only if the review is still this one.'),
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
