import { setTimeout as sleep } from 'node:timers/promises'
import type { KubeObject } from '@/lib/core/model/objects'
import { errorMessage } from '@/lib/core/model/problem'
import { ignoring } from '@/sandbox/kube/api'
import { timestamp } from '@/sandbox/kube/events'
import { isFrozen, paced, type World } from '@/sandbox/world'
import { isToldToFail } from './operator'

/**
 * One run of an Ansible operator, between the conditions that it writes. `tasks` gets the resource as it was when
 * the run began, and resolves to the rest of the status. The run goes no further while the resource is frozen.
 */
export async function runPlaybook<Resource extends KubeObject>(
  world: World,
  resource: Resource,
  tasks: (resource: Resource) => Promise<object>,
): Promise<void> {
  const { api, signal } = world
  const report = (conditions: [string, boolean, string, string?][], rest = {}): Promise<Resource | undefined> => {
    const written = conditions.map(([type, holds, reason, message]) => {
      return { type, status: holds ? 'True' : 'False', reason, message, lastTransitionTime: timestamp() }
    })
    const status = { ...rest, conditions: written }
    return api.patch<Resource>(resource, { status }, { subresource: 'status' }).catch(ignoring(404))
  }
  const doomed = isToldToFail(world, resource)
  // Retries of a dialled failure leave it showing.
  const current = doomed
    ? resource
    : await report([
        ['Running', true, 'Running', 'Running reconciliation'],
        ['Successful', false, ''],
        ['Failure', false, ''],
      ])
  let live: Resource | undefined
  do {
    await sleep(paced(world, 1000), undefined, { signal })
    live = await api.find<Resource>(resource)
  } while (live && isFrozen(live))
  if (!current || !live) return
  try {
    if (doomed) throw new Error('The task "Check the database connection" failed.')
    const status = await tasks(current)
    await report(
      [
        ['Running', true, 'Successful', 'Awaiting next reconciliation'],
        ['Successful', true, 'Successful', 'Last reconciliation succeeded'],
        ['Failure', false, ''],
      ],
      status,
    )
  } catch (error) {
    await report([
      ['Running', false, 'Running'],
      ['Successful', false, ''],
      ['Failure', true, 'Failed', errorMessage(error)],
    ])
    throw error
  }
}
