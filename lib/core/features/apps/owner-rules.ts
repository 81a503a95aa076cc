import type { Facts } from '@/lib/core/model/facts'
import type { KubeObject, ObjectRef, Workload } from '@/lib/core/model/objects'

export interface AppRules {
  /** For operators that make pods themselves: those pods as a component of the resource. */
  podComponent?(facts: Facts, resource: KubeObject): { name: string; workload: Workload } | undefined
  /** The same pods, for a check on that resource. With `released`, only those that run its release are up to date. */
  podSet?(facts: Facts, resource: ObjectRef, released?: boolean): Workload | undefined
  /** For controllers that run a Deployment's pods under another name: the workload that has them. */
  servedBy?(facts: Facts, workload: Workload): Workload | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends AppRules {}
}
