import { z } from 'zod'
import { badFile } from '@/lib/core/model/files'
import { pointerKeys } from '@/lib/core/model/pointer'
import { isProblem, parseInput } from '@/lib/core/model/problem'
import { matchWord } from '@/lib/core/model/words'
import { parseDocuments } from '@/lib/core/model/yaml'

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'] as const
export const PLACEHOLDER = /\$\{([^}]*)\}/g

const text = z.string().trim().min(1, 'This is empty.').max(500)
const count = z.int('Give a whole number.').min(0, 'A count cannot be negative.')
const anyPointer = text.regex(/^(\/([^/~\s]|~[01])+)+$/, 'Give a JSON Pointer, such as /spec/api/size.')
const writable = anyPointer.refine(
  (path) => !['apiVersion', 'kind', 'metadata', 'status'].includes(pointerKeys(path)[0] ?? ''),
  'Trimtab does not write there. Point at a setting, such as /spec/api/size.',
)

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()])

function oneOrMore<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema>[], z.input<Schema> | z.input<Schema>[]> {
  return z.preprocess((value) => (value === undefined ? value : [value].flat()), z.array(schema).max(20)) as never
}

/** A bare pointer holds while its field is set and not false. */
const condition = z.preprocess(
  (value: string | { path: string; is?: unknown }) => (typeof value === 'string' ? { path: value } : value),
  z.strictObject({ path: anyPointer, is: oneOrMore(scalar).optional() }),
)

const scaleDownRule = z
  .strictObject({
    below: count.optional(),
    upTo: anyPointer.optional(),
    when: condition.optional(),
    unless: condition.optional(),
    warn: text.optional(),
    losesData: z.boolean().optional(),
    refuse: text.optional(),
  })
  .refine(({ warn, refuse }) => !warn !== !refuse, 'Give either warn or refuse.')

const componentSchema = z.strictObject({
  name: text.toLowerCase().max(63),
  each: anyPointer.optional(),
  when: condition.optional(),
  workload: z
    .strictObject({
      kind: z.preprocess((word: string) => matchWord(WORKLOADS, word) ?? word, z.enum(WORKLOADS)),
      name: text,
    })
    .optional(),
  pods: z
    .record(z.string(), text)
    .refine((labels) => Object.keys(labels).length > 0, 'Give at least one label.')
    .optional(),
  container: text.optional(),
  replicas: writable.optional(),
  image: writable.optional(),
  resources: writable.optional(),
  minimum: count.optional(),
  scaleDown: oneOrMore(scaleDownRule).optional(),
  resumeAt: anyPointer.optional(),
  locked: z.strictObject({ when: condition, why: text }).optional(),
  scale: z.boolean().optional(),
})

const serviceSchema = z.strictObject({ name: text, type: writable.optional(), sourceRanges: writable.optional() })

const fileSchema = z.strictObject({
  format: z.literal(1, 'This Trimtab reads format 1. Write "format: 1", or upgrade for a later one.'),
  group: text.toLowerCase().regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, 'Give the API group without a version: example.com.'),
  kind: text.regex(/^[A-Z][A-Za-z0-9]*$/, 'Give the kind as its manifests spell it, such as Widget.'),
  plural: text
    .toLowerCase()
    .regex(/^[a-z0-9-]+$/, 'Give the plural as kubectl api-resources lists it.')
    .optional(),
  paused: oneOrMore(condition).optional(),
  components: z.array(componentSchema).max(50).default([]),
  services: z.array(serviceSchema).max(50).default([]),
})

/** An operator, described as data. */
export type OwnerFile = z.output<typeof fileSchema>
export type OwnerFileInput = z.input<typeof fileSchema>
export type ComponentRule = OwnerFile['components'][number]
export type ScaleDownRule = z.output<typeof scaleDownRule>
export type FieldCondition = z.output<typeof condition>
export type Place = (string | number)[]

function findStrayPlaceholder(value: unknown, allowed: string[], place: Place): [Place, string] | undefined {
  if (typeof value === 'object' && value !== null) {
    return Object.entries(value)
      .map(([key, inner]) => findStrayPlaceholder(inner, allowed, [...place, key]))
      .find(Boolean)
  }
  const stray = [...String(value).matchAll(PLACEHOLDER)].find(([, word]) => !allowed.includes(word!))
  const choices = allowed.map((word) => `\${${word}}`).join(', ')
  return stray && [place, `${stray[0]} is unknown here. Use ${choices}.`]
}

function findComponentMistake(rule: ComponentRule, index: number, all: ComponentRule[]): [Place, string] | undefined {
  const at = (...keys: string[]): Place => ['components', index, ...keys]
  const { name, each, when, workload, pods } = rule
  if (name === 'all') return [at('name'), '"all" means the whole app. Choose another name.']
  if (all.slice(0, index).some((other) => other.name === name && !(when && other.when)))
    return [at('name'), `"${name}" is given twice. Rename one.`]
  if (pods && (workload || each || all.findIndex((other) => other.pods) < index))
    return [at('pods'), 'Only one component may have pods, and then neither workload nor each.']
  if (!workload && !pods && all.length > 1) return [at(), 'Give its workload, or the labels of its pods.']
  if (each && ![name, workload?.name].every((named) => named?.includes('${item.name}')))
    return [at('each'), 'Put ${item.name} into both its name and the name of its workload.']
  if ((workload?.name.match(/\*|\$\{item\.name\}/g)?.length ?? 0) > 1)
    return [at('workload', 'name'), 'Use only one * or ${item.name}.']
  if (workload?.name.includes('*') && !name.includes('*'))
    return [at('name'), 'Put a * into it too, so that each workload has a name of its own.']
  return findStrayPlaceholder(rule, each ? ['name', 'item.name', 'index'] : ['name'], at())
}

const checkedSchema = fileSchema.superRefine(({ components, services }, context) => {
  const empty: [Place, string] | undefined =
    components.length + services.length === 0 ? [['components'], 'Give at least one component or service.'] : undefined
  const mistake =
    empty ??
    components.map(findComponentMistake).find(Boolean) ??
    findStrayPlaceholder(services, ['name'], ['services'])
  if (mistake) context.addIssue({ code: 'custom', path: mistake[0], message: mistake[1] })
})

export function checkOwnerFile(value: unknown): OwnerFile {
  return parseInput(checkedSchema, value)
}

export interface ParsedOwnerFile {
  file: OwnerFile
  lineOf(place: Place): number
}

/** One owner for each document. Throws a Problem with the line and the cause. */
export function parseOwnerFiles(source: string): ParsedOwnerFile[] {
  const documents = parseDocuments(source, (path) => (path.includes('pods') ? 'text' : 'yaml-1.2'))
  if (documents.length === 0) throw badFile(1, 'The file is empty.')
  return documents.map(({ value, lineOf }) => {
    try {
      return { file: checkOwnerFile(value), lineOf }
    } catch (error) {
      if (!isProblem(error)) throw error
      const place = error.field?.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key))
      throw badFile(lineOf(place ?? []), error.message)
    }
  })
}
