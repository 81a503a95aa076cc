import { z } from 'zod'
import { nameSchema } from '@/lib/core/model/target'
import {
  envSchema,
  envValueSchema,
  filesSchema,
  fileTextSchema,
  keyRefSchema,
  memorySchema,
  mountPathSchema,
  wordsSchema,
} from './value-rules'

export const attachmentFields = {
  secrets: envSchema(envValueSchema.nullable())
    .optional()
    .describe('Variables to keep in the app’s own Secret; null removes one.'),
  secretRefs: envSchema(keyRefSchema.nullable())
    .optional()
    .describe('Variables from existing Secrets, each as SECRET/KEY; null removes one.'),
  secretKeys: z
    .record(z.string(), envValueSchema, 'Give a map of SECRET/KEY to values.')
    .refine(
      (keys) =>
        Object.keys(keys).length <= 200 && Object.keys(keys).every((key) => keyRefSchema.safeParse(key).data === key),
      'Name up to 200 keys, each as SECRET/KEY.',
    )
    .optional()
    .describe('New values for keys of Secrets that the app refers to, by SECRET/KEY.'),
  files: filesSchema(fileTextSchema.nullable())
    .optional()
    .describe('Text by path; null removes a file, and the others stay.'),
  volumePath: mountPathSchema
    .nullable()
    .optional()
    .describe('Where its volume is mounted; null unmounts it and keeps the data.'),
  volumeSize: memorySchema.optional(),
  storageClass: nameSchema.optional().describe('For a new volume.'),
  command: wordsSchema.nullable().optional().describe('Null is the image’s own.'),
  args: wordsSchema.nullable().optional(),
  pullSecret: nameSchema.nullable().optional().describe('The one Secret to pull images with.'),
}

export type Attachments = z.infer<z.ZodObject<typeof attachmentFields>>
