import { z } from 'zod'
import { ENTRY_KINDS, type EntryOptions, entryOptionsSchema, oneOf, OPTIONS_OF } from '@/lib/core/exposure/inputs'
import { planEntryPoint } from '@/lib/core/exposure/plan-entry-point'
import { undoSwap } from '@/lib/core/exposure/undo-swap'
import { consentFields, type IntentDefinition } from './definition'
import { targetSchema } from './target'

const schema = z
  .strictObject({
    type: z.literal('entry-point'),
    target: targetSchema,
    to: oneOf([...ENTRY_KINDS, 'None']),
    ...entryOptionsSchema.shape,
    ...consentFields,
  })
  .superRefine((intent, context) => {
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
  schema,
  plan({ type, target, to, accept, reviewHash, ...options }, facts) {
    const given = Object.entries(options).filter(([, value]) => value !== undefined)
    return planEntryPoint(facts, target, to, Object.fromEntries(given))
  },
  undo: (memo, facts) => undoSwap(memo, facts),
} satisfies IntentDefinition<z.infer<typeof schema>>
