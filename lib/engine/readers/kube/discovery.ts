import { setTimeout as sleep } from 'node:timers/promises'
import { type Kind, qualifiedName, type Resource } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { singleton } from '@/lib/engine/runtime/singleton'
import { request } from './request'
import { readServedVersions } from './served-versions'

export interface Discovery {
  minor: number
  version: string
  resources: Resource[]
}

const FRESH_MS = 30_000
/** After a long rest, a new answer is worth a short wait. */
const OLD_MS = 120_000
const WAIT_MS = 500
const RETRY_MS = 2000

/** Before 1.23 the server prefers autoscaling/v1, which knows only CPU. */
const BETTER_THAN_PREFERRED = ['autoscaling/v2', 'autoscaling/v2beta2']

interface Entry {
  known?: Discovery
  at: number
  loading?: Promise<Discovery>
}

const entries = singleton('discovery', () => new Map<string, Entry>())

async function load(caller: Caller, before?: Discovery): Promise<Discovery> {
  const [{ body }, versions] = await Promise.all([
    request<{ gitVersion?: string }>(caller, { path: '/version' }),
    readServedVersions(caller),
  ])
  // A version that is not answering keeps the kinds that it had.
  const served = versions.flatMap(
    ({ apiVersion, resources }) => resources ?? before?.resources.filter((old) => old.apiVersion === apiVersion) ?? [],
  )
  const better = BETTER_THAN_PREFERRED.flatMap((best) => served.filter(({ apiVersion }) => apiVersion === best))
  const byKind = new Map<string, Resource>()
  for (const resource of [...better, ...served]) {
    // `extensions` only repeats kinds of other groups.
    if (resource.group === 'extensions' || byKind.has(qualifiedName(resource))) continue
    byKind.set(qualifiedName(resource), resource)
  }
  const version = body.gitVersion?.replace(/^v/, '') ?? ''
  return { minor: Number(version.split('.')[1]), version, resources: [...byKind.values()] }
}

function renew(caller: Caller, entry: Entry): Promise<Discovery> {
  return (entry.loading ??= load(caller.watcher ?? caller, entry.known)
    .then((found) => Object.assign(entry, { known: found, at: Date.now() }).known)
    .finally(() => (entry.loading = undefined)))
}

/** What the caller's cluster serves: every kind once, in its best version. */
export async function discover(caller: Caller): Promise<Discovery> {
  const { key } = caller.connection()
  const entry = entries.get(key) ?? { at: 0 }
  entries.set(key, entry)
  const { known } = entry
  const age = Date.now() - entry.at
  if (known && age < FRESH_MS) return known
  const underWay = entry.loading !== undefined
  const loading = renew(caller, entry)
  if (!known) return loading
  const renewed = loading.catch(() => known)
  return age < OLD_MS || underWay ? known : Promise.race([renewed, sleep(WAIT_MS, known)])
}

/** For a kind that was asked for and is not known, as its CRD may be new. Resolves to whether more kinds are served. */
export async function rediscover(caller: Caller, before: Discovery): Promise<boolean> {
  const entry = entries.get(caller.connection().key)
  if (!entry) return false
  if (Date.now() - entry.at > RETRY_MS) await renew(caller, entry).catch(() => {})
  return entry.known?.resources.some((resource) => !findResource(before.resources, resource)) ?? false
}

export function findResource(resources: readonly Resource[], { group, kind }: Kind): Resource | undefined {
  return resources.find((resource) => resource.kind === kind && resource.group === group)
}

function segment(part: string): string {
  // Any of these would address the collection, or something above it.
  if (['', '.', '..'].includes(part) || part.includes('/')) {
    throw new Problem(400, 'bad-input', `"${part}" is not the name of any Kubernetes object.`)
  }
  return encodeURIComponent(part)
}

export function resourcePath(resource: Resource, namespace?: string, name?: string, subresource?: string): string {
  const scope = resource.namespaced && namespace ? ['namespaces', namespace] : []
  const parts = [...scope, resource.plural, name, subresource || undefined].filter((part) => part !== undefined)
  return `/${resource.group ? 'apis' : 'api'}/${resource.apiVersion}/${parts.map(segment).join('/')}`
}
