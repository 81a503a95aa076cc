import { dequal } from 'dequal'
import { z } from 'zod'
import { isRecord, valueAt } from './pointer'

export const variableChangeSchema = z.object({ name: z.string(), change: z.enum(['added', 'changed', 'removed']) })

export type VariableChange = z.infer<typeof variableChangeSchema>

/** A container's `env`, one of its entries, or a part of one. */
const ENV_PATH = /^(.*[cC]ontainers\/\d+\/env)(\/\d+)?(\/.*)?$/

/** Of a name that is given twice, the last counts. */
function byName(env: unknown): Map<string, unknown> {
  const entries = [env].flat().filter(isRecord)
  return new Map(entries.map(({ name, value, valueFrom }) => [String(name), valueFrom ?? value ?? '']))
}

/** How two `env` lists differ, by name and without a value. */
export function compareVariables(before: unknown, after: unknown): VariableChange[] {
  const [old, now] = [byName(before), byName(after)]
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((name) => !dequal(old.get(name), now.get(name)))
    .map((name) => ({ name, change: !old.has(name) ? 'added' : now.has(name) ? 'changed' : 'removed' }))
}

/** The path of the `env` list that a path lies in. */
export function envListPath(path: string): string | undefined {
  return ENV_PATH.exec(path)?.[1]
}

/** The variables that one field of `object` changes. Once their values are hidden, nothing else could tell. */
export function changedVariables(
  object: unknown,
  { path, before, after }: { path: string; before?: unknown; after?: unknown },
): VariableChange[] | undefined {
  const [, list, entry, part] = ENV_PATH.exec(path) ?? []
  if (!list) return undefined
  if (!part) return compareVariables(before, after)
  if (part === '/name') return compareVariables({ name: before }, { name: after })
  const name = valueAt(object, `${list}${entry}/name`)
  return typeof name === 'string' ? [{ name, change: 'changed' }] : undefined
}
