import { LRUCache } from 'lru-cache'
import type { Facts, Read, Selectors } from '@/lib/core/model/facts'
import { type Access, type Kind, kindOf, type Resource } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import { isProblem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { can } from './access'
import { discover, findResource, rediscover, resourcePath } from './discovery'
import { inspectCertificate } from './inspect-certificate'
import { listAll } from './list-and-watch'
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

async function fetchObjects(caller: Caller, asked: ObjectsRequest): Promise<unknown> {
  const { resource, namespace, name, subresource, labelSelector, fieldSelector } = asked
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

export async function fetchFact(caller: Caller, asked: FactRequest): Promise<Read<unknown> | boolean> {
  if (asked.type === 'access') return can(caller, asked.access)
  try {
    return { value: await (asked.type === 'path' ? fetchPath(caller, asked.path) : fetchObjects(caller, asked)) }
  } catch (error) {
    const status = httpStatusOf(error)
    if (status === 403) return { gap: 'forbidden' }
    if (status === 404) return { gap: asked.type === 'objects' && asked.name ? 'missing' : 'not-served' }
    if (asked.type === 'path' && status !== 401) return { gap: 'unavailable' }
    throw error
  }
}

/** Pass the same one again to reuse its answers; afterwards it holds just what the work read. */
export type FactCache = Map<string, { request: FactRequest; answer: unknown; at: number }>

const MAX_ROUNDS = 40
const NOT_YET: Read<never> = { gap: 'unavailable' }

/** What planners know besides the cluster. */
export type Knowledge = Pick<Facts, 'owners' | 'templates'>

export interface ReadOptions {
  cache?: FactCache
  now?: number
  /** With this, a read that fails is an `unavailable` gap instead of an error. */
  onFailure?(error: unknown): void
  /** Who reads instead what the caller may not. */
  ifForbidden?(request: FactRequest): Caller | undefined
  /** Work of the same name will likely ask for what this did, so next time all of that is fetched in one round. */
  name?: string
}

const lastAsked = new LRUCache<string, Map<string, FactRequest>>({
  maxSize: 5000,
  maxEntrySize: 50,
  sizeCalculation: (asked) => asked.size + 1,
})

/** An object that names an owner of a kind that is not served tells of a CRD newer than discovery. */
function hasUnknownOwner(cache: FactCache, resources: readonly Resource[]): boolean {
  return [...cache.values()].some(({ answer }) =>
    (answer as { value?: Partial<KubeObject> }).value?.metadata?.ownerReferences?.some(
      (owner) => !findResource(resources, kindOf(owner)),
    ),
  )
}

/** Runs a pure function on the cluster as the caller sees it, fetching what it reads as it asks. */
export async function readFacts<T>(
  known: Knowledge,
  caller: Caller,
  work: (facts: Facts) => T,
  { cache = new Map(), now, onFailure, ifForbidden, name }: ReadOptions = {},
): Promise<T> {
  const discovery = await discover(caller)
  const { minor, resources } = discovery
  const fetch = (request: FactRequest): Promise<unknown> =>
    fetchFact(caller, request)
      .then((answer) => {
        const other = (answer as Read<unknown>).gap === 'forbidden' && ifForbidden?.(request)
        return other ? fetchFact(other, request) : answer
      })
      .catch((error: unknown) => {
        if (!onFailure || request.type === 'access') throw error
        onFailure(error)
        return NOT_YET
      })
  const habit = name && `${caller.key} ${name}`
  const early = new Map([...((habit && lastAsked.get(habit)) || [])].map(([key, request]) => [key, fetch(request)]))
  // A read that turns out not to be wanted may fail.
  void Promise.allSettled(early.values())
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const asked = new Map<string, FactRequest>()
    const look = <Answer>(request: FactRequest, meanwhile: Answer): Answer => {
      const key = JSON.stringify(request)
      asked.set(key, request)
      return cache.has(key) ? (cache.get(key)!.answer as Answer) : meanwhile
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
      ...known,
      now: now ?? Date.now(),
      minor,
      resources,
      resource: (kind) => findResource(resources, kind),
      get: (kind, namespace, name, subresource) =>
        name ? read(kind, namespace, { name, subresource }) : { gap: 'missing' },
      list: (kind, namespace, selectors = {}) => read(kind, namespace, selectors),
      path: (path) => look({ type: 'path', path }, NOT_YET),
      can: (access) => look({ type: 'access', access }, true),
      inspectCertificate,
    }

    let outcome: { value: T } | { error: unknown }
    try {
      outcome = { value: work(facts) }
    } catch (error) {
      outcome = { error }
    }
    const unanswered = [...asked].filter(([key]) => !cache.has(key))
    if (unanswered.length === 0) {
      const unknownKind = 'error' in outcome && isProblem(outcome.error) && outcome.error.code === 'not-served'
      if ((unknownKind || hasUnknownOwner(cache, resources)) && (await rediscover(caller, discovery)))
        return readFacts(known, caller, work, { cache, now, onFailure })
      for (const key of cache.keys()) if (!asked.has(key)) cache.delete(key)
      if (habit) lastAsked.set(habit, asked)
      if ('error' in outcome) throw outcome.error
      return outcome.value
    }
    const at = Date.now()
    await Promise.all(
      unanswered.map(async ([key, request]) =>
        cache.set(key, { request, at, answer: await (early.get(key) ?? fetch(request)) }),
      ),
    )
  }
  throw new Error('The plan kept asking for more objects.')
}
