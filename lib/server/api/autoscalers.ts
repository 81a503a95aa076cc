import { z } from 'zod'
import { exportAutoscaler, FORMATS } from '@/lib/core/features/autoscaling/formats/export'
import { autoscalerSchema } from '@/lib/core/features/autoscaling/spec'
import { simulateTimeline, timelineRequestSchema, timelineSchema } from '@/lib/core/features/autoscaling/timeline'
import { warningSchema } from '@/lib/core/model/plan'
import { importFile } from '@/lib/server/autoscaling/import-file'
import { BYTES, operation } from './operation'

export const postImport = operation({
  method: 'POST',
  path: '/autoscalers/import',
  summary: 'Read the autoscalers in a YAML, JSON, Terraform or tfvars file',
  body: BYTES,
  reply: z.object({
    autoscalers: z.array(z.looseObject({}).describe('An autoscaling/v2 HorizontalPodAutoscaler.')),
    warnings: z.array(warningSchema),
  }),
  handle: ({ body, caller }) => importFile(body, caller.key),
})

export const postExport = operation({
  method: 'POST',
  path: '/autoscalers/export',
  summary: 'Write an HPA as text, which opens with a comment for anything that the format cannot hold',
  query: { format: z.string().trim().toLowerCase().pipe(z.enum(FORMATS)).default('yaml').describe(FORMATS.join(', ')) },
  body: autoscalerSchema,
  reply: 'text/plain',
  handle: ({ query, body }) =>
    new Response(exportAutoscaler(body, query.format).text, {
      headers: { 'content-type': 'text/plain; charset=utf-8' },
    }),
})

export const postSimulation = operation({
  method: 'POST',
  path: '/autoscalers/simulate',
  summary: 'Work out what the HPA controller would do under a load',
  body: timelineRequestSchema,
  reply: timelineSchema,
  handle: ({ body }) => simulateTimeline(body),
})
