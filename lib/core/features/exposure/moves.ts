import { quotaLines } from '@/lib/core/features/scaling/quota'
import { type Facts, ifReadable, isUnknown } from '@/lib/core/model/facts'
import { QUOTA, SERVICE } from '@/lib/core/model/kinds'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'
import { type Blocker, type Check, consent, notice, type Redirect, type Warning } from '@/lib/core/model/plan'
import { counted, listed } from '@/lib/core/model/words'
import { describeAudience, reachWarnings } from './allow-list'
import { leadsTo, listEntryPoints, warnUnseen } from './entry-points'
import type { ReachChange } from './owner-rules'
import { externalAddresses } from './services'
import { mergeWarnings } from './traffic'

export function reversed(moves: ReachChange[]): ReachChange[] {
  return moves.map(({ service, from, to }) => ({ service, from: to, to: from }))
}

export function namesOf(moves: ReachChange[]): string {
  return `Service${moves.length > 1 ? 's' : ''} ${listed(moves.map(({ service }) => service.name))}`
}

export function moveWarnings(moves: ReachChange[]): Warning[] {
  const alike = (a: ReachChange, b: ReachChange): boolean =>
    JSON.stringify([a.from, a.to]) === JSON.stringify([b.from, b.to])
  return mergeWarnings(
    moves.flatMap((move) => reachWarnings(namesOf(moves.filter((other) => alike(move, other))), move.from, move.to)),
  )
}

export function moveChecks(moves: ReachChange[], blocked?: Blocker[]): Check[] {
  return moves.flatMap(({ service: object, to: { type } }): Check[] => {
    const name = nameOf(object)
    const typed: Check = {
      type: 'holds',
      object,
      holds: { spec: { type } },
      waiting: `Waiting for ${name} to become ${type}.`,
      blocked,
    }
    const holds = { status: { loadBalancer: { ingress: [{}] } } }
    return type === 'LoadBalancer'
      ? [
          typed,
          { type: 'holds', object, holds, waiting: `Waiting for the load balancer of ${name} to get an address.` },
        ]
      : [typed]
  })
}

/** `holds` is the allow-list in the place where this operator puts it. */
export function allowListCheck(object: ObjectRef, holds: unknown): Check {
  const waiting = `Waiting for the operator to update the allow-list of ${nameOf(object)}.`
  return { type: 'holds', object, holds, waiting }
}

/** An operator's write to a Service is not dry-run, so its refusal has to be foreseen. */
function quotaWarnings(facts: Facts, moves: ReachChange[]): Warning[] {
  const gaining = moves.filter(({ from, to }) => to.type === 'LoadBalancer' && from.type !== 'LoadBalancer')
  if (!gaining[0]) return []
  const quotas = facts.list(QUOTA, gaining[0].service.namespace)
  if (isUnknown(quotas))
    return [
      notice('quota-unknown', 'You may not read the quotas, so whether they allow another load balancer is unknown.'),
    ]
  const short = ifReadable(quotas)?.find((quota) =>
    quotaLines(quota).some(
      ({ resource, hard, used }) => resource === 'services.loadbalancers' && used + gaining.length > hard,
    ),
  )
  if (!short) return []
  return [
    consent(
      'quota',
      `Quota ${short.metadata.name} has no room for ${counted(gaining.length, 'more load balancer')} (services.loadbalancers). Free one, or have the quota raised.`,
    ),
  ]
}

function describeEffects(facts: Facts, { service: ref, from, to }: ReachChange): string[] {
  const live = ifReadable(facts.get(SERVICE, ref.namespace, ref.name))
  const name = nameOf(ref)
  if (from.type === to.type) {
    const same = from.ranges.join() === to.ranges.join()
    return same ? [] : [`${name} accepts ${describeAudience(to.ranges)}, in place of ${describeAudience(from.ranges)}.`]
  }
  const addresses = live ? externalAddresses(live) : []
  const doors =
    to.type === 'ClusterIP'
      ? listEntryPoints(facts, ref.namespace).filter((entry) => leadsTo(facts, entry, ref.name))
      : []
  return [
    ...(addresses.length > 0 ? [`${name} gives up ${listed(addresses)}.`] : []),
    ...doors.map((entry) => `${nameOf(entry)} still exposes ${name}.`),
    ...(to.type === 'ClusterIP' ? warnUnseen(facts, ref.namespace, `one may still expose ${name}`) : []).map(
      ({ message }) => message,
    ),
  ]
}

/** Everything that follows from Services changing their reach, whoever writes it. */
export function describeReachChanges(facts: Facts, moves: ReachChange[], blocked?: Blocker[]): Partial<Redirect> {
  return {
    warnings: [...moveWarnings(moves), ...quotaWarnings(facts, moves)],
    effects: moves.flatMap((move) => describeEffects(facts, move)),
    expect: moveChecks(moves, blocked),
  }
}
