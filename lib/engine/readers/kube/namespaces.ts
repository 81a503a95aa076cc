import type { V1RoleBinding } from '@kubernetes/client-node'
import { NAMESPACE, POD } from '@/lib/core/model/kinds'
import type { KubeObject, Model } from '@/lib/core/model/objects'
import type { Caller } from '@/lib/engine/caller'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { settings } from '@/lib/engine/runtime/settings'
import { can } from './access'
import { listAll, METADATA_ONLY } from './list-and-watch'
import { httpStatusOf } from './request'

const LIST_TTL_MS = 10_000
/** Up to this many namespaces are simply tried, one review each. */
const FEW = 100
const REVIEWS_AT_ONCE = 20

const listed = expiringCache<string[]>('namespaces', LIST_TTL_MS, 1000)
const bound = expiringCache<Map<string, Set<string>> | undefined>('role-bindings', LIST_TTL_MS, 10)

function unlessRefused(error: unknown): undefined {
  if (![403, 404].includes(httpStatusOf(error) ?? 0)) throw error
}

function namesAt(caller: Caller, path: string): Promise<string[]> {
  return listed(caller.key + path, async () => {
    const items = await listAll<KubeObject>(caller, { path, accept: METADATA_ONLY }).catch(unlessRefused)
    return items?.map(({ metadata }) => metadata.name) ?? []
  })
}

/** The namespaces in which each subject has a RoleBinding, or undefined if the portal may not look. */
function bindingsBySubject(portal: Caller): Promise<Map<string, Set<string>> | undefined> {
  return bound(portal.key, async () => {
    const path = '/apis/rbac.authorization.k8s.io/v1/rolebindings'
    const bindings = await listAll<Model<V1RoleBinding>>(portal, { path }).catch(unlessRefused)
    if (!bindings) return undefined
    const index = new Map<string, Set<string>>()
    for (const { metadata, subjects } of bindings) {
      for (const { kind, name, namespace = metadata.namespace } of subjects ?? []) {
        const key = kind === 'ServiceAccount' ? `User system:serviceaccount:${namespace}:${name}` : `${kind} ${name}`
        index.set(key, (index.get(key) ?? new Set<string>()).add(metadata.namespace!))
      }
    }
    return index
  })
}

/** Only guesses: a review decides on each. */
async function likelyNamespaces(caller: Caller): Promise<string[]> {
  const index = caller.watcher && (await bindingsBySubject(caller.watcher))
  if (index) {
    const groups = [...(caller.groups ?? []), 'system:authenticated']
    const subjects = [`User ${caller.user}`, ...groups.map((group) => `Group ${group}`)]
    return subjects.flatMap((subject) => [...(index.get(subject) ?? [])])
  }
  const [names, projects] = await Promise.all([
    namesAt(caller.watcher ?? caller, '/api/v1/namespaces'),
    // OpenShift lists for each user the projects that are theirs.
    namesAt(caller, '/apis/project.openshift.io/v1/projects'),
  ])
  return ['default', ...(names.length <= FEW ? names : []), ...projects]
}

async function withPodsListable(caller: Caller, names: string[]): Promise<string[]> {
  const allowed: string[] = []
  const queue = new Set(names).values()
  const review = async (): Promise<void> => {
    for (const namespace of queue) {
      if (await can(caller, { verb: 'list', kind: POD, namespace })) allowed.push(namespace)
    }
  }
  await Promise.all(Array.from({ length: REVIEWS_AT_ONCE }, review))
  return allowed
}

/** The namespaces to offer, sorted. `all` means that the caller may list pods across the cluster. */
export async function listNamespaces(caller: Caller): Promise<{ names: string[]; all: boolean }> {
  const named = [caller.defaultNamespace ?? [], settings().namespaces].flat()
  const sorted = (names: string[]): string[] => [...new Set(names)].sort()
  const [all, mayList] = await Promise.all([POD, NAMESPACE].map((kind) => can(caller, { verb: 'list', kind })))
  if (all) {
    const names = await namesAt(mayList ? caller : (caller.watcher ?? caller), '/api/v1/namespaces')
    return { names: sorted(names.length > 0 ? names : named), all }
  }
  const allowed = await withPodsListable(caller, [...named, ...(await likelyNamespaces(caller))])
  // Someone who named a namespace should see that it is forbidden; in a team, its name is not theirs to see.
  return { names: sorted(caller.watcher ? allowed : [...named, ...allowed]), all: false }
}
