import type { Facts } from '@/lib/core/model/facts'
import type { Workload } from '@/lib/core/model/objects'

export interface AppRules {
  /** For controllers that run a Deployment's pods under another name: the workload that has them. */
  servedBy?(facts: Facts, workload: Workload): Workload | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends AppRules {}
}
