import { kindOf, type Resource } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { request } from './request'

export interface ServedVersion {
  apiVersion: string
  /** Absent while this version's own server is not answering. */
  resources?: Resource[]
}

interface AggregatedGroup {
  metadata?: { name?: string }
  versions?: {
    version: string
    freshness?: string
    resources?: {
      resource: string
      responseKind?: { kind?: string }
      scope: string
      subresources?: { subresource: string }[]
    }[]
  }[]
}

/** The reply to /api or /apis: aggregated from 1.27, else only the names of the versions. */
interface Root {
  items?: AggregatedGroup[]
  versions?: string[]
  groups?: { versions: { groupVersion: string }[] }[]
}

const AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',')

const GROUP_DEADLINE_MS = 5000

function fromAggregated({ metadata, versions = [] }: AggregatedGroup): ServedVersion[] {
  const group = metadata?.name ?? ''
  return versions.map(({ version, freshness, resources = [] }) => {
    const apiVersion = group ? `${group}/${version}` : version
    if (freshness === 'Stale' && resources.length === 0) return { apiVersion }
    return {
      apiVersion,
      resources: resources.flatMap(({ resource: plural, responseKind, scope, subresources = [] }) => {
        const kind = responseKind?.kind
        const names = subresources.map(({ subresource }) => subresource)
        return kind ? { group, kind, apiVersion, plural, namespaced: scope === 'Namespaced', subresources: names } : []
      }),
    }
  })
}

async function readVersion(caller: Caller, root: string, apiVersion: string): Promise<ServedVersion> {
  type List = { resources?: { name: string; kind: string; namespaced: boolean }[] }
  const path = `${root}/${apiVersion}`
  // Without the core groups the cluster would look empty instead of unreachable. Any other may be left out.
  const reply = await (['v1', 'apps/v1'].includes(apiVersion)
    ? request<List>(caller, { path })
    : request<List>(caller, { path, timeoutMs: GROUP_DEADLINE_MS }).catch(() => undefined))
  const listed = reply?.body.resources
  const resources = listed
    ?.filter(({ name }) => !name.includes('/'))
    .map(({ name: plural, kind, namespaced }) => ({
      ...kindOf({ apiVersion, kind }),
      apiVersion,
      plural,
      namespaced,
      subresources: listed.filter(({ name }) => name.startsWith(`${plural}/`)).map(({ name }) => name.split('/')[1]!),
    }))
  return { apiVersion, resources }
}

async function readRoot(caller: Caller, path: string): Promise<ServedVersion[]> {
  const { items, versions, groups } = (await request<Root>(caller, { path, accept: AGGREGATED })).body
  if (items) return items.flatMap(fromAggregated)
  const names = versions ?? groups?.flatMap((group) => group.versions.map(({ groupVersion }) => groupVersion))
  if (!names) {
    throw new Problem(503, 'unreachable', `The server of "${caller.cluster}" answers, but not as Kubernetes does.`)
  }
  return Promise.all(names.map((apiVersion) => readVersion(caller, path, apiVersion)))
}

/** Every version of every API group, a group's preferred version first. */
export async function readServedVersions(caller: Caller): Promise<ServedVersion[]> {
  return (await Promise.all([readRoot(caller, '/api'), readRoot(caller, '/apis')])).flat()
}
