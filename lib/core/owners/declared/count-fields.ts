import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord, pointer, pointerKeys, valueAt } from '@/lib/core/model/pointer'
import { compareText } from '@/lib/core/model/words'
import type { Schema } from '@/lib/core/model/crd-schema'

/** A field of an operator's resource that could be a count of pods. */
export interface CountField {
  path: string
  value?: number
  description?: string
  /** Why it is likely. */
  reasons: string[]
}

export interface Clues {
  /** The pods that run now. */
  count?: number
  /** The workload's name, less the resource's. */
  component: string
  scalePath?: string
}

const MOST_OFFERED = 8
const DEEPEST = 7
const COUNT_WORDS = [
  'replicas',
  'replica',
  'instances',
  'size',
  'count',
  'nodes',
  'members',
  'workers',
  'servers',
  'pods',
]
const OTHER_WORDS =
  /^(port|seconds|timeout|period|threshold|limit|percent|percentage|utilization|user|group|mode|weight|priority|skew|ms|days|bytes|mb|gb|ttl|retries|uid|gid)$/

function splitWords(name: string): string[] {
  return name
    .split(/[^a-zA-Z0-9]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean)
    .map((word) => word.toLowerCase())
}

/** Whole numbers by the schema, and by the resource itself where the schema leaves a part open. */
function listIntegers(schema: Schema | undefined, value: unknown, keys: string[]): Omit<CountField, 'reasons'>[] {
  if (schema?.type === 'integer' || Number.isInteger(value)) {
    const description = schema?.description?.split(/(?<=\.)\s/)[0]?.slice(0, 200)
    return [{ path: pointer(...keys), value: typeof value === 'number' ? value : undefined, description }]
  }
  if (keys.length >= DEEPEST) return []
  if (Array.isArray(value)) return value.flatMap((item, at) => listIntegers(schema?.items, item, [...keys, String(at)]))
  const given = isRecord(value) ? value : {}
  return [...new Set([...Object.keys(schema?.properties ?? {}), ...Object.keys(given)])].flatMap((key) =>
    listIntegers(schema?.properties?.[key], valueAt(given, pointer(key)), [...keys, key]),
  )
}

/** The likeliest first. */
export function rankCountFields(resource: KubeObject, schema: Schema | undefined, clues: Clues): CountField[] {
  const component = splitWords(clues.component)
  const scored = listIntegers(schema?.properties?.spec, resource.spec, ['spec']).map((field) => {
    const keys = pointerKeys(field.path).slice(1)
    const own = splitWords(keys.at(-1) ?? '')
    const holder = valueAt(resource, pointer('spec', ...keys.slice(0, -1), 'name'))
    const near = [...keys, typeof holder === 'string' ? holder : ''].flatMap(splitWords)
    const signs: [boolean, number, string][] = [
      [field.path === clues.scalePath, 5, 'its /scale stands for it'],
      [field.value !== undefined && field.value === clues.count, 4, 'equals the number of pods'],
      [own.some((word) => COUNT_WORDS.includes(word)), own.includes('replicas') ? 4 : 3, 'named like a count'],
      [component.some((word) => near.includes(word)), 3, `named after ${clues.component}`],
    ]
    const seen = signs.filter(([holds]) => holds)
    const contradicts = field.value !== undefined && clues.count !== undefined && field.value !== clues.count
    const doubt = (own.some((word) => OTHER_WORDS.test(word)) ? 20 : 0) + (contradicts ? 2 : 0) + keys.length / 10
    const score = seen.reduce((sum, [, weight]) => sum + weight, 0) - doubt
    return { score, field: { ...field, reasons: seen.map(([, , reason]) => reason) } }
  })
  return scored
    .filter(({ score }) => score > -4)
    .sort((a, b) => b.score - a.score || compareText(a.field.path, b.field.path))
    .slice(0, MOST_OFFERED)
    .map(({ field }) => field)
}
