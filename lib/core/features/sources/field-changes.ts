import { dequal } from 'dequal'
import { isRecord, pointer, valueAt, withValues } from '@/lib/core/model/pointer'
import { parseQuantity } from '@/lib/core/model/quantity'

// The live object, its render and the files behind it hold different items in different orders, so a change names
// list items by their key where they have one.

export type Path = (string | number)[]
export type Key = string | number | { by: string; is: unknown }

export interface FieldChange {
  keys: Key[]
  before?: unknown
  after?: unknown
}

const ITEM_KEYS = ['mountPath', 'name']

function findItemKey(...lists: unknown[][]): string | undefined {
  return ITEM_KEYS.find((by) =>
    lists.every((list) => {
      const names = list.map((item) => (isRecord(item) ? item[by] : undefined))
      return !names.includes(undefined) && new Set(names).size === names.length
    }),
  )
}

function diffLists(before: unknown[], after: unknown[], keys: Key[]): FieldChange[] | undefined {
  const by = findItemKey(before, after)
  if (!by) {
    if (before.length !== after.length || !after.every(isRecord)) return undefined
    return after.flatMap((item, index) => diffValues(before[index], item, [...keys, index]))
  }
  const index = (list: unknown[]): Map<unknown, unknown> => new Map(list.map((item) => [at(item, [by]), item]))
  const [old, next] = [index(before), index(after)]
  const shared = (a: typeof old, b: typeof old): unknown[] => [...a.keys()].filter((name) => b.has(name))
  if (!dequal(shared(old, next), shared(next, old))) return undefined
  return [...new Set([...old.keys(), ...next.keys()])].flatMap((is) =>
    old.has(is) && next.has(is)
      ? diffValues(old.get(is), next.get(is), [...keys, { by, is }])
      : [{ keys: [...keys, { by, is }], before: old.get(is), after: next.get(is) }],
  )
}

/** The smallest changes that turn one value into the other. Null is absence, and 0.5 CPU is 500m. */
export function diffValues(before: unknown, after: unknown, keys: Key[] = []): FieldChange[] {
  before ??= undefined
  after ??= undefined
  if (before === after || dequal(before, after)) return []
  if (isRecord(after) && (isRecord(before) || (before === undefined && Object.keys(after).length > 0))) {
    const names = Object.keys({ ...before, ...after })
    return names.flatMap((name) => diffValues(at(before, [name]), at(after, [name]), [...keys, name]))
  }
  if (Array.isArray(after) && (Array.isArray(before) || (before === undefined && after.length > 0))) {
    const changes = diffLists(before ?? [], after, keys)
    if (changes) return changes
  }
  const isAmount = ['requests', 'limits'].includes(String(keys.at(-2))) && typeof after !== 'object'
  const amount = isAmount ? parseQuantity(String(after)) : undefined
  return amount !== undefined && amount === parseQuantity(String(before)) ? [] : [{ keys, before, after }]
}

export function at(root: unknown, path: Path): unknown {
  return valueAt(root, pointer(...path))
}

/** A copy with one path set, or removed. Unlike `withValues`, it makes a list where the path has an index. */
export function put<T>(root: T, path: Path, value: unknown): T {
  const missing = path.findIndex((key, depth) => typeof key === 'number' && !at(root, path.slice(0, depth)))
  if (missing < 0 || value === undefined) return withValues(root, { [pointer(...path)]: value })
  return put(root, path.slice(0, missing), nest(path.slice(missing), value))
}

/** The value inside the maps and lists that lead to it. */
export function nest(keys: Key[], value: unknown): unknown {
  return keys.reduceRight((inner, key) => {
    if (typeof key === 'string') return { [key]: inner }
    return [typeof key === 'number' || !isRecord(inner) ? inner : { [key.by]: key.is, ...inner }]
  }, value)
}

/** Follows keys as far as `root` has them. */
export function follow(root: unknown, keys: Key[]): { path: Path; rest: Key[]; value: unknown } {
  const path: Path = []
  let value = root
  for (const key of keys) {
    const list: unknown[] = Array.isArray(value) ? value : []
    const step = typeof key === 'object' ? list.findIndex((item) => at(item, [key.by]) === key.is) : key
    const inner = at(value, [step])
    if (inner === undefined) break
    path.push(step)
    value = inner
  }
  return { path, rest: keys.slice(path.length), value }
}

export function readField(root: unknown, keys: Key[]): unknown {
  const { rest, value } = follow(root, keys)
  return rest.length === 0 ? value : undefined
}

/** The one write that makes a change in `root`, or undefined if there is nothing to remove. */
export function toWrite(root: unknown, { keys, after }: FieldChange): { path: Path; value: unknown } | undefined {
  const { path, rest, value } = follow(root, keys)
  const [next, ...below] = rest
  if (next === undefined) return { path, value: after }
  if (after === undefined) return undefined
  if (typeof next === 'string') return { path: [...path, next], value: nest(below, after) }
  if (!Array.isArray(value)) return { path, value: nest(rest, after) }
  return { path: [...path, value.length], value: at(nest(rest, after), [0]) }
}

export function applyChanges<T>(root: T, changes: FieldChange[]): T {
  return changes.reduce((copy, change) => {
    const write = toWrite(copy, change)
    return write ? put(copy, write.path, write.value) : copy
  }, root)
}

export function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'object' && Object.values(value).every(isEmpty))
}

export function isMade(root: unknown, { keys, after }: FieldChange): boolean {
  const found = readField(root, keys)
  return after === undefined ? isEmpty(found) : diffValues(found, after, keys).length === 0
}

/** `spec.containers[web].image`. */
export function describeKeys(keys: Key[]): string {
  const words = keys.map((key) => (typeof key === 'string' ? `.${key}` : `[${typeof key === 'number' ? key : key.is}]`))
  return words.join('').replace(/^\./, '')
}
