import { contestedChanges, livePointer } from '@/lib/core/features/sources/divide-step'
import { ignoringHolds, withoutHolds } from '@/lib/core/features/sources/holds'
import { readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { changedFields, isBookkeeping, isWrite } from '@/lib/core/model/fields'
import { type KubeObject, nameOf, refOf } from '@/lib/core/model/objects'
import { claimsOn } from '@/lib/core/model/owner'
import { consent, joinRedirects, type Plan, type Redirect, type Step, type Warning } from '@/lib/core/model/plan'
import type { Review } from '@/lib/core/model/review'
import type { ChangeRules } from './owner-rules'
import { snippetFor } from './snippets'

/** Who may undo a step, given that the planner has already redirected it as far as it could. */
export function ownerWarnings(facts: Facts, step: Step): Warning[] {
  if (step.verb === 'wait' || step.verb === 'create') return []
  if (step.verb === 'patch' && changedFields(step).every(isBookkeeping)) return []
  const name = nameOf(step.object)
  const paths =
    step.verb === 'patch' ? contestedChanges(step, []).map((change) => livePointer(step.object, change)) : []
  const claimed = claimsOn(ignoringHolds(facts), withoutHolds(step.object), paths).map((claim) =>
    consent(claim.code, `${nameOf(claim)} manages ${name}. ${claim.consequence}`, snippetFor(step, claim.language)),
  )
  const [, owner] = step.ownersAgree ? [] : readOwnerChain(facts, step.object)
  if (!owner) return claimed
  const unknown = owner.object ? 'Trimtab does not know how it sets this' : 'You may not read it'
  const message = `${nameOf(owner.ref)} owns ${name}. ${unknown}, and its controller may put the old value back.`
  return [...claimed, consent('unknown-owner', message)]
}

/** All that owners have to say of a step, those that only point at its object included. */
export function hearOwners(facts: Facts, step: Step): Partial<Redirect> {
  const contests = facts.owners.map(
    (owner: ChangeRules) => (step.verb === 'patch' && owner.contest?.(facts, step)) || {},
  )
  return joinRedirects({ warnings: ownerWarnings(facts, step) }, ...contests)
}

/** The subject, its owners, whatever else is patched, and then the owners outside the cluster. */
export function listOwners(facts: Facts, { subject, steps }: Plan): Review['owners'] {
  const written = steps.filter(isWrite).map((step) => step.object)
  const patched = steps.flatMap((step) => (step.verb === 'patch' ? step.object : []))
  const links = [subject, ...patched].flatMap((object) => readOwnerChain(facts, object))
  const writes = (object?: KubeObject): boolean => written.some((other) => object && nameOf(other) === nameOf(object))
  const inside = links.map(({ ref, object }) => ({
    ...(object ? refOf(object) : ref),
    writes: writes(object),
    unreadable: object ? undefined : true,
  }))
  const claims = links.flatMap(({ object }) => (object ? claimsOn(facts, object) : []))
  const outside = claims.map(({ kind, name }) => ({ kind, name, writes: false }))
  return [...new Map([...inside, ...outside].map((owner) => [nameOf(owner), owner])).values()]
}
