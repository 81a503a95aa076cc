import { z } from 'zod'
import { consentFields, type IntentDefinition } from '@/lib/core/model/intent'
import { targetSchema } from '@/lib/core/model/target'
import {
  ENTRY_KINDS,
  type EntryOptions,
  entryOptionsSchema,
  oneOf,
  onlySchema,
  OPTIONS_OF,
  portNumberSchema,
  SERVICE_TYPES,
  sourceRangesSchema,
} from './inputs'
import { planEntryPoint } from './plan-entry-point'
import { planServiceType, undoServiceType } from './plan-service-type'
import { undoSwap } from './undo-swap'
import { restoreGateway } from '@/lib/core/features/gateway/gateway-steps'
import { MOST_TOGETHER } from '@/lib/core/features/gateway/kinds'
import type { MoveMemo } from '@/lib/core/features/gateway/plan-move'
import { sampleSchema } from '@/lib/core/features/gateway/samples'
import { joinRedirects } from '@/lib/core/model/plan'

const serviceTypeSchema = z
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
  schema: serviceTypeSchema,
  plan: (intent, facts) => planServiceType(facts, intent),
  undo: (memo, facts) => undoServiceType(memo, facts),
} satisfies IntentDefinition<z.infer<typeof serviceTypeSchema>>

const entryPointSchema = z
  .strictObject({
    type: z.literal('entry-point'),
    target: targetSchema,
    to: oneOf([...ENTRY_KINDS, 'None']),
    ...entryOptionsSchema.shape,
    only: onlySchema.optional(),
    keep: z.boolean().optional().describe('Leave the old entry point in place.'),
    samples: z
      .array(sampleSchema)
      .max(20)
      .optional()
      .describe('From ingress-nginx: more requests for `details.samples`.'),
    together: z
      .array(
        z
          .string()
          .trim()
          .toLowerCase()
          .regex(/^[-a-z0-9]{1,63}\/[-.a-z0-9]{1,253}$/, 'Name each as NAMESPACE/NAME.'),
      )
      .max(MOST_TOGETHER)
      .optional()
      .describe('From ingress-nginx: all the Ingresses that move in this set. The first adds the listeners of all.'),
    ...consentFields,
  })
  .superRefine((intent, context) => {
    if (intent.only && intent.to === 'None')
      context.addIssue({ code: 'custom', path: ['only'], message: 'An entry point is removed whole. Leave this out.' })
    for (const option of Object.keys(entryOptionsSchema.shape) as (keyof EntryOptions)[]) {
      if (intent[option] === undefined || (intent.to !== 'None' && OPTIONS_OF[intent.to].includes(option))) continue
      context.addIssue({
        code: 'custom',
        path: [option],
        message: `This does not apply to ${intent.to}. Leave it out.`,
      })
    }
  })

export const entryPoint = {
  schema: entryPointSchema,
  plan({ target, to, only, keep, samples, together, ...rest }, facts) {
    const given = Object.entries(rest).filter(
      ([name, value]) => name in entryOptionsSchema.shape && value !== undefined,
    )
    return planEntryPoint(
      facts,
      target,
      to,
      { ...Object.fromEntries(given), ...(only && { only }) },
      { keep, samples, together },
    )
  },
  undo(memo, facts) {
    const [plan, { gateway }] = [undoSwap(memo, facts), memo as MoveMemo]
    return gateway ? { ...plan, ...joinRedirects(plan, restoreGateway(facts, gateway)) } : plan
  },
} satisfies IntentDefinition<z.infer<typeof entryPointSchema>>
