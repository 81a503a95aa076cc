import { z } from 'zod'
import { oneOf, portNumberSchema, SERVICE_TYPES, sourceRangesSchema } from '@/lib/core/exposure/inputs'
import { planServiceType, undoServiceType } from '@/lib/core/exposure/plan-service-type'
import { consentFields, type IntentDefinition } from './definition'
import { targetSchema } from './target'

const schema = z
  .strictObject({
    type: z.literal('service-type'),
    target: targetSchema,
    to: oneOf(SERVICE_TYPES),
    sourceRanges: sourceRangesSchema
      .optional()
      .describe('The allow-list; empty admits everyone. Left out, it is kept.'),
    port: portNumberSchema.optional().describe('For a workload that has no Service yet: the port of its pods.'),
    ...consentFields,
  })
  .refine(({ to, sourceRanges }) => to === 'LoadBalancer' || !sourceRanges?.length, {
    path: ['sourceRanges'],
    message: 'Only a LoadBalancer has an allow-list.',
  })

export const serviceType = {
  schema,
  plan: (intent, facts) => planServiceType(facts, intent),
  undo: (memo, facts) => undoServiceType(memo, facts),
} satisfies IntentDefinition<z.infer<typeof schema>>
