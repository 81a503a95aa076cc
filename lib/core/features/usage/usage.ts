import { z } from 'zod'
import { parseDuration } from '@/lib/core/model/duration'

export const HOUR = 3600
export const DAY = 24 * HOUR

/** A value for each step of a grid; null where there is no reading. */
export type Values = (number | null)[]

/** `count` moments from `start`, in seconds since 1970. */
export interface Grid {
  start: number
  step: number
  count: number
}

const RANGE_RULE = 'Give a range from 1h to 30d, such as 14d.'

/** In seconds. */
export function rangeSchema(usual: string): z.ZodType<number, string | undefined> {
  return z
    .string(RANGE_RULE)
    .max(40, RANGE_RULE)
    .default(usual)
    .transform((text) => (parseDuration(text) ?? 0) / 1000)
    .refine((seconds) => seconds >= HOUR && seconds <= 30 * DAY, RANGE_RULE)
    .describe(`From 1h to 30d. Default: ${usual}.`)
}

export const componentSchema = z.string().trim().toLowerCase().max(253).optional().describe('Default: the first.')

/** At most `most` steps of whole minutes. They end now, since a server may keep nothing older than it must. */
export function makeGrid(now: number, range: number, most: number): Grid {
  const step = Math.ceil(range / most / 60) * 60
  const count = Math.ceil(range / step)
  return { start: Math.floor(now / 60_000) * 60 - (count - 1) * step, step, count }
}

export function noValues({ count }: Pick<Grid, 'count'>): Values {
  return Array<null>(count).fill(null)
}

/** Null only where all are. */
export function sumValues(all: Values[], grid: Pick<Grid, 'count'>): Values {
  const sum = noValues(grid)
  for (const values of all) {
    for (const [index, value] of values.entries()) if (value !== null) sum[index] = (sum[index] ?? 0) + value
  }
  return sum
}

export function peak(values: Values): number {
  return values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0)
}

export function quantile(values: Values, share: number): number {
  const known = Float64Array.from(values.filter((value) => value !== null)).sort()
  return known[Math.floor((known.length - 1) * share)] ?? 0
}

const values = z.array(z.number().nullable())

export const sourceSchema = z.object({
  type: z.enum(['prometheus', 'metrics-server']),
  name: z.string(),
  synthetic: z.boolean().optional().describe("The sandbox's history, which is made up."),
})

const series = {
  source: sourceSchema,
  start: z.number().describe('The time of the first value, in seconds since 1970.'),
  step: z.number().describe('The seconds between values.'),
}

export const usageSchema = z.object({
  ...series,
  component: z.string(),
  components: z.array(z.string()),
  note: z.string().optional().describe('Why there is no Prometheus to read.'),
  cpu: values.describe('Cores, summed over the pods.'),
  memory: values.describe('Bytes, at the peak of the fullest pod.'),
  pods: values,
  restarts: values,
  requests: z.object({ cpu: values, memory: values }).describe("One pod's. Without kube-state-metrics, today's."),
  limits: z.object({ cpu: values, memory: values }),
  changes: z.array(z.object({ id: z.string(), at: z.string(), summary: z.string() })),
})

export const recordedCpuSchema = z.object({
  ...series,
  source: sourceSchema.optional(),
  note: z.string().optional().describe('Why there is no Prometheus to read.'),
  containers: z.record(z.string(), values).describe('Cores, summed over the pods.'),
  startupSeconds: z.number(),
})

export type Source = z.infer<typeof sourceSchema>
export type Usage = z.infer<typeof usageSchema>
export type RecordedCpu = z.infer<typeof recordedCpuSchema>
