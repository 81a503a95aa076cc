import type { Chain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import type { KubeObject, Workload } from '@/lib/core/model/objects'
import type { Redirect } from '@/lib/core/model/plan'
import type { Configured } from './configure'
import type { Container } from './container-edits'
import type { ReleaseSettings } from './release-fields'

/** A release that a controller takes to the pods by its own rules. */
export interface Delivery {
  /** The object whose pod template is edited. */
  holder: Workload
  /** The workload whose revisions hold that template's past. */
  history: Workload
  /** What follows once the holder is as given. */
  outcome(released: Workload): Pick<Redirect, 'effects' | 'expect'>
}

export interface ReleaseRules {
  /** For operators: a release, as a write to their resource. */
  release?(facts: Facts, chain: Chain, settings: ReleaseSettings): Configured | undefined
  /** What `release` can set of this resource: a container for each component, with the settings that it takes. */
  containers?(facts: Facts, resource: KubeObject): (Container & { settable: string[] })[] | undefined
  deliver?(facts: Facts, workload: Workload): Delivery | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends ReleaseRules {}
}
