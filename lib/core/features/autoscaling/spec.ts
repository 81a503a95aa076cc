import { z } from 'zod'
import { isRecord } from '@/lib/core/model/pointer'
import { parseQuantity } from '@/lib/core/model/quantity'
import { matchWord } from '@/lib/core/model/words'

const INT32_MAX = 2 ** 31 - 1
export const MAX_METRICS = 100
export const MAX_POLICIES = 50

/** Null reads as absent, as it does to the API server. */
function optional<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional()
}

function whole(min: number, max = INT32_MAX): z.ZodNumber {
  const range = max === INT32_MAX ? `${min} or more` : `from ${min} to ${max}`
  const error = `Give a whole number, ${range}.`
  return z.number({ error }).int({ error }).min(min, { error }).max(max, `Give at most ${max}.`)
}

/** Kept as text: JavaScript prints small numbers with an exponent, which no unit may follow. */
function quantity(allows: (value: number) => boolean, rule: string): z.ZodType<string> {
  return z
    .union([z.string().max(64), z.number()], { error: 'Give a quantity, such as 10, 500m or 512Mi.' })
    .transform((value) => String(value).trim())
    .superRefine((text, context) => {
      const value = parseQuantity(text)
      if (value === undefined) {
        context.addIssue(`"${text}" is not a quantity. Write a number with one unit or exponent: 500m, 2k, 1.5Gi, 1e3.`)
      } else if (!allows(value)) context.addIssue(rule)
    })
}

/** `utilization` can only mean `Utilization`. */
function spelled(words: readonly string[], text: unknown): unknown {
  return matchWord(words, text) ?? text
}

function word<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return z.preprocess((text) => spelled(words, text), z.enum(words))
}

const name = z.string({ error: 'Give a name.' }).trim().min(1, 'Give a name.').max(253)
const amount = quantity((value) => value > 0, 'A target must be above zero.')

const targetSchema = z.strictObject({
  type: word(['Utilization', 'AverageValue', 'Value']),
  averageUtilization: optional(whole(1)),
  averageValue: optional(amount),
  value: optional(amount),
})

const selectorSchema = z.strictObject(
  {
    matchLabels: optional(z.record(z.string(), z.string({ error: 'A label is text: put it in quotes.' }))),
    matchExpressions: optional(
      z.array(
        z.strictObject({
          key: z.string().min(1),
          operator: word(['In', 'NotIn', 'Exists', 'DoesNotExist']),
          values: optional(z.array(z.string())),
        }),
      ),
    ),
  },
  { error: 'Give labels to match, such as queue=orders or tier in (web, api).' },
)

export const referenceSchema = z.strictObject({ apiVersion: optional(z.string().trim()), kind: name, name })

const custom = { metric: z.strictObject({ name, selector: optional(selectorSchema) }), target: targetSchema }

export type MetricTarget = z.infer<typeof targetSchema>
export type TargetType = MetricTarget['type']

export const TARGET_FIELDS = {
  Utilization: 'averageUtilization',
  AverageValue: 'averageValue',
  Value: 'value',
} as const

/** Where each type of metric keeps its settings, and its target types in the order that the controller looks. */
export const SOURCES = {
  Resource: { key: 'resource', targets: ['AverageValue', 'Utilization'] },
  ContainerResource: { key: 'containerResource', targets: ['AverageValue', 'Utilization'] },
  Pods: { key: 'pods', targets: ['AverageValue'] },
  Object: { key: 'object', targets: ['AverageValue', 'Value'] },
  External: { key: 'external', targets: ['AverageValue', 'Value'] },
} as const satisfies Record<string, { key: string; targets: TargetType[] }>

export type MetricType = keyof typeof SOURCES

const metricSchema = z
  .discriminatedUnion(
    'type',
    [
      z.strictObject({ type: z.literal('Resource'), resource: z.strictObject({ name, target: targetSchema }) }),
      z.strictObject({
        type: z.literal('ContainerResource'),
        containerResource: z.strictObject({ name, container: name, target: targetSchema }),
      }),
      z.strictObject({ type: z.literal('Pods'), pods: z.strictObject(custom) }),
      z.strictObject({
        type: z.literal('Object'),
        object: z.strictObject({ describedObject: referenceSchema, ...custom }),
      }),
      z.strictObject({ type: z.literal('External'), external: z.strictObject(custom) }),
    ],
    { error: `A metric's type is one of ${Object.keys(SOURCES).join(', ')}.` },
  )
  // Like the API server, this looks at which field is set and not at `target.type`.
  .superRefine((metric, context) => {
    const { key, targets } = SOURCES[metric.type]
    const { target } = (metric as unknown as Record<string, { target: MetricTarget }>)[key]!
    const fields = targets.map((type) => TARGET_FIELDS[type])
    const set = fields.filter((field) => target[field] !== undefined)
    if (set.length === 1 || (set.length > 1 && metric.type === 'Object')) return
    const field = fields.find((candidate) => candidate === TARGET_FIELDS[target.type]) ?? fields[0]!
    const message = set.length ? `Give ${set.join(' or ')}, not both.` : `Give a target (${fields.join(' or ')}).`
    context.addIssue({ code: 'custom', path: [key, 'target', field], message })
  })

