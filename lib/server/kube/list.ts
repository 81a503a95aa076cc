import type { Caller } from '@/lib/server/auth/caller'
import { type KubeCall, request } from './request'

/** Asks for only each item's metadata. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json'

/** Every item of a collection, read in pages. */
export async function listAll<T>(caller: Caller, call: KubeCall): Promise<T[]> {
  const items: T[] = []
  let next: string | undefined
  do {
    const { body } = await request<{ items: T[] | null; metadata: { continue?: string } }>(caller, {
      ...call,
      query: { ...call.query, limit: 1000, continue: next },
    })
    items.push(...(body.items ?? []))
    next = body.metadata.continue || undefined
  } while (next)
  return items
}
