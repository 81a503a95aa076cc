import { z } from 'zod'
import { deliverySchema, holdSchema, pullRequestSchema } from './delivery'
import type { Check, Undo } from './plan'
import { CHANGE_STATES } from './progress'
import { refSchema, reviewSchema, reviewStepSchema } from './review'

export const CHANGE_FORMAT = 2

const changeStepSchema = reviewStepSchema.extend({
  state: z.enum(['pending', 'started', 'done']).describe('A started step may or may not have been written.'),
})

/** A change as routes and pages show it. */
export const changeSchema = reviewSchema.omit({ denied: true, details: true, homes: true }).extend({
  id: z.string(),
  state: z.enum(CHANGE_STATES),
  message: z.string().optional().describe('What it waits for, or why it ended as it did.'),
  cluster: z.string(),
  namespace: z.string(),
  user: z.string().describe('Who applied it.'),
  requestedBy: z.string().optional(),
  reason: z.string().optional(),
  schedule: z.string().optional().describe('The id of the schedule that made it.'),
  finishedBy: z.string().optional(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  at: z.iso.datetime().optional().describe('When it is, or was, due.'),
  revertAt: z.iso.datetime().optional().describe('When it will be undone.'),
  intent: z.looseObject({ type: z.string() }),
  subject: refSchema,
  app: refSchema.describe('The app that the subject belongs to.'),
  apps: z.array(refSchema).optional().describe('Of a set: every app that it changes.'),
  steps: z.array(changeStepSchema),
  pullRequest: pullRequestSchema.optional(),
  pullRequests: z.array(pullRequestSchema).optional().describe('All of them: a set has one for each repository.'),
  syncedAt: z.iso.datetime().optional().describe('When the reconciler was seen to have the commit.'),
  holds: z.array(holdSchema).optional().describe('The reconcilers that are held off just now.'),
})

const recordStepSchema = changeStepSchema.extend({
  /** In a set: its place in `parts`. */
  part: z.number().optional(),
  /** The writer that takes it. Default: Kubernetes. */
  writer: z.string().optional(),
  /** The reconciler that brings it to the cluster. */
  sync: z
    .object({
      name: z.string(),
      holder: refSchema,
      /** What reads the edited branch: the holder, or a source above it. */
      reader: refSchema.optional(),
      /** It does not delete what has left its source. */
      unpruned: z.boolean().optional(),
      /** The object's, when it was planned. */
      generation: z.number().optional(),
    })
    .optional(),
  /** It is written after the merge or the sync, by delegation. */
  later: z.enum(['merge', 'sync']).optional(),
  /** It only serves another step, so it is neither undone nor watched. */
  derived: z.boolean().optional(),
  /** For a wait: what it waits for, and since when. */
  until: z.custom<Check>((value) => typeof value === 'object').optional(),
  waitingSince: z.number().optional(),
  uid: z.string().optional(),
  subresource: z.enum(['scale', 'status', 'ephemeralcontainers']).optional(),
  ownersAgree: z.boolean().optional(),
  transient: z.boolean().optional(),
  /** Maps that the patch had to make, so that undo can leave them absent again. */
  madeParents: z.array(z.string()).optional(),
  /** What a delete removed, if undo may create it again. */
  manifest: z.unknown().optional(),
})

const runnerSchema = z.object({ host: z.string(), pid: z.number(), id: z.string().optional(), beat: z.number() })

export type Runner = z.infer<typeof runnerSchema>

const partSchema = changeSchema.pick({ summary: true, subject: true, warnings: true }).extend({
  intent: z.object({ type: z.string() }),
  expect: z.array(z.custom<Check>((value) => typeof value === 'object')),
  undo: z.custom<Undo>((value) => typeof value === 'object'),
})

/** What a set keeps of each of its intents, so that each is undone by its own rule. */
export type Part = z.infer<typeof partSchema>

/** A change as it is stored. */
export const changeRecordSchema = changeSchema.extend({
  format: z.literal(CHANGE_FORMAT),
  steps: z.array(recordStepSchema),
  expect: z.array(z.custom<Check>((value) => typeof value === 'object')),
  undo: z.custom<Undo>((value) => typeof value === 'object'),
  parts: z.array(partSchema).optional(),
  delivery: deliverySchema.optional(),
  /** Sealed. The right to start it at `at`, and to undo it at `revertAt`. */
  delegation: z.string().optional(),
  /** The whole intent, where it holds secrets, until the last step is written. */
  sealedIntent: z.string().optional(),
  /** The process that applies or follows it. While it applies, `beat` is when it last showed life. */
  runner: runnerSchema.optional(),
  /** When its steps were last planned, and when the last of them was written. */
  plannedAt: z.number(),
  appliedAt: z.number().optional(),
  /** A blocked change may yet go through, and a done one be reverted, so both are followed until then. */
  followUntil: z.number().optional(),
})

export const FOLLOW_MS = 24 * 3_600_000

export const CHANGE_MIGRATIONS = [
  // Format 1 was followed for as long as it named a runner.
  (record: Record<string, unknown>): object => {
    const plannedAt = Date.parse(String(record.createdAt))
    const followed = record.runner && record.state !== 'applying'
    return {
      ...record,
      plannedAt,
      ...(followed ? { followUntil: Number(record.appliedAt ?? plannedAt) + FOLLOW_MS } : {}),
    }
  },
]

export type Change = z.infer<typeof changeSchema>
export type ChangeRecord = z.infer<typeof changeRecordSchema>
export type RecordStep = z.infer<typeof recordStepSchema>

export function publicChange(record: ChangeRecord): Change {
  return changeSchema.parse(record)
}
