import type { Facts } from '@/lib/core/model/facts'
import type { Workload } from '@/lib/core/model/objects'
import type { Redirect } from '@/lib/core/model/plan'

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
  deliver?(facts: Facts, workload: Workload): Delivery | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends ReleaseRules {}
}
