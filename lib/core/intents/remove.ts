import { z } from 'zod'
import { planRemove } from '@/lib/core/deploy/plan-remove'
import { consentFields, type IntentDefinition } from './definition'
import { readTarget, targetSchema } from './target'

const schema = z.strictObject({
  type: z.literal('remove'),
  target: targetSchema,
  deleteVolumes: z
    .boolean('Give true or false.')
    .optional()
    .describe('Delete its data volumes too. By default they are kept.'),
  ...consentFields,
})

export const remove = {
  schema,
  plan: ({ target, deleteVolumes = false }, facts) => planRemove(facts, readTarget(facts, target), deleteVolumes),
} satisfies IntentDefinition<z.infer<typeof schema>>
