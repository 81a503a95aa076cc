import type { Field } from './fields'
import { kindOf } from './kinds'
import type { KubeObject } from './objects'
import { isRecord, pointer, valueAt } from './pointer'
import { parseQuantity } from './quantity'

export interface Difference {
  path: string
  /** False if the server holds another value there. */
  dropped: boolean
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isEmpty) : !value
}

function sameQuantity(a: unknown, b: unknown): boolean {
  const [x, y] = [a, b].map((value) => parseQuantity(value as string))
  // The server rounds up to thousandths, or to billionths.
  return x !== undefined && y !== undefined && Math.abs(x - y) < 1e-3
}

function differences(sent: unknown, kept: unknown, path: string, omitsEmpty: boolean): Difference[] {
  if (sent === undefined || sent === null) return []
  if (kept === undefined || kept === null) return omitsEmpty && isEmpty(sent) ? [] : [{ path, dropped: true }]
  if (typeof sent !== 'object') return sent === kept || sameQuantity(sent, kept) ? [] : [{ path, dropped: false }]
  const inner = Object.entries(sent).flatMap(([key, value]) =>
    differences(value, valueAt(kept, pointer(key)), path + pointer(key), omitsEmpty),
  )
  // A webhook that adds to a list moves its items, so nothing in it can be called dropped.
  const grew = Array.isArray(sent) && Array.isArray(kept) && kept.length > sent.length
  return grew && inner.length > 0 ? [{ path, dropped: false }] : inner
}

/** Where a reply does not hold what was sent, allowing for defaults and for how Kubernetes normalises values. */
export function notKept(fields: Field[], reply: KubeObject): Difference[] {
  // Built-in kinds, and OpenShift's own, leave out zeros and empty values. Custom resources keep them.
  const omitsEmpty = /^([^.]*|[a-z.]+\.k8s\.io|route\.openshift\.io)$/.test(kindOf(reply).group)
  return fields
    .filter(({ path }) => !path.startsWith('/stringData'))
    .flatMap(({ path, after }) =>
      differences(after, valueAt(reply, path), path, omitsEmpty || path.startsWith('/metadata')),
    )
}

/** The matching rule of a `holds` check. */
export function holds(value: unknown, wanted: unknown): boolean {
  if (wanted === null) return value === undefined || value === null
  if (Array.isArray(wanted)) {
    return Array.isArray(value) && wanted.every((item) => value.some((candidate) => holds(candidate, item)))
  }
  if (!isRecord(wanted)) return value === wanted
  const entries = Object.entries(wanted).filter(([, item]) => item !== undefined)
  if (!isRecord(value)) return entries.length > 0 && entries.every(([, item]) => holds(undefined, item))
  return entries.every(([key, item]) => holds(value[key], item))
}
