import type { Caller } from '@/lib/engine/caller'
import { request } from './request'
import type { KubeCall } from './send'

/** Asks for only each item's metadata. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json'

/** Every item of a collection, read in pages, and the version to watch it from. */
export async function listWithVersion<T>(caller: Caller, call: KubeCall): Promise<{ items: T[]; version: string }> {
  type Page = { items: T[] | null; metadata: { continue?: string; resourceVersion: string } }
  const items: T[] = []
  for (let next: string | undefined; ;) {
    const { body } = await request<Page>(caller, { ...call, query: { ...call.query, limit: 1000, continue: next } })
    items.push(...(body.items ?? []))
    next = body.metadata.continue
    if (!next) return { items, version: body.metadata.resourceVersion }
  }
}

export async function listAll<T>(caller: Caller, call: KubeCall): Promise<T[]> {
  return (await listWithVersion<T>(caller, call)).items
}
