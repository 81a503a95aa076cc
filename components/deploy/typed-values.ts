import { parseEnvLines } from '@/lib/core/features/deploy/env-lines'
import type { Property, Values, ValuesSchema } from '@/lib/core/features/deploy/template'

/** What is in each control of a template's form. */
export type Typed = Record<string, string | boolean>

export function startingValues({ properties }: ValuesSchema): Typed {
  const start = ({ type, default: value }: Property): string | boolean =>
    type === 'boolean' ? value === true : String(value ?? '')
  return Object.fromEntries(Object.entries(properties).map(([key, property]) => [key, start(property)]))
}

/** The values for the intent. What is no number goes as text, for the server to refuse in its own words. */
export function readValues(
  { properties }: ValuesSchema,
  typed: Typed,
): { values: Values; env: Record<string, string>; faults: Record<string, string> } {
  const values: Values = {}
  const env: Record<string, string> = {}
  const faults: Record<string, string> = {}
  for (const [key, { type }] of Object.entries(properties)) {
    const text = typed[key] ?? ''
    if (text === '') continue
    if (type === 'object') {
      const lines = parseEnvLines(String(text))
      if (lines.fault) faults[key] = lines.fault
      values[key] = lines.env
      Object.assign(env, lines.env)
    } else
      values[key] =
        ['integer', 'number'].includes(type) && /^\s*-?\d+(\.\d+)?\s*$/.test(String(text)) ? Number(text) : text
  }
  return { values, env, faults }
}
