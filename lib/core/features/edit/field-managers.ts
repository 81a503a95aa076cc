import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord, pointer, pointerKeys, valueAt } from '@/lib/core/model/pointer'
import { compareText } from '@/lib/core/model/words'

export type FieldManager = NonNullable<KubeObject['metadata']['managedFields']>[number]

/** A list's item is named in a field set by its key fields, `k:{"name":"app"}`, or by its value. */
function findItem(fields: Record<string, unknown>, item: unknown): unknown {
  const names = (key: string): boolean =>
    key.startsWith('k:')
      ? Object.entries(JSON.parse(key.slice(2))).every(([by, is]) => valueAt(item, pointer(by)) === is)
      : key === `v:${JSON.stringify(item)}`
  return Object.entries(fields).find(([key]) => names(key))?.[1]
}

/** How many keys of the path a field set holds: all, or those up to a value that it holds whole. Else 0. */
function depthHeld(fields: unknown, value: unknown, [key, ...rest]: string[], depth = 0): number {
  if (!isRecord(fields)) return 0
  if (key === undefined || Object.keys(fields).length === 0) return depth
  const inner = valueAt(value, pointer(key))
  return depthHeld(Array.isArray(value) ? findItem(fields, inner) : fields[`f:${key}`], inner, rest, depth + 1)
}

/** Who holds a field by the API server's account, the latest writer first. Nobody holds one that is absent. */
export function findFieldManagers(object: KubeObject, path: string): FieldManager[] {
  if (valueAt(object, path) === undefined) return []
  const held = (object.metadata.managedFields ?? []).map((entry) => ({
    entry,
    depth: depthHeld(entry.fieldsV1, object, pointerKeys(path)),
  }))
  const deepest = Math.max(1, ...held.map(({ depth }) => depth))
  return held
    .flatMap(({ entry, depth }) => (depth === deepest ? entry : []))
    .sort((a, b) => compareText(b.time ?? '', a.time ?? ''))
}
