import { z } from 'zod'
import { planScaling } from '@/lib/core/scaling/plan-scaling'
import { consentFields, type IntentDefinition } from './definition'
import { targetSchema } from './target'

const schema = z.strictObject({ type: z.literal('start'), target: targetSchema, ...consentFields })

export const start = {
  schema,
  plan: ({ target }, facts) => planScaling(facts, { target, wish: 'start' }),
} satisfies IntentDefinition<z.infer<typeof schema>>
