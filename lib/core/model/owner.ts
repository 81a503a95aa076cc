import type { Facts } from './facts'
import { isKind, type Kind } from './kinds'
import type { KubeObject } from './objects'

/** A custom resource that people think of as one app, however many workloads it makes. */
export interface AppKind {
  kind: Kind
  /** The users' word for one of its workloads: `web` for `awx-web`. */
  nameComponent(workloadName: string, appName: string): string
  /** The components to list first, in this order. */
  leading?: string[]
  /** What the resource says of itself. It goes into shared rows, so nothing secret. */
  describe(app: KubeObject): { phase?: string; failure?: string }
}

/** An owner outside the cluster, which Trimtab can only warn about. */
export interface Claim {
  /** The warning's code, and the kind in the chain of owners. */
  code: string
  kind: string
  name: string
  /** What will happen to a direct write, and what to do instead. */
  consequence: string
  language: 'yaml' | 'hcl'
}

/**
 * Whatever may own a field. Each answer is optional, and returns undefined when the question is not this owner's.
 * Otherwise it redirects the write, or refuses by throwing a Problem. Each feature adds its own questions to this
 * interface, in its `owner-rules.ts`.
 */
export interface Owner {
  app?: AppKind
  /** Other kinds that its answers rest on, so that pages follow them live. */
  reads?: Kind[]
  /** For lists: the source that the object's own marks name, unchecked, such as "Helm shop". */
  mark?(object: KubeObject): string | undefined
  /** `paths` are the fields about to be written, where they are known. */
  claim?(object: KubeObject, facts: Facts, paths?: string[]): Claim | undefined
}

export interface WithOwners {
  /** In the order they are asked. */
  readonly owners: readonly Owner[]
}

declare module './facts' {
  interface Facts extends WithOwners {}
}

/** The first owner's answer to a question. */
export function ask<Answer>(
  { owners }: WithOwners,
  question: (owner: Owner) => Answer | undefined,
): Answer | undefined {
  for (const owner of owners) {
    const answer = question(owner)
    if (answer !== undefined) return answer
  }
  return undefined
}

export function appKinds({ owners }: WithOwners): AppKind[] {
  return owners.flatMap((owner) => owner.app ?? [])
}

export function findAppKind({ owners }: WithOwners, object: { apiVersion: string; kind: string }): AppKind | undefined {
  return owners.find(({ app }) => app && isKind(object, app.kind))?.app
}

export function claimsOn(facts: Facts, object: KubeObject, paths?: string[]): Claim[] {
  return facts.owners.flatMap((owner) => owner.claim?.(object, facts, paths) ?? [])
}
