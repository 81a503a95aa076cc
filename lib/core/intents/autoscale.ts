import { z } from 'zod'
import { locate } from '@/lib/core/autoscaling/locate'
import { planAutoscale } from '@/lib/core/autoscaling/plan-autoscale'
import { compact, specSchema } from '@/lib/core/autoscaling/spec'
import { consentFields, type IntentDefinition } from './definition'
import { targetSchema } from './target'

const schema = z.strictObject({
  type: z.literal('autoscale'),
  target: targetSchema,
  spec: specSchema.nullable().describe('A whole autoscaling/v2 spec without scaleTargetRef, or null to remove.'),
  component: z
    .string()
    .trim()
    .toLowerCase()
    .max(63)
    .optional()
    .describe('For an app with several, such as web or task.'),
  ...consentFields,
})

export const autoscale = {
  schema,
  plan: ({ target, spec, component }, facts) =>
    planAutoscale(locate(facts, target, component), compact({ spec }).spec ?? null),
} satisfies IntentDefinition<z.infer<typeof schema>>
