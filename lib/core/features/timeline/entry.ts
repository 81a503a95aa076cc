import { z } from 'zod'
import { refSchema, reviewStepSchema } from '@/lib/core/model/review'

export const ENTRY_TYPES = ['change', 'write', 'rollout', 'autoscale', 'restart', 'warning'] as const

/** Something that a watch saw, as it is stored. It holds no Secret or env value. */
export const sightingSchema = z.object({
  id: z.string().describe('The same on every replica that sees it.'),
  type: z.enum(ENTRY_TYPES).describe('A `change` was made through Trimtab, and a `write` elsewhere.'),
  at: z.iso.datetime(),
  by: z.string().describe('A user, or the field manager of a write made elsewhere, or `unknown`.'),
  object: refSchema,
  summary: z.string(),
  fields: reviewStepSchema.shape.fields,
  workload: z.string().optional().describe('`Deployment shop`, for its pod or its autoscaler.'),
  revision: z.int().optional().describe('The revision that a write replaced.'),
  partial: z.boolean().optional().describe('More fields changed than are kept.'),
})

export type Sighting = z.infer<typeof sightingSchema>

export const entrySchema = sightingSchema.extend({
  change: z.string().optional().describe('The id of a change made through Trimtab.'),
  state: z.string().optional().describe('That change’s.'),
  undoable: z.boolean().optional(),
  revert: z.looseObject({ type: z.string() }).optional().describe('The intent that takes a write back.'),
})

export type Entry = z.infer<typeof entrySchema>

export const timelineSchema = z.object({
  entries: z.array(entrySchema).describe('Newest first.'),
  more: z.boolean().describe('There are older ones.'),
  gaps: z
    .array(z.object({ from: z.iso.datetime().optional(), to: z.iso.datetime().optional() }))
    .describe('When Trimtab was not watching, newest first. The last has no `from`; one that lasts has no `to`.'),
  signalsSince: z.iso
    .datetime()
    .optional()
    .describe('Earlier warnings, restarts and autoscaler moves were dropped for room.'),
  unread: z.array(z.string()).describe('Kinds that you may not list, or that Trimtab does not watch just now.'),
  faults: z.array(z.string()),
})

export type Timeline = z.infer<typeof timelineSchema>
export type Gap = Timeline['gaps'][number]

/** By variable: its value, or where that comes from. */
export type EnvValues = { name: string; before?: string; after?: string }[]
