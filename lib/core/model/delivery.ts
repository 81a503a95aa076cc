import { z } from 'zod'
import { refSchema } from './review'

export const pullRequestSchema = z.object({ url: z.string(), number: z.number() })

const commitSchema = z.object({
  repository: z.string(),
  branch: z.string(),
  /** A push is `merged` at once. */
  state: z.enum(['pending', 'open', 'merged', 'closed']),
  /** The head of the branch on which the edits were last proved, and a hash of the files that they gave. */
  base: z.string(),
  digest: z.string(),
  /** What Trimtab pushed, and once merged, what the branch got. */
  id: z.string().optional(),
  pullRequest: pullRequestSchema.optional(),
  /** Why the edits could not be proved again on a moved branch. */
  doubt: z.string().optional(),
  /** Whether each revision that a reconciler has lately reported holds this commit. */
  within: z.record(z.string(), z.boolean()).optional(),
})

/** The way of a change through its sources, from the commit to the sync. */
export const deliverySchema = z.object({
  via: z.enum(['git', 'both']),
  commits: z.array(commitSchema),
  /** Sealed. The right to plan the edits again, to write the later steps, and to release the holds. */
  delegation: z.string(),
  /** A person has asked for the holds to go, whatever Git says. */
  letGo: z.boolean().optional(),
})

export const holdSchema = z.object({
  reconciler: z.string().describe('What is held off, such as "Argo CD application shop".'),
  object: refSchema.describe('Where the hold is written.'),
  key: z.string(),
  trouble: z.string().optional().describe('Why it could not be released.'),
})

export type PullRequest = z.infer<typeof pullRequestSchema>
export type CommitRecord = z.infer<typeof commitSchema>
export type Delivery = z.infer<typeof deliverySchema>
export type Hold = z.infer<typeof holdSchema>
