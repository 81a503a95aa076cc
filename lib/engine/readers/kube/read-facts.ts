import type { Facts, Read, Selectors } from '@/lib/core/model/facts'
import type { Access, Kind, Resource } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import { OWNERS, TEMPLATES } from '@/lib/core/registry'
import type { Caller } from '@/lib/engine/caller'
import { ownTemplates } from '@/lib/engine/readers/files/template-folder'
import { can } from './access'
import { discover, findResource, resourcePath } from './discovery'
import { listAll } from './list'
import { httpStatusOf, request } from './request'

interface ObjectsRequest extends Selectors {
  type: 'objects'
  resource: Resource
  namespace: string
  /** Absent for a list. */
  name?: string
  subresource?: string
}

/** One thing that pure code has asked of the cluster. */
export type FactRequest = ObjectsRequest | { type: 'path'; path: string } | { type: 'access'; access: Access }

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

async function fetchObjects(caller: Caller, need: ObjectsRequest): Promise<unknown> {
  const { resource, namespace, name, subresource, labelSelector, fieldSelector } = need
  const path = resourcePath(resource, namespace, name, subresource)
  if (name !== undefined) return getObject(caller, path, subresource)
  const items = await listAll<KubeObject>(caller, { path, query: { labelSelector, fieldSelector } })
  return items.map((item) => ({ ...item, apiVersion: resource.apiVersion, kind: resource.kind }))
}

async function fetchPath(caller: Caller, target: string): Promise<unknown> {
  const [path = '', query] = target.split('?')
  const call = { path, query: Object.fromEntries(new URLSearchParams(query)), timeoutMs: PATH_DEADLINE_MS }
  return (await request(caller, { ...call, accept: 'application/json, */*' })).body
}

export async function fetchFact(caller: Caller, need: FactRequest): Promise<Read<unknown> | boolean> {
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

/** FactCache by need. Pass the same one again to reuse them; afterwards it holds just what the work read. */
export type FactCache = Map<string, { need: FactRequest; answer: unknown; at: number }>

const MAX_ROUNDS = 40
const NOT_YET: Read<never> = { gap: 'unavailable' }

/** Runs a pure function on the cluster as the caller sees it, fetching what it reads as it asks. */
export async function readFacts<T>(
  caller: Caller,
  work: (facts: Facts) => T,
  answers: FactCache = new Map(),
): Promise<T> {
  const { minor, resources } = await discover(caller)
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const asked = new Map<string, FactRequest>()
    const look = <Answer>(need: FactRequest, meanwhile: Answer): Answer => {
      const key = JSON.stringify(need)
      asked.set(key, need)
      return answers.has(key) ? (answers.get(key)!.answer as Answer) : meanwhile
    }
    const read = (
      kind: Kind,
      namespace: string,
      rest: { name: string; subresource?: string } | Selectors,
    ): Read<never> => {
      const resource = findResource(resources, kind)
      return resource ? look({ type: 'objects', resource, namespace, ...rest }, NOT_YET) : { gap: 'not-served' }
    }
    const facts: Facts = {
      now: Date.now(),
      minor,
      resources,
      resource: (kind) => findResource(resources, kind),
      get: (kind, namespace, name, subresource) =>
        name ? read(kind, namespace, { name, subresource }) : { gap: 'missing' },
      list: (kind, namespace, selectors = {}) => read(kind, namespace, selectors),
      path: (path) => look({ type: 'path', path }, NOT_YET),
      can: (access) => look({ type: 'access', access }, true),
      owners: OWNERS,
      templates() {
        const { templates, faults } = ownTemplates()
        return { templates: [...TEMPLATES, ...templates], faults }
      },
    }

    let finish: () => T
    try {
      const value = work(facts)
      finish = () => value
    } catch (error) {
      finish = () => {
        throw error
      }
    }
    const unanswered = [...asked].filter(([key]) => !answers.has(key))
    if (unanswered.length === 0) {
      for (const key of answers.keys()) if (!asked.has(key)) answers.delete(key)
      return finish()
    }
    const at = Date.now()
    await Promise.all(
      unanswered.map(async ([key, need]) => answers.set(key, { need, at, answer: await fetchFact(caller, need) })),
    )
  }
  throw new Error('The plan kept asking for more objects.')
}
