import type { z } from 'zod'
import { proposalSchema } from '@/lib/core/live/proposal'
import { attempt, parseInput } from '@/lib/core/model/problem'
import { intentSchema } from '@/lib/core/registry'
import type { Subject } from '@/lib/engine/engine'
import { engine } from '@/lib/server/engine'
import { operation } from './operation'

export function toSubject(proposal: z.output<typeof proposalSchema>): Subject {
  return 'intent' in proposal ? { intent: parseInput(intentSchema, proposal.intent) } : proposal
}

/** Not a server action: those wait for one another, and cost more than the dry run does. */
export const postReview = operation({
  method: 'POST',
  path: '/api/review',
  summary: 'The pages’ own review. It is not public, and may change in any release.',
  body: proposalSchema,
  reply: 'application/json',
  handle: ({ caller, body }) => attempt(async () => (await engine().review(caller, toSubject(body))).review),
})
