import type { Catalogue } from '@/lib/core/deploy/template'
import { Problem } from '@/lib/core/problem'
import type { Access, Kind, Resource } from './kinds'
import type { KubeObject } from './objects'

/** Why a read gave nothing. What the caller may not read is a stated unknown, never an absence. */
export type Gap = 'missing' | 'forbidden' | 'not-served' | 'unavailable'

export type Read<T> = { value: T; gap?: undefined } | { value?: undefined; gap: Gap }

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
  get<T extends KubeObject = KubeObject>(kind: Kind, namespace: string, name: string, subresource?: string): Read<T>
  list<T extends KubeObject = KubeObject>(kind: Kind, namespace: string, selectors?: Selectors): Read<T[]>
  /** Any other GET, such as a metrics API or an OpenAPI schema. A reply that is not JSON comes as text. */
  path<T>(path: string): Read<T>
  can(access: Access): boolean
  /** The templates that the platform team has added to the built-in ones. */
  ownTemplates?(): Catalogue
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
