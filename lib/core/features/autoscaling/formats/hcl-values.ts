import { type MetricType, SOURCES, TARGET_FIELDS, type TargetType } from '@/lib/core/features/autoscaling/spec'
import { notice, type Warning } from '@/lib/core/model/plan'
import { isRecord } from '@/lib/core/model/pointer'

export type Json = Record<string, unknown>

/** Terraform turns "5" into 5 wherever a number is wanted. */
export function numeric(value: unknown): unknown {
  return typeof value === 'string' && /^\s*-?\d+(\.0+)?\s*$/.test(value) ? Number(value) : value
}

export function toRecord(value: unknown): Json {
  return isRecord(value) ? value : {}
}

/** The parser gives each block as a list of one or more; Terraform's JSON syntax may give it bare. */
export function asBlocks(value: unknown): Json[] {
  return [value].flat().filter(isRecord)
}

/** Terraform turns the numbers and booleans of a map(string) into text. */
export function textMap(value: unknown): unknown {
  if (!isRecord(value)) return value
  const entries = Object.entries(value).filter(([, item]) => item !== null && item !== undefined)
  if (entries.length === 0) return undefined
  return Object.fromEntries(entries.map(([key, item]) => [key, typeof item === 'object' ? item : String(item)]))
}

/** The provider sends only the field that `type` names. If that one is no use, the field that was given is kept. */
export function chooseTarget(metric: MetricType, given: Json, warnings: Warning[]): Json {
  const allowed: readonly TargetType[] = SOURCES[metric].targets
  const set = allowed.filter((type) => given[TARGET_FIELDS[type]] !== undefined && given[TARGET_FIELDS[type]] !== null)
  const type = set.find((candidate) => candidate === given.type) ?? set[0]
  if (!type) return { type: given.type }
  const field = TARGET_FIELDS[type]
  if (type !== given.type) {
    const message = `A ${metric} target of type ${String(given.type)} sets ${field}. The value is kept, but Terraform sends it only with type ${type}.`
    warnings.push(notice('target-type', message))
  }
  return { type: given.type, [field]: type === 'Utilization' ? numeric(given[field]) : given[field] }
}

/** The parser gives no positions: find each name of a path in turn, whether it is in camel or snake case. */
export function lineIn(text: string, path: string[]): number | undefined {
  let offset = -1
  let skip = 0
  for (const [depth, key] of path.entries()) {
    if (/^\d+$/.test(key)) continue
    const words = key.replace(/[^\w-]/g, '.').replace(/[A-Z]/g, (letter) => `_?${letter}`)
    const block = { metrics: 'metric(?=\\s*\\{\\s*type)|', policies: 'policy|' }[key] ?? ''
    const isBlocks = new RegExp(`\\b(${block}$^)`).test(text)
    const index = Number(path[depth + 1]) || 0
    const matches = [...text.slice(offset + 1).matchAll(new RegExp(`\\b(${block}${words})\\b"?\\s*[={:]`, 'gi'))]
    const match = matches[skip + (isBlocks ? index : 0)]
    // The items of a list have no name of their own, so count the name that follows.
    skip = isBlocks ? 0 : index
    if (match) offset += 1 + match.index
  }
  return offset < 0 ? undefined : text.slice(0, offset).split('\n').length
}
