import type { Access } from '@/lib/core/model/kinds'
import type { Caller } from '@/lib/engine/caller'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { discover, findResource } from './discovery'
import { request } from './request'

/** Revoked access must end within 30 s, and a stream needs some of that to ask again. */
export const ACCESS_TTL_MS = 15_000

const answers = expiringCache<boolean>('access', ACCESS_TTL_MS)

/** Asks RBAC. Throws when it cannot ask, so that nothing is allowed by default. */
export async function can(caller: Caller, { verb, kind, namespace, name, subresource }: Access): Promise<boolean> {
  const resource = findResource((await discover(caller)).resources, kind)
  if (!resource) return false
  const resourceAttributes = {
    verb,
    group: resource.group,
    resource: resource.plural,
    subresource,
    namespace: (resource.namespaced && namespace) || undefined,
    name,
  }
  return answers(caller.key + JSON.stringify(resourceAttributes), async () => {
    const { body } = await request<{ status?: { allowed?: boolean } }>(caller, {
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      body: { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } },
      timeoutMs: 10_000,
    })
    return body.status?.allowed === true
  })
}
