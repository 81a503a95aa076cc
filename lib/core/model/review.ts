import { z } from 'zod'
import { warningSchema } from './plan'
import { variableChangeSchema } from './variables'

export const refSchema = z.object({ apiVersion: z.string(), kind: z.string(), namespace: z.string(), name: z.string() })

const fieldSchema = z.object({
  path: z.string().describe('A JSON Pointer.'),
  before: z.unknown().optional().describe('Omitted means absent.'),
  after: z.unknown().optional().describe('Omitted means absent.'),
  variables: z.array(variableChangeSchema).optional().describe('In a container’s env: what changes, by name.'),
})

export const VIAS = ['git', 'live', 'both'] as const
export type Via = (typeof VIAS)[number]

const sourceSchema = z.object({
  repository: z.string(),
  branch: z.string(),
  files: z.array(
    z.object({
      path: z.string(),
      line: z.number().describe('The first line that changes.'),
      diff: z.string().describe('A unified diff with no context lines, and with env and secret values hidden.'),
    }),
  ),
})

export const reviewStepSchema = z.object({
  verb: z.enum(['create', 'patch', 'delete', 'wait']),
  object: refSchema,
  verified: z.boolean().describe('The API server accepted it in a dry run, or a render of its source proved it.'),
  fields: z.array(fieldSchema),
  source: sourceSchema.optional().describe('The edit in Git that makes it.'),
})

const ownerSchema = refSchema.partial({ apiVersion: true, namespace: true }).extend({
  writes: z.boolean().describe('A step writes to this object.'),
  unreadable: z.boolean().optional(),
})

export const reviewSchema = z.object({
  cluster: z.string(),
  summary: z.string(),
  owners: z.array(ownerSchema).describe('The object, then each owner above it, in or outside the cluster.'),
  steps: z.array(reviewStepSchema),
  warnings: z.array(warningSchema),
  effects: z.array(z.string()),
  commands: z.array(z.string()).describe('The same change with kubectl.'),
  undoable: z.boolean(),
  whyNotUndoable: z.string().optional(),
  reviewHash: z.string(),
  via: z.enum(VIAS).optional().describe('The way that it takes, where there is a choice.'),
  whyNotGit: z.string().optional(),
  homes: z
    .array(z.object({ name: z.string(), holder: refSchema }))
    .optional()
    .describe('For a new app: what `into` can name.'),
  details: z.record(z.string(), z.unknown()).optional(),
  denied: z.string().optional().describe('Why the caller may not apply it.'),
})

export type Review = z.infer<typeof reviewSchema>
export type ReviewStep = z.infer<typeof reviewStepSchema>

/** What a person answers to a review. */
export interface Consent {
  accept?: string[]
  reviewHash?: string
}
