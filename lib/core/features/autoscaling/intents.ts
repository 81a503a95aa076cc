import { z } from 'zod'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { targetSchema } from '@/lib/core/model/target'
import { locate } from './locate'
import { planAutoscale, undoAutoscale } from './plan-autoscale'
import { compact, specSchema } from './spec'

const autoscaleSchema = z.strictObject({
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
  schema: autoscaleSchema,
  plan: ({ target, spec, component }, facts) =>
    planAutoscale(locate(facts, target, component), compact({ spec }).spec ?? null),
  undo: (memo, facts) => undoAutoscale(memo, facts),
} satisfies IntentDefinition<z.infer<typeof autoscaleSchema>>
