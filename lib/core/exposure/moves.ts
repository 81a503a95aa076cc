import { type Blocker, type Check, consent, type Redirect, type Warning } from '@/lib/core/changes/plan'
import type { Facts } from '@/lib/core/kube/facts'
import { QUOTA, SERVICE } from '@/lib/core/kube/kinds'
import { nameOf, type ObjectRef, type Quota, type Service } from '@/lib/core/kube/objects'
import { quotaLines } from '@/lib/core/scaling/quota'
import { counted, listed } from '@/lib/core/words'
import { audienceOf, reachWarnings } from './allow-list'
import type { Move } from './answers'
import { leadsTo, listEntryPoints } from './entry-points'
import { externalAddresses } from './services'
import { mergeWarnings } from './traffic'

export function reversed(moves: Move[]): Move[] {
  return moves.map(({ service, from, to }) => ({ service, from: to, to: from }))
}

export function namesOf(moves: Move[]): string {
  return `Service${moves.length > 1 ? 's' : ''} ${listed(moves.map(({ service }) => service.name))}`
}

export function moveWarnings(moves: Move[]): Warning[] {
  const alike = (a: Move, b: Move): boolean => JSON.stringify([a.from, a.to]) === JSON.stringify([b.from, b.to])
  return mergeWarnings(
    moves.flatMap((move) => reachWarnings(namesOf(moves.filter((other) => alike(move, other))), move.from, move.to)),
  )
}

export function moveChecks(moves: Move[], blocked?: Blocker[]): Check[] {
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
function quotaWarnings(facts: Facts, moves: Move[]): Warning[] {
  const gaining = moves.filter(({ from, to }) => to.type === 'LoadBalancer' && from.type !== 'LoadBalancer')
  if (!gaining[0]) return []
  const quotas = facts.list<Quota>(QUOTA, gaining[0].service.namespace).value ?? []
  const short = quotas.find((quota) =>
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

function effectsOf(facts: Facts, { service: ref, from, to }: Move): string[] {
  const live = facts.get<Service>(SERVICE, ref.namespace, ref.name).value
  const name = nameOf(ref)
  if (from.type === to.type) {
    const same = from.ranges.join() === to.ranges.join()
    return same ? [] : [`${name} accepts ${audienceOf(to.ranges)}, in place of ${audienceOf(from.ranges)}.`]
  }
  const addresses = live ? externalAddresses(live) : []
  const doors =
    to.type === 'ClusterIP'
      ? listEntryPoints(facts, ref.namespace).filter((entry) => leadsTo(facts, entry, ref.name))
      : []
  return [
    ...(addresses.length > 0 ? [`${name} gives up ${listed(addresses)}.`] : []),
    ...doors.map((entry) => `${nameOf(entry)} still exposes ${name}.`),
  ]
}

/** Everything that follows from Services changing their reach, whoever writes it. */
export function consequencesOf(facts: Facts, moves: Move[], blocked?: Blocker[]): Partial<Redirect> {
  return {
    warnings: [...moveWarnings(moves), ...quotaWarnings(facts, moves)],
    effects: moves.flatMap((move) => effectsOf(facts, move)),
    expect: moveChecks(moves, blocked),
  }
}