function withSpelledType(metric: unknown): unknown {
  return isRecord(metric) ? { ...metric, type: spelled(Object.keys(SOURCES), metric.type) } : metric
}

const rulesSchema = z.strictObject({
  stabilizationWindowSeconds: optional(whole(0, 3600)),
  selectPolicy: optional(word(['Max', 'Min', 'Disabled'])),
  policies: optional(
    z
      .array(z.strictObject({ type: word(['Pods', 'Percent']), value: whole(1), periodSeconds: whole(1, 1800) }))
      .min(1, 'Give at least one policy, or leave the list out.')
      .max(MAX_POLICIES),
  ),
  tolerance: optional(quantity((value) => value >= 0, 'A tolerance cannot be negative.')),
})

const fields = {
  minReplicas: optional(whole(0)),
  maxReplicas: whole(1),
  metrics: optional(z.array(z.preprocess(withSpelledType, metricSchema)).max(MAX_METRICS)),
  behavior: optional(z.strictObject({ scaleUp: optional(rulesSchema), scaleDown: optional(rulesSchema) })),
}

function checkBounds(spec: { minReplicas?: number; maxReplicas: number }, context: z.RefinementCtx): void {
  if ((spec.minReplicas ?? 1) <= spec.maxReplicas) return
  const message = `The minimum (${spec.minReplicas}) is above the maximum (${spec.maxReplicas}).`
  context.addIssue({ code: 'custom', path: ['minReplicas'], message })
}

/** An autoscaling/v2 spec without `scaleTargetRef`. A minimum of 0 passes, since KEDA takes one. */
export const specSchema = z.strictObject(fields).superRefine(checkBounds)

export type Spec = z.infer<typeof specSchema>
export type Metric = z.infer<typeof metricSchema>
export type Selector = z.infer<typeof selectorSchema>
export type Reference = z.infer<typeof referenceSchema>
export type Rules = z.infer<typeof rulesSchema>
export type RatePolicy = NonNullable<Rules['policies']>[number]
export type Direction = 'scaleUp' | 'scaleDown'

export const DIRECTIONS = ['scaleUp', 'scaleDown'] as const

function checkHpa(spec: Spec, context: z.RefinementCtx): void {
  checkBounds(spec, context)
  if (spec.minReplicas !== 0 || spec.metrics?.some(({ type }) => type === 'Object' || type === 'External')) return
  const message = 'The minimum must be at least 1: with no pods, only an Object or External metric can be read.'
  context.addIssue({ code: 'custom', path: ['minReplicas'], message })
}

/** A spec as an HPA may hold it, with or without its target. */
export const hpaSpecSchema = z
  .strictObject({ scaleTargetRef: optional(referenceSchema), ...fields })
  .superRefine(checkHpa)

const labels = optional(z.record(z.string(), z.string({ error: 'This must be text: put it in quotes.' })))

/** Reading one drops `status` and the metadata that the server adds. */
export const autoscalerSchema = z.object({
  apiVersion: z.enum(['autoscaling/v2', 'autoscaling/v2beta2']).default('autoscaling/v2'),
  kind: z.literal('HorizontalPodAutoscaler').default('HorizontalPodAutoscaler'),
  metadata: z.object({ name, namespace: optional(z.string().trim()), labels, annotations: labels }),
  spec: z.strictObject({ scaleTargetRef: referenceSchema, ...fields }).superRefine(checkHpa),
})

export type Autoscaler = z.infer<typeof autoscalerSchema>

/** A copy without nulls or undefined values. */
export function compact<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, item: unknown) => item ?? undefined)) as T
}

/** The policy of a stored HPA, which the API server has validated. */
export function hpaSpec(hpa: { spec?: unknown }): Spec {
  return compact({ ...(hpa.spec as Spec), scaleTargetRef: undefined })
}
