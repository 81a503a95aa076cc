import { dequal } from 'dequal'
import type { KubeObject } from '@/lib/core/model/objects'
import { FAULT_ANNOTATION } from '@/sandbox/dial-board'
import { type Api, ignoring } from './api'
import { timestamp } from './events'

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

type Fields = Record<string, unknown>

/**
 * A client-side apply: creates the object or undoes drift in the fields named. A field that the last apply named and
 * this one does not is deleted, once.
 */
export async function converge(api: Api, manifest: KubeObject): Promise<void> {
  const applied = JSON.stringify(manifest)
  const desired = JSON.parse(applied) as KubeObject<Fields>
  desired.metadata.annotations = { ...desired.metadata.annotations, [LAST_APPLIED]: applied }
  const live = await api.find(desired)
  if (!live) return void (await api.create(desired))
  const last = JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '{}') as KubeObject<Fields>
  if (live.metadata.annotations?.[FAULT_ANNOTATION]) {
    // A fault dial has broken the pod template on purpose.
    delete desired.spec?.template
    delete last.spec?.template
  }
  if (!holds(live, desired)) await api.patch(desired, withDeletions(desired, last))
}

/** Whether `live` has every value of `desired`. It may have more, such as defaults. */
export function holds(live: unknown, desired: unknown): boolean {
  if (Array.isArray(desired)) {
    const items = Array.isArray(live) ? live : []
    return items.length === desired.length && desired.every((item, index) => holds(items[index], item))
  }
  if (!isFields(desired)) return desired === undefined || dequal(live ?? null, desired)
  return Object.entries(desired).every(([key, value]) => holds(isFields(live) ? live[key] : undefined, value))
}

function withDeletions(desired: unknown, last: unknown): unknown {
  if (!isFields(desired) || !isFields(last)) return desired ?? null
  const keys = Object.keys({ ...last, ...desired })
  return Object.fromEntries(keys.map((key) => [key, withDeletions(desired[key], last[key])]))
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Writes a status unless the object has it already. Each condition in it gets the time of the write. */
export async function convergeStatus(api: Api, object: KubeObject, status: object): Promise<void> {
  if (holds(object.status, status)) return
  const stamp = (key: string, value: unknown): unknown =>
    key === 'conditions' ? (value as object[]).map((one) => ({ ...one, lastTransitionTime: timestamp() })) : value
  await api.setStatus(object, JSON.parse(JSON.stringify(status), stamp)).catch(ignoring(404))
}
