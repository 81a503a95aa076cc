import { NO_PAIRS, type PairsDraft, readPairs } from '@/components/ui/pairs-field'
import { parseEnvLines } from '@/lib/core/features/deploy/env-lines'
import type { Property, Values, ValuesSchema } from '@/lib/core/features/deploy/template'

/** What is in each control of a template's form. */
export type Typed = Record<string, string | boolean | PairsDraft>

export const FILE_WORDS = { name: 'Path', text: 'Text', example: '/etc/app/app.conf' }

/** A list that is typed one item to a line, so that an item needs no quoting. */
export function splitLines(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim() || [])
}

export function startingValues({ properties }: ValuesSchema): Typed {
  const start = ({ type, default: value, 'x-holds': holds }: Property): Typed[string] =>
    holds === 'files' ? NO_PAIRS : type === 'boolean' ? value === true : String(value ?? '')
  return Object.fromEntries(Object.entries(properties).map(([key, property]) => [key, start(property)]))
}

function readValue({ type }: Property, typed: Typed[string]): { value?: unknown; fault?: string } {
  if (typeof typed === 'object') {
    const { changes, fault } = readPairs(typed)
    return { value: changes, fault }
  }
  const text = String(typed)
  if (type === 'array') return { value: splitLines(text) }
  if (type === 'object') {
    const { env, fault } = parseEnvLines(text)
    return { value: env, fault }
  }
  return { value: ['integer', 'number'].includes(type) && /^\s*-?\d+(\.\d+)?\s*$/.test(text) ? Number(text) : typed }
}

/** The values for the intent. What is no number goes as text, for the server to refuse in its own words. */
export function readValues(
  { properties }: ValuesSchema,
  typed: Typed,
): { values: Values; env: Record<string, string>; faults: Record<string, string> } {
  const values: Values = {}
  const env: Record<string, string> = {}
  const faults: Record<string, string> = {}
  for (const [key, property] of Object.entries(properties)) {
    if ((typed[key] ?? '') === '') continue
    const { value, fault } = readValue(property, typed[key]!)
    if (fault) faults[key] = fault
    values[key] = value
    if (property.type === 'object' && !property['x-holds']) Object.assign(env, value)
  }
  return { values, env, faults }
}
