import { z } from 'zod'
import { specSchema } from '@/lib/core/features/autoscaling/spec'
import { timeZoneSchema } from '@/lib/core/features/schedules/schedule'
import { componentSchema, rangeSchema, sourceSchema } from '@/lib/core/features/usage/usage'
import { warningSchema } from '@/lib/core/model/plan'
import { targetSchema } from '@/lib/core/model/target'

export const adviceRequestSchema = z.strictObject({
  target: targetSchema,
  component: componentSchema,
  range: rangeSchema('14d'),
  timeZone: timeZoneSchema.default('UTC').describe('For the schedule that it may offer.'),
})

const amounts = z.record(z.string(), z.string())
const resourcesSchema = z.object({ requests: amounts, limits: amounts.optional() })
const partSchema = z.object({ replicaHours: z.number(), overloadedSeconds: z.number() })
const intents = z.array(z.looseObject({ type: z.string() }))

const outcomeSchema = partSchema.extend({
  spec: specSchema.optional().describe('Absent without an autoscaler.'),
  replicas: z.number().optional().describe('The fixed count, without an autoscaler.'),
  resources: resourcesSchema.describe("The first container's."),
  containers: z.array(z.object({ name: z.string(), resources: resourcesSchema })),
  cores: z.number().describe('The CPU that all pods request, on average.'),
  memoryBytes: z.number().describe('The memory that all pods request, on average.'),
  cost: z.number().describe('Both in cores, by their usual prices.'),
  later: partSchema.describe('On the later half of the history. Each option is chosen on the earlier half.'),
})

const optionSchema = outcomeSchema.extend({
  name: z.enum(['lean', 'balanced', 'safe']),
  sentence: z.string(),
  holds: z.boolean().describe('The later half overloads it no longer than it does the current one.'),
  intents,
})

export const adviceSchema = z.object({
  current: outcomeSchema,
  proposed: outcomeSchema.describe('The same as `current` where nothing is advised.'),
  intents: intents.describe('They would apply `proposed`. Send them as one set.'),
  warnings: z.array(warningSchema),
  recommended: optionSchema.shape.name.optional(),
  options: z.array(optionSchema),
  schedule: z
    .object({ timeZone: z.string(), sleep: z.string(), wake: z.string(), replicas: z.number(), sentence: z.string() })
    .optional()
    .describe('Where the load follows the clock.'),
  component: z.string(),
  components: z.array(z.string()),
  historySeconds: z.number().describe('How much of the range has readings.'),
  startupSeconds: z.number(),
  source: sourceSchema,
})

export type AdviceRequest = z.output<typeof adviceRequestSchema>
export type Advice = z.infer<typeof adviceSchema>
export type Outcome = z.infer<typeof outcomeSchema>
export type Option = z.infer<typeof optionSchema>
