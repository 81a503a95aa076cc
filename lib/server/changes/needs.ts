import type { Read, Selectors } from '@/lib/core/kube/facts'
import type { Access, Resource } from '@/lib/core/kube/kinds'
import type { KubeObject } from '@/lib/core/kube/objects'
import { can } from '@/lib/server/auth/access'
import type { Caller } from '@/lib/server/auth/caller'
import { pathOf } from '@/lib/server/kube/discovery'
import { listAll } from '@/lib/server/kube/list'
import { httpStatusOf, request } from '@/lib/server/kube/request'

interface ObjectsNeed extends Selectors {
  type: 'objects'
  resource: Resource
  namespace: string
  /** Absent for a list. */
  name?: string
  subresource?: string
}

/** One thing that pure code has asked of the cluster. */
export type Need = ObjectsNeed | { type: 'path'; path: string } | { type: 'access'; access: Access }

/** A metrics adapter or a kubelet that hangs must not hold up a page. */
const PATH_DEADLINE_MS = 5000

/** Someone who may only patch `/scale` can still see it, in the reply to an empty dry run. */
export async function getObject(caller: Caller, path: string, subresource?: string): Promise<KubeObject> {
  const { body } = await request<KubeObject>(caller, { path }).catch((error: unknown) => {
    if (httpStatusOf(error) !== 403 || subresource !== 'scale') throw error
    return request<KubeObject>(caller, { method: 'PATCH', path, query: { dryRun: 'All' }, body: {} })
  })
  return body
}

async function fetchObjects(caller: Caller, need: ObjectsNeed): Promise<unknown> {
  const { resource, namespace, name, subresource, labelSelector, fieldSelector } = need
  const path = pathOf(resource, namespace, name, subresource)
  if (name !== undefined) return getObject(caller, path, subresource)
  const items = await listAll<KubeObject>(caller, { path, query: { labelSelector, fieldSelector } })
  return items.map((item) => ({ ...item, apiVersion: resource.apiVersion, kind: resource.kind }))
}

async function fetchPath(caller: Caller, target: string): Promise<unknown> {
  const [path = '', query] = target.split('?')
  const call = { path, query: Object.fromEntries(new URLSearchParams(query)), timeoutMs: PATH_DEADLINE_MS }
  return (await request(caller, { ...call, accept: 'application/json, */*' })).body
}

export async function fetchNeed(caller: Caller, need: Need): Promise<Read<unknown> | boolean> {
  if (need.type === 'access') return can(caller, need.access)
  try {
    return { value: await (need.type === 'path' ? fetchPath(caller, need.path) : fetchObjects(caller, need)) }
  } catch (error) {
    const status = httpStatusOf(error)
    if (status === 403) return { gap: 'forbidden' }
    if (status === 404) return { gap: need.type === 'objects' && need.name ? 'missing' : 'not-served' }
    if (need.type === 'path' && status !== 401) return { gap: 'unavailable' }
    throw error
  }
}
