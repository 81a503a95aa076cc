import type { Access, Kind, Resource } from './kinds'
import type { KubeObject } from './objects'
import { Problem } from './problem'
import type { InspectCertificate } from './x509'

/** Why a read gave nothing. What the caller may not read is a stated unknown, never an absence. */
export type Gap = 'missing' | 'forbidden' | 'not-served' | 'unavailable'

/** There is no `value` until the gap is ruled out, so each reader must say what a gap means to it. */
export type Read<T> = { value: T; gap?: undefined } | { gap: Gap }

/**
 * The cluster as one caller may see it, for pure code to read without waiting.
 *
 * The server runs the pure function, fetches in parallel whatever it asked for, and runs it again until it asks for
 * nothing new. Only that last run counts, whether it returns or throws. Never change an object that you read.
 */
export interface Facts {
  readonly now: number
  /** The Kubernetes minor version: 34 for 1.34.3. */
  readonly minor: number
  /** Every kind that the cluster serves, in its preferred version. */
  readonly resources: readonly Resource[]
  resource(kind: Kind): Resource | undefined
  /** `namespace` is ignored for a kind that has none. */
  get<T extends KubeObject = KubeObject>(kind: Kind<T>, namespace: string, name: string, subresource?: string): Read<T>
  list<T extends KubeObject = KubeObject>(kind: Kind<T>, namespace: string, selectors?: Selectors): Read<T[]>
  /** Any other GET, such as a metrics API or an OpenAPI schema. A reply that is not JSON comes as text. */
  path<T>(path: string): Read<T>
  can(access: Access): boolean
  inspectCertificate: InspectCertificate
}

export interface Selectors {
  labelSelector?: string
  fieldSelector?: string
}

/** The value of a read that the work cannot do without. `what` reads like "Deployment shop in team-a". */
export function required<T>(read: Read<T>, what: string): T {
  switch (read.gap) {
    case undefined:
      return read.value
    case 'missing':
      throw new Problem(404, 'not-found', `${what} does not exist.`)
    case 'forbidden':
      throw new Problem(403, 'forbidden', `You may not read ${what}. Ask the cluster's administrator for access.`)
    case 'not-served':
      throw new Problem(404, 'not-served', `Cannot read ${what}: this cluster does not serve that kind.`)
    case 'unavailable':
      throw new Problem(503, 'unavailable', `Cannot read ${what}: its API is not answering. Try again shortly.`)
  }
}

/** The read was refused or failed: the thing may well be there. */
export function isUnknown({ gap }: Read<unknown>): boolean {
  return gap === 'forbidden' || gap === 'unavailable'
}

/** Undefined only if it is known to be absent. For work that would go wrong if it took an unknown for an absence. */
export function optional<T>(read: Read<T>, what: string): T | undefined {
  return read.gap && !isUnknown(read) ? undefined : required(read, what)
}

/** Undefined for an absence and an unknown alike. Only for detail: nothing may be concluded from its lack. */
export function ifReadable<T>(read: Read<T>): T | undefined {
  return read.gap ? undefined : read.value
}
