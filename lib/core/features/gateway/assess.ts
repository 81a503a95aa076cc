import type { Gateway, Ingress } from '@/lib/core/model/entry-kinds'
import type { Facts } from '@/lib/core/model/facts'
import { nameOf } from '@/lib/core/model/objects'
import { isProblem, Problem } from '@/lib/core/model/problem'
import type { Draft } from './kinds'
import { attach, certificateLosses } from './listeners'
import { distinct, type Loss, lost } from './loss'
import type { Nginx } from './nginx-class'
import { otherLosses } from './other-annotations'
import { compareSamples, type Sample } from './samples'
import { readLacks } from './support'
import { neighboursOf, portsIn, translate, type Translation } from './translate'

export interface Assessment extends Translation {
  samples: Sample[]
  /** The other Ingresses of its hosts. The samples take them to move too. */
  neighbours: Ingress[]
}

export type Verdict = 'exact' | 'lossy' | 'blocked'

/** Losses that say why a request goes elsewhere. */
const OF_ROUTING =
  /^(regular-expression|loses-(path|letter-case|redirect.*|canary|weights|cors|headers|passthrough|plain-http|host))$/

export function verdictOf(losses: Loss[]): Verdict {
  return losses.some(({ guard }) => guard) ? 'blocked' : losses.length > 0 ? 'lossy' : 'exact'
}

/** The drafts of those among `ingresses` that can be translated at all. */
export function draftsOf(
  facts: Facts,
  { servers }: Nginx,
  ingresses: Ingress[],
  gateway: Gateway | undefined,
): Draft[] {
  const lacks = readLacks(facts, gateway)
  return ingresses.flatMap((ingress) => {
    try {
      return translate(facts, servers, ingress, lacks).drafts
    } catch (error) {
      if (isProblem(error)) return []
      throw error
    }
  })
}

/** Translates an Ingress, and tries the result on requests made from its rules. Throws if nothing of it can move. */
export function assess(
  facts: Facts,
  nginx: Nginx,
  ingress: Ingress,
  gateway: Gateway | undefined,
  typed?: string[],
): Assessment {
  const { servers } = nginx
  const own = translate(facts, servers, ingress, readLacks(facts, gateway))
  // A redirect to HTTPS alone leads nowhere.
  const serves = ({ rules }: Draft): boolean =>
    rules.some(
      ({ backendRefs, filters = [] }) =>
        backendRefs ?? filters.some(({ requestRedirect: to }) => to?.hostname ?? to?.path),
    )
  if (!own.drafts.some(serves)) {
    const why = own.losses
      .filter(({ code }) => /path|backend|plain-http|redirect$/.test(code))
      .map(({ message }) => message)
      .join(' ')
    throw new Problem(
      409,
      'nothing-carries-over',
      `Nothing of ${nameOf(ingress)} would be left for a route to serve. ${why || 'nginx gives none of its paths a request.'}`,
    )
  }
  const neighbours = neighboursOf(servers, ingress)
  const drafts = [...own.drafts, ...draftsOf(facts, nginx, neighbours, gateway)]
  const samples = compareSamples(servers, ingress, drafts, portsIn(facts), typed)
  const strayed = own.losses.some(({ code }) => OF_ROUTING.test(code))
    ? undefined
    : samples.find(({ alike, own }) => !alike && !own)
  const losses = [
    ...own.losses,
    ...(strayed
      ? [lost('path', `${strayed.request} changes. Today: ${strayed.before}. Afterwards: ${strayed.after}.`)]
      : []),
    ...(gateway ? certificateLosses(gateway, attach(facts, gateway, own.drafts)) : []),
    ...otherLosses(ingress),
  ]
  return { ...own, losses: distinct(losses), samples, neighbours }
}
