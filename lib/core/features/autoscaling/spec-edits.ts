import { dequal } from 'dequal'
import type { Edits } from '@/lib/core/model/plan'
import { isRecord, pointer, pointerKeys } from '@/lib/core/model/pointer'
import { parseQuantity } from '@/lib/core/model/quantity'

const QUANTITY = /\/(target\/(averageValue|value)|(scaleUp|scaleDown)\/tolerance)$/
/** The server drops these when they are empty. */
const COLLECTIONS = ['matchLabels', 'matchExpressions', 'values']

function isAbsent(value: unknown, path: string): boolean {
  if (value === undefined || value === null) return true
  return typeof value === 'object' && Object.keys(value).length === 0 && COLLECTIONS.includes(pointerKeys(path).at(-1)!)
}

/** The fewest edits under `path` that turn one part of a spec into another. Quantities compare by value. */
export function editsBetween(before: unknown, after: unknown, path: string): Edits {
  if (before === after || (isAbsent(before, path) && isAbsent(after, path))) return {}
  const lists = Array.isArray(before) && Array.isArray(after) && before.length === after.length
  // A selector's values are a set, which Terraform stores in an order of its own.
  if (lists && path.endsWith('/values')) return dequal(before.toSorted(), after.toSorted()) ? {} : { [path]: after }
  if (lists || (isRecord(before) && isRecord(after))) {
    const [old, next] = [new Map(Object.entries(before as object)), new Map(Object.entries(after as object))]
    const keys = [...new Set([...old.keys(), ...next.keys()])]
    return Object.assign({}, ...keys.map((key) => editsBetween(old.get(key), next.get(key), path + pointer(key))))
  }
  const same = QUANTITY.test(path) && parseQuantity(String(before)) === parseQuantity(String(after))
  return same ? {} : { [path]: after }
}

export function isSame(before: unknown, after: unknown): boolean {
  return Object.keys(editsBetween(before, after, '')).length === 0
}
