import type { DialTurn } from '@/lib/core/features/sandbox/dial-turn'
import { dialKey, DIALS_CONFIG_MAP, SANDBOX_NAMESPACE } from '@/lib/core/features/sandbox/dials'
import { Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { checkWritable } from '@/lib/engine/context'
import { request } from '@/lib/engine/readers/kube/request'
import { settings } from '@/lib/engine/runtime/settings'

/** Dials stand for the outside world (load, faults), so they are no change and leave no history. */
export async function turnDial(caller: Caller, turn: DialTurn): Promise<void> {
  if (!settings().sandbox) throw new Problem(404, 'no-sandbox', 'Only the sandbox has dials.')
  checkWritable(settings())
  const [namespace, key, value] =
    'version' in turn
      ? [SANDBOX_NAMESPACE, 'version', turn.version]
      : [turn.target.namespace, dialKey(turn.target), JSON.stringify(turn.dials)]
  await request(caller, {
    method: 'PATCH',
    path: `/api/v1/namespaces/${namespace}/configmaps/${DIALS_CONFIG_MAP}`,
    // An apply makes the map if need be. A manager for each key keeps the other keys.
    query: { fieldManager: `trimtab-dial-${key}`.slice(0, 128), force: true },
    contentType: 'application/apply-patch+yaml',
    body: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: DIALS_CONFIG_MAP }, data: { [key]: value } },
  })
}
