import { z } from 'zod'
import type { Check, Undo } from './plan'
import { CHANGE_STATES } from './progress'
import { refSchema, reviewSchema, reviewStepSchema } from './review'

export const CHANGE_FORMAT = 1

const changeStepSchema = reviewStepSchema.extend({
  state: z.enum(['pending', 'started', 'done']).describe('A started step may or may not have been written.'),
})

/** A change as routes and pages show it. */
export const changeSchema = reviewSchema.omit({ denied: true, details: true }).extend({
  id: z.string(),
  state: z.enum(CHANGE_STATES),
  message: z.string().optional().describe('What it waits for, or why it ended as it did.'),
  cluster: z.string(),
  namespace: z.string(),
  user: z.string().describe('Who applied it.'),
  requestedBy: z.string().optional(),
  reason: z.string().optional(),
  finishedBy: z.string().optional(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  intent: z.looseObject({ type: z.string() }),
  subject: refSchema,
  app: refSchema.describe('The app that the subject belongs to.'),
  steps: z.array(changeStepSchema),
})

const recordStepSchema = changeStepSchema.extend({
  uid: z.string().optional(),
  subresource: z.literal('scale').optional(),
  ownersAgree: z.boolean().optional(),
  transient: z.boolean().optional(),
  /** Maps that the patch had to make, so that undo can leave them absent again. */
  madeParents: z.array(z.string()).optional(),
  /** What a delete removed, if undo may create it again. */
  manifest: z.unknown().optional(),
})

/** A change as it is stored. */
export const changeRecordSchema = changeSchema.extend({
  format: z.literal(CHANGE_FORMAT),
  steps: z.array(recordStepSchema),
  expect: z.array(z.custom<Check>((value) => typeof value === 'object')),
  undo: z.custom<Undo>((value) => typeof value === 'object'),
  /** The whole intent, where it holds secrets, until the last step is written. */
  sealedIntent: z.string().optional(),
  /** The process that applies or follows it, and when that last showed life. */
  runner: z.object({ host: z.string(), pid: z.number(), beat: z.number() }).optional(),
  appliedAt: z.number().optional(),
})

export type Change = z.infer<typeof changeSchema>
export type ChangeRecord = z.infer<typeof changeRecordSchema>
export type RecordStep = z.infer<typeof recordStepSchema>

export function publicChange(record: ChangeRecord): Change {
  return changeSchema.parse(record)
}
