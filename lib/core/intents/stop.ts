import { z } from 'zod'
import { planScaling } from '@/lib/core/scaling/plan-scaling'
import { consentFields, type IntentDefinition } from './definition'
import { targetSchema } from './target'

const schema = z.strictObject({ type: z.literal('stop'), target: targetSchema, ...consentFields })

export const stop = {
  schema,
  plan: ({ target }, facts) => planScaling(facts, { target, wish: 'stop' }),
} satisfies IntentDefinition<z.infer<typeof schema>>
