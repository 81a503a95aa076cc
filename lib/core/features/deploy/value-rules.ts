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

export function amountSchema(least: number, rule: string): z.ZodType<string, string | number> {
  return z
    .union([z.string(), z.number()], rule)
    .transform((amount) => String(amount).trim())
    .refine((amount) => amount.length < 30 && (parseQuantity(amount) ?? -1) >= least, rule)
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

const KEY_REF_RULE = 'Name a Secret and its key, such as database/password.'

export const keyRefSchema = z
  .string(KEY_REF_RULE)
  .overwrite((text) => text.trim().replace(/^[^/]*/, (name) => name.toLowerCase()))
  .regex(/^[a-z0-9][-.a-z0-9]{0,252}\/[-.\w]{1,253}$/, KEY_REF_RULE)

const MOUNT_RULE = 'A path starts with /, such as /etc/app/app.conf, and has no colon and no empty, "." or ".." part.'

function isMountPath(path: string): boolean {
  return path.length <= 1024 && path === path.trim() && /^(\/(?!\.\.?(\/|$))[^/:\p{Cc}]+)+$/u.test(path)
}

export const mountPathSchema = z
  .string(MOUNT_RULE)
  .overwrite((path) => path.trim().replace(/\/$/, ''))
  .refine(isMountPath, MOUNT_RULE)

const MAX_FILES = 50

export const fileTextSchema = z.string('A file’s content is text.').max(256 * 1024, 'A file is at most 256 KiB.')

export function filesSchema<Text extends z.ZodType>(text: Text): z.ZodRecord<z.ZodString, Text> {
  return z
    .record(z.string(), text, 'Give the files as a map of paths to text.')
    .refine((files) => Object.keys(files).length <= MAX_FILES, `Give at most ${MAX_FILES} files.`)
    .refine((files) => Object.keys(files).every(isMountPath), MOUNT_RULE)
}

export const wordsSchema = z
  .array(envValueSchema, 'Give a list, with one word in each item.')
  .max(MAX_VARIABLES, `Give at most ${MAX_VARIABLES} words.`)

export const namesSchema = z
  .array(
    z.string('Give each name as text.').trim().min(1, 'A name cannot be empty.').max(1024),
    'Give a list of names.',
  )
  .max(100, 'Give at most 100 names.')
  .overwrite((names) => [...new Set(names)])
