import { z } from 'zod'
import { hostSchema, oneOf, urlPathSchema } from '@/lib/core/features/exposure/inputs'
import { parseInput } from '@/lib/core/model/problem'
import { nameSchema } from '@/lib/core/model/target'
import type { Property, Values, ValuesSchema } from './template'
import {
  cpuSchema,
  envSchema,
  envValueSchema,
  filesSchema,
  fileTextSchema,
  imageSchema,
  keyRefSchema,
  memorySchema,
  mountPathSchema,
  namesSchema,
  wordsSchema,
} from './value-rules'

const BY_FORMAT = {
  image: imageSchema,
  cpu: cpuSchema,
  memory: memorySchema,
  hostname: hostSchema,
  path: urlPathSchema,
}

const BY_CONTENT = {
  secrets: envSchema(envValueSchema),
  'secret-keys': envSchema(keyRefSchema),
  files: filesSchema(fileTextSchema),
  'mount-path': mountPathSchema,
  name: nameSchema,
}

function numberSchema({ type, minimum, maximum }: Property): z.ZodType {
  const bounds = [minimum !== undefined && ` from ${minimum}`, maximum !== undefined && ` up to ${maximum}`]
  const rule = `Give a ${type === 'integer' ? 'whole ' : ''}number${bounds.filter(Boolean).join('')}.`
  const number = (type === 'integer' ? z.int(rule) : z.number(rule))
    .min(minimum ?? -Infinity, rule)
    .max(maximum ?? Infinity, rule)
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value),
    number,
  )
}

function textSchema({ enum: choices, format, pattern, maxLength = 4096 }: Property): z.ZodType {
  if (choices) return oneOf(choices)
  const own = z.string().max(maxLength, { message: `This is at most ${maxLength} characters.`, abort: true })
  const matched = pattern ? own.regex(new RegExp(pattern, 'u'), `This must match ${pattern}.`) : own
  if (format === 'password') return z.string('Give this as text.').pipe(matched)
  return z.pipe(format ? BY_FORMAT[format] : z.string('Give this as text.').trim(), matched)
}

export function ruleOf(property: Property): z.ZodType {
  if (property['x-holds']) return BY_CONTENT[property['x-holds']]
  if (property.type === 'array') return property.uniqueItems ? namesSchema : wordsSchema
  if (property.type === 'string') return textSchema(property)
  if (property.type === 'object') return envSchema(envValueSchema)
  return property.type === 'boolean' ? z.boolean('Give true or false.') : numberSchema(property)
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && !value.trim())
}

/** The values with their defaults, or a 400 that names `values.FIELD`. A blank value counts as left out. */
export function parseValues({ properties, required }: ValuesSchema, values: Values): Values {
  const fields = Object.entries(properties).map(([key, property]) => {
    const needed = z.unknown().refine((value): boolean => value !== undefined, `${property.title ?? key} is needed.`)
    const rule = required.includes(key) ? needed.pipe(ruleOf(property)) : ruleOf(property).optional()
    return [key, z.preprocess((value) => (isBlank(value) ? property.default : value), rule)]
  })
  const absent = Object.fromEntries(Object.keys(properties).map((key) => [key, undefined]))
  const schema = z.object({ values: z.strictObject(Object.fromEntries(fields)) })
  return parseInput(schema, { values: { ...absent, ...values } }).values
}
