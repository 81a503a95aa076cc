import { podCounts } from '@/lib/core/features/apps/workload-row'
import type { Facts } from '@/lib/core/model/facts'
import { DEPLOYMENT, isKind } from '@/lib/core/model/kinds'
import { nameOf, refOf, type Workload } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import { notice, type Redirect } from '@/lib/core/model/plan'
import { listed } from '@/lib/core/model/words'
import { warnOfEmptyDirs } from './empty-dirs'
import { roomFor } from './quota'

/** Why a new pod template does not reach every pod by itself. */
export interface Holdback {
  code: 'paused' | 'on-delete' | 'partition'
  /** How many pods the controller does replace. */
  replaced: number
  /** Which pods stay, and what the person must do about them. */
  message: string
}

function namePods({ metadata, spec }: Workload, from: number, to: number): string {
  const name = (index: number): string => `${metadata.name}-${(spec?.ordinals?.start ?? 0) + index}`
  if (to - from > 3) return `pods ${name(from)} to ${name(to - 1)}`
  const names = Array.from({ length: to - from }, (_, index) => name(from + index))
  return `${names.length === 1 ? 'pod' : 'pods'} ${listed(names)}`
}

export function findHoldback(workload: Workload): Holdback | undefined {
  const { paused, updateStrategy } = workload.spec ?? {}
  const { desired } = podCounts(workload)
  const name = nameOf(workload)
  if (paused) {
    return {
      code: 'paused',
      replaced: 0,
      message: `${name} is paused, so its pods stay as they are. Resume its rollout.`,
    }
  }
  if (updateStrategy?.type === 'OnDelete') {
    const message = `${name} replaces a pod only when it is deleted. Delete its old pods, one at a time.`
    return { code: 'on-delete', replaced: 0, message }
  }
  const partition = updateStrategy?.rollingUpdate?.partition ?? 0
  const kept = Math.min(partition, desired)
  if (kept === 0) return undefined
  const keeps = `${name} has a partition of ${partition}, which keeps the old version on ${namePods(workload, 0, kept)}`
  const message = `${keeps}. Lower spec.updateStrategy.rollingUpdate.partition to 0 to replace every pod.`
  return { code: 'partition', replaced: desired - kept, message }
}

export function isStopped({ spec }: Workload): boolean {
  return spec?.replicas === 0
}

/** What a new pod template does to the running pods. `workload` already has that template. */
export function describeReplacement(facts: Facts, workload: Workload): Partial<Redirect> {
  const { spec } = workload
  const name = nameOf(workload)
  const serving = ask(facts, (owner) => owner.servedBy?.(facts, workload))
  if (serving) return { effects: [`This starts a release of ${nameOf(serving)}.`] }
  if (isStopped(workload)) return { effects: [`${name} is stopped. Its pods get this change when it is started.`] }
  const held = findHoldback(workload)
  if (held) {
    const { desired } = podCounts(workload)
    return {
      warnings: [notice(held.code, held.message)],
      effects: held.replaced > 0 ? [`This replaces only ${namePods(workload, desired - held.replaced, desired)}.`] : [],
    }
  }
  const surges = isKind(workload, DEPLOYMENT) && spec?.strategy?.type !== 'Recreate'
  const gap = spec?.strategy?.type === 'Recreate' || (!surges && spec?.replicas === 1)
  const room = spec && roomFor(facts, refOf(workload).namespace, spec.template)
  const full = room?.unstated || (surges && room?.pods === 0)
  return {
    warnings: [
      ...(gap ? [notice('downtime', `${name} will have no ready pod for a moment.`)] : []),
      ...warnOfEmptyDirs(workload),
      ...(full ? [notice('quota', `The quota has no room for a new pod of ${name}, so this may stall.`)] : []),
    ],
    effects: [`The pods of ${name} are replaced.`],
  }
}
