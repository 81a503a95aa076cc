import { z } from 'zod'
import { parseQuantity } from '@/lib/core/model/quantity'

const LEAST_MEMORY = 2 ** 20
const MAX_VARIABLES = 200
const MAX_TEXT = 32_768

export const imageSchema = z
  .string('Give an image, such as registry.example.com/shop:1.2.0.')
  .trim()
  .max(512, { message: 'An image is at most 512 characters.', abort: true })
  .refine((image) => !image.includes('://'), { message: 'Give the image without http:// or https://.', abort: true })
  .regex(
    /^([A-Za-z0-9.-]+(:\d+)?\/)?[a-z0-9][a-z0-9._-]*(\/[a-z0-9][a-z0-9._-]*)*(:\w[\w.-]{0,127})?(@[a-z0-9]+:[0-9a-f]{32,})?$/,
    'An image is a lower-case name with a tag or digest, such as registry.example.com/shop:1.2.0.',
  )

function amountSchema(least: number, rule: string): z.ZodType<string, string | number> {
  return z
    .union([z.string(), z.number()], rule)
    .transform((amount) => String(amount).trim())
    .refine((amount) => amount.length < 30 && (parseQuantity(amount) ?? 0) >= least, rule)
}

export const cpuSchema = amountSchema(0.001, 'Give CPU in cores or thousandths, such as 0.5 or 500m.')

// Kubernetes accepts 512 and 512m, as that many bytes and thousandths of a byte.
export const memorySchema = amountSchema(
  LEAST_MEMORY,
  'Give a size of 1Mi or more with its unit, such as 512Mi or 2Gi.',
)

export const envValueSchema = z
  .union([z.string(), z.number(), z.boolean()], 'A variable’s value is text.')
  .transform(String)
  .refine((value) => value.length <= MAX_TEXT, `A value is at most ${MAX_TEXT.toLocaleString('en')} characters.`)

export const ENV_NAME = /^[A-Za-z_.-][\w.-]{0,252}$/

/** A bad name is not repeated in the message: it is often a whole NAME=value line. */
export function envSchema<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return z
    .record(z.string(), value, 'Give the variables as a map of names to values.')
    .refine((env) => Object.keys(env).length <= MAX_VARIABLES, `Give at most ${MAX_VARIABLES} variables.`)
    .refine(
      (env) => Object.keys(env).every((name) => ENV_NAME.test(name)),
      'A variable’s name is letters, digits, underscores, dots and hyphens, and does not start with a digit.',
    )
}
