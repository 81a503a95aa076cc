import { z } from 'zod'
import { oneOf } from '@/lib/core/features/exposure/inputs'
import { badFile } from '@/lib/core/model/files'
import { kindOf, SECRET } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord, pointer } from '@/lib/core/model/pointer'
import type { Problem } from '@/lib/core/model/problem'
import { HIDDEN, redact } from '@/lib/core/model/redact'
import { type Dialect, parseDocuments, type YamlDocument } from '@/lib/core/model/yaml'
import { CONDITION, fill, parseReference, PLACEHOLDER, takesText, WHOLE_PLACEHOLDER } from './fill'
import { FORMATS, isSecret, type Property, type Template } from './template'
import { ruleOf } from './values'

export const TEMPLATE_FORMAT = 1
const MAX_OBJECTS = 50

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'))
  } catch {
    return false
  }
}

const words = z.string('Give this as text.').trim().max(500)

const propertySchema = z.strictObject({
  type: oneOf(['string', 'integer', 'number', 'boolean', 'object']),
  title: words.optional(),
  description: words.optional(),
  default: z.unknown().optional(),
  enum: z.array(z.string('Put each choice in quotes.')).min(1).optional(),
  format: oneOf(FORMATS).optional(),
  pattern: z.string().refine(compiles, 'This is not a regular expression.').optional(),
  maxLength: z.int().min(1).optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  additionalProperties: z.strictObject({ type: z.literal('string') }).optional(),
  'x-group': words.optional(),
})

const objectSchema = z.looseObject({
  apiVersion: z.string('Each object needs an apiVersion.').regex(/^[\w./-]+$/, 'Write the apiVersion out.'),
  kind: z.string('Each object needs a kind.').regex(/^\w+$/, 'Write the kind out.'),
  metadata: z.looseObject({ name: z.string('Each object needs a name.') }, 'Each object needs metadata with a name.'),
})

const fileSchema = z.strictObject(
  {
    format: z.literal([TEMPLATE_FORMAT, `${TEMPLATE_FORMAT}`], `A template starts with "format: ${TEMPLATE_FORMAT}".`),
    name: z
      .string('A template needs a name.')
      .trim()
      .toLowerCase()
      .regex(/^[a-z0-9][-a-z0-9]{0,62}$/, 'A name is up to 63 letters, digits and hyphens.'),
    title: words.optional(),
    description: words.default(''),
    schema: z
      .strictObject({
        type: z.literal('object').default('object'),
        properties: z.record(z.string().regex(/^[A-Za-z]\w*$/), propertySchema).default({}),
        required: z.array(z.string()).default([]),
      })
      .prefault({}),
    objects: z.array(objectSchema, 'List the objects to create.').min(1).max(MAX_OBJECTS),
  },
  'A template is a map with format, name, schema and objects.',
)

type TemplateFile = z.infer<typeof fileSchema>
type Path = PropertyKey[]

function* textsIn(node: unknown, path: Path): Generator<[string, Path]> {
  if (typeof node === 'string') yield [node, path]
  else if (typeof node === 'object' && node !== null) {
    for (const [key, item] of Object.entries(node))
      yield* textsIn(item, [...path, Array.isArray(node) ? Number(key) : key])
  }
}

/** Whether a review hides what a value puts at this place of an object. */
function isHiddenAt(kind: string, path: Path, { type }: Property, asEnv: boolean): boolean {
  const inside = asEnv ? '/0/value' : type === 'object' ? '/key' : ''
  return redact(kind, '', pointer(...path.map(String)) + inside) === (HIDDEN as string)
}

function textFault(text: string, [, index, ...path]: Path, { schema, objects }: TemplateFile): string | undefined {
  const isCondition = path.at(-1) === CONDITION
  const references = isCondition ? [text] : [...text.matchAll(PLACEHOLDER)].flatMap((match) => match[1] ?? [])
  for (const inner of references) {
    const reference = parseReference(inner)
    if (!reference && isCondition) return `${CONDITION} takes the name of a value, such as values.public.`
    if (!reference)
      return `\${${inner}} is not \${name}, \${namespace} or \${values.KEY}. To keep it as text, write $\${${inner}}.`
    const { key, asEnv } = reference
    if (!key) continue
    if (!Object.hasOwn(schema.properties, key)) return `The schema has no value "${key}".`
    const property = schema.properties[key]!
    if (isCondition) continue
    if (asEnv && property.type !== 'object') return `Only a map can be written as env, and values.${key} is none.`
    if (property.type === 'object' && !WHOLE_PLACEHOLDER.test(text))
      return `values.${key} is a map, so it cannot be part of a text.`
    if (isSecret(property) && !isHiddenAt(objects[index as number]!.kind, path, property, asEnv)) {
      return `values.${key} is secret, and a review would show it here. Put it in a Secret or in env.`
    }
  }
}

function check(file: TemplateFile, fault: (path: Path, message: string) => Problem): void {
  const { properties, required } = file.schema
  const stray = required.find((key) => !Object.hasOwn(properties, key))
  if (stray) throw fault(['schema', 'required'], `The schema has no value "${stray}".`)
  for (const [key, property] of Object.entries(properties)) {
    if (property.default === undefined) continue
    const path = ['schema', 'properties', key, 'default']
    if (isSecret(property)) throw fault(path, 'Everyone can read the catalogue, so a password or a map has no default.')
    const issue = ruleOf(property).safeParse(property.default).error?.issues[0]
    if (issue) throw fault(path, issue.message)
  }
  for (const [text, path] of textsIn(file.objects, ['objects'])) {
    const message = textFault(text, path, file)
    if (message) throw fault(path, message)
  }
}

/** Only the objects are Kubernetes' to read: in the schema, a choice of `yes` or `no` is text. */
const templateDialect: Dialect = ([section, ...path]) =>
  section !== 'objects' ? 'yaml-1.2' : takesText(pointer(...path.map(String))) ? 'text' : 'kubectl'

function soleDocument(text: string): YamlDocument {
  const [document, second] = parseDocuments(text, templateDialect)
  if (!document) throw badFile(undefined, 'The file is empty.')
  if (second) throw badFile(second.lineOf([]), 'A file holds one template. List its objects under "objects".')
  const format = isRecord(document.value) ? Number(document.value.format) : 0
  if (format > TEMPLATE_FORMAT)
    throw badFile(undefined, `It has format ${format}, from a newer Trimtab. Upgrade to use it.`)
  return document
}

/** Reads a template from YAML or JSON, or throws a Problem with the line at fault. */
export function parseTemplate(text: string): Template {
  const { value, lineOf } = soleDocument(text)
  const fault = (path: Path, message: string): Problem =>
    badFile(lineOf(path), path.length > 0 ? `${path.join('.')}: ${message}` : message)
  const { data: file, error } = fileSchema.safeParse(value)
  if (error) {
    const issue = error.issues[0]!
    if (issue.code !== 'unrecognized_keys') throw fault(issue.path, issue.message)
    throw fault([...issue.path, issue.keys[0]!], 'This name is unknown. Check its spelling and letter case.')
  }
  check(file, fault)
  const { name, title = name, description, schema, objects } = file
  return {
    name,
    title,
    description,
    schema,
    // The first stands for who may deploy or request it, and viewers cannot read Secrets.
    kinds: objects
      .filter((object) => !(CONDITION in object))
      .map(kindOf)
      .sort((a, b) => Number(a.kind === SECRET.kind) - Number(b.kind === SECRET.kind)),
    render: (order) => ({ objects: fill(objects, order) as KubeObject[] }),
  }
}
