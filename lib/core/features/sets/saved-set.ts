import { z } from 'zod'

export const MAX_SETS = 30
export const MAX_ITEMS = 200
export const MAX_SET_BYTES = 256 * 1024

const itemSchema = z.object({
  id: z.string(),
  intent: z.looseObject({ type: z.string() }),
  withheld: z
    .boolean()
    .optional()
    .describe('It had secret or env values, which are not kept. It cannot be used as it is.'),
})

export const savedSetSchema = z.object({
  id: z.string(),
  name: z.string(),
  updatedAt: z.iso.datetime(),
  items: z.array(itemSchema),
})

export const setRecordSchema = savedSetSchema.extend({ format: z.literal(1), cluster: z.string(), user: z.string() })

export type SetItem = z.infer<typeof itemSchema>
export type SavedSet = z.infer<typeof savedSetSchema>
export type SetRecord = z.infer<typeof setRecordSchema>
