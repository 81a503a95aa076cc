import { z } from 'zod'
import { parseStoredJson } from '@/lib/core/model/annotations'
import { POD } from '@/lib/core/model/kinds'
import { Problem } from '@/lib/core/model/problem'
import { can } from '@/lib/engine/readers/kube/access'
import { httpStatusOf } from '@/lib/engine/readers/kube/failures'
import { actAs, type Caller } from './caller'
import type { EngineContext } from './context'
import { confirmGroups } from './people'

const delegationSchema = z.object({
  /** What it is for, so that it cannot be moved to another record. */
  id: z.string(),
  cluster: z.string(),
  user: z.string(),
  groups: z.array(z.string()).optional(),
  impersonate: z.boolean(),
  issuedAt: z.number(),
  /** The one thing that it may do. */
  order: z.unknown(),
})

/** The API server adds its own groups to a name that is impersonated, and naming them would take another right. */
function grantedGroups({ groups }: Caller): string[] | undefined {
  return groups?.filter((group) => !/^system:(authenticated$|serviceaccounts($|:))/.test(group))
}

/** The stored right to do one stated thing later in the caller's name. It holds no token, and ends with its record. */
export function delegate(
  { sealer, clock }: EngineContext,
  caller: Caller,
  id: string,
  order: unknown,
): Promise<string> {
  const [{ cluster, user, watcher }, groups] = [caller, grantedGroups(caller)]
  return sealer.seal(
    JSON.stringify({ id, cluster, user, groups, impersonate: Boolean(watcher), issuedAt: clock.now(), order }),
  )
}

/** A token's holder, unlike a signed-in user, may be someone whom the portal may not act as. */
export async function checkDelegable(caller: Caller): Promise<void> {
  if (!caller.token || !caller.watcher) return
  await can(actAs({ user: caller.user, groups: grantedGroups(caller) }, caller.watcher), {
    verb: 'get',
    kind: POD,
  }).catch((error: unknown) => {
    if (httpStatusOf(error) !== 403) throw error
    const message = `Trimtab stores no token, and may not act as ${caller.user} later. Its account needs the right to impersonate that name and its groups.`
    throw new Problem(409, 'cannot-delegate', message)
  })
}

export async function openDelegation(
  { sealer }: EngineContext,
  sealed: string,
  id: string,
): Promise<z.infer<typeof delegationSchema>> {
  const found = parseStoredJson(await sealer.unseal(sealed), delegationSchema)
  if (found?.id === id) return found
  throw new Problem(409, 'sealed', 'The right to do this was sealed with another key, or for something else.')
}

/** The maker, as a caller whose rights the cluster checks anew, and what they asked for. `home` reaches the cluster. */
export async function redeem(
  context: EngineContext,
  sealed: string,
  id: string,
  home: Caller,
): Promise<{ caller: Caller; order: unknown }> {
  const { cluster, user, groups, impersonate, issuedAt, order } = await openDelegation(context, sealed, id)
  if (cluster !== home.cluster) throw new Problem(409, 'sealed', `This was asked for on cluster "${cluster}".`)
  if (impersonate)
    return { caller: actAs({ user, groups: await confirmGroups(context, { user, groups }, issuedAt) }, home), order }
  if (user !== home.user)
    throw new Problem(403, 'forbidden', `${user} asked for this, but the kubeconfig now signs in as ${home.user}.`)
  return { caller: home, order }
}
