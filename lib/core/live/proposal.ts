import { z } from 'zod'
import type { IntentInput } from '@/lib/core/registry'

/** What a page's review is of: a new intent, the rest of an interrupted change, or a request. */
export type Proposal = { intent: IntentInput } | { finish: string } | { approve: string }

/** The intent is parsed by itself, so that a fault's `field` is the same as in REST. */
export const proposalSchema = z.union([
  z.strictObject({ intent: z.looseObject({}) }),
  z.strictObject({ finish: z.string() }),
  z.strictObject({ approve: z.string() }),
])
