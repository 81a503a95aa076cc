import { z } from 'zod'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { targetSchema } from '@/lib/core/model/target'
import { planScaling } from './plan-scaling'
import { countSchema } from './slider-range'

const scaleSchema = z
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
  schema: scaleSchema,
  plan: ({ target, replicas, component, autoscaler }, facts) =>
    planScaling(facts, { target, component, autoscaler, wish: replicas ?? 'inherit' }),
} satisfies IntentDefinition<z.infer<typeof scaleSchema>>

const stopSchema = z.strictObject({ type: z.literal('stop'), target: targetSchema, ...consentFields })

export const stop = {
  schema: stopSchema,
  plan: ({ target }, facts) => planScaling(facts, { target, wish: 'stop' }),
} satisfies IntentDefinition<z.infer<typeof stopSchema>>

const startSchema = z.strictObject({ type: z.literal('start'), target: targetSchema, ...consentFields })

export const start = {
  schema: startSchema,
  plan: ({ target }, facts) => planScaling(facts, { target, wish: 'start' }),
} satisfies IntentDefinition<z.infer<typeof startSchema>>
