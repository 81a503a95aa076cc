import { z } from 'zod'
import { countSchema } from '@/lib/core/scaling/count-schema'
import { planScaling } from '@/lib/core/scaling/plan-scaling'
import { consentFields, type IntentDefinition } from './definition'
import { targetSchema } from './target'

const schema = z
  .strictObject({
    type: z.literal('scale'),
    target: targetSchema,
    replicas: countSchema.optional(),
    inherit: z.literal(true).optional().describe('In place of replicas: clear the component’s override.'),
    component: z.string().trim().toLowerCase().max(63).optional().describe('web, task or all'),
    autoscaler: z.enum(['pin', 'min']).optional().describe('Under an autoscaler: pin the count, or move the minimum.'),
    ...consentFields,
  })
  .refine(({ replicas, inherit }) => (replicas === undefined) === Boolean(inherit), {
    path: ['replicas'],
    message: 'Give the count as a whole number, or inherit: true in its place.',
  })

export const scale = {
  schema,
  plan: ({ target, replicas, component, autoscaler }, facts) =>
    planScaling(facts, { target, component, autoscaler, wish: replicas ?? 'inherit' }),
} satisfies IntentDefinition<z.infer<typeof schema>>
