import { dequal } from 'dequal'
import type { KubeObject } from '@/lib/core/model/objects'
import { pointer, valueAt, withValues } from '@/lib/core/model/pointer'
import type { Api, Manifest } from '@/sandbox/kube/api'
import { converge, holds, LAST_APPLIED } from '@/sandbox/kube/converge'

export interface Comparison {
  desired: Manifest
  live?: KubeObject
  /** JSON Pointers whose drift is overlooked. */
  ignored: string[]
  differs: boolean
}

export function groupOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.includes('/') ? apiVersion.split('/')[0]! : ''
}

/** Gives an object the namespace that it will be in, which is none for a cluster's own kinds. */
export async function place(api: Api, object: Manifest, fallback: string | undefined): Promise<Manifest> {
  const isNamespaced = (await api.collectionPath(object, 'any')).includes('/namespaces/any/')
  const namespace = isNamespaced ? (object.metadata.namespace ?? fallback ?? 'default') : undefined
  return { ...object, metadata: { ...object.metadata, namespace } }
}

function withLiveValues(object: KubeObject, live: KubeObject, paths: string[]): KubeObject {
  const present = paths.filter((path) => valueAt(object, path) !== undefined)
  return JSON.parse(
    JSON.stringify(withValues(object, Object.fromEntries(present.map((path) => [path, valueAt(live, path)])))),
  )
}

export async function compare(api: Api, desired: Manifest, ignored: string[]): Promise<Comparison> {
  const live = await api.find(desired)
  if (!live) return { desired, ignored, differs: true }
  const last = JSON.parse(String(valueAt(live, pointer('metadata', 'annotations', LAST_APPLIED)) ?? '{}')) as KubeObject
  const wanted = withLiveValues(desired, live, ignored)
  return {
    desired,
    live,
    ignored,
    differs: !holds(live, wanted) || !dequal(withLiveValues(last, live, ignored), wanted),
  }
}

/** With `respect`, ignored fields keep their live values. */
export function apply(api: Api, { desired, live, ignored }: Comparison, respect: boolean): Promise<void> {
  return converge(api, live && respect ? withLiveValues(desired, live, ignored) : desired)
}
