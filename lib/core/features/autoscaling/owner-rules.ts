import type { Chain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import type { Hpa, KubeObject, Workload } from '@/lib/core/model/objects'
import type { Redirect } from '@/lib/core/model/plan'
import type { Spec } from './spec'

export interface AutoscaleQuestion {
  facts: Facts
  /** Starts at the workload. */
  chain: Chain
  workload: Workload
  component: string
  /** The HPA that targets the workload, if one does. */
  hpa?: Hpa
  /** For a hand-over: the fewest pods that the new policy allows. */
  least?: number
}

/** An owner that makes the workload's HPA itself, from fields of its own. */
export interface Keeper {
  object: KubeObject
  /** The policy as those fields have it. */
  spec: Spec
  /** The parts of the policy that cannot be edited here, each with the reason. */
  fixed: { metrics?: string; behavior?: string }
  scalesToZero?: boolean
  /** Why no HPA runs at present, if none does. */
  idle?: string
  /** Why Trimtab does not remove this autoscaler, and what to do instead. */
  unremovable: string
  write(spec: Spec): Redirect
}

export interface AutoscalingRules {
  keeper?(question: AutoscaleQuestion): Keeper | undefined
  /** For operators: makes them leave the count to an autoscaler. One that owns the count and is silent would fight. */
  handOver?(question: AutoscaleQuestion): Partial<Redirect> | undefined
  /** Gives the count back to the operator once the autoscaler is gone. */
  takeBack?(question: AutoscaleQuestion): Partial<Redirect> | undefined
  /** The component that is meant when an app is named without one. */
  autoscaledComponent?(app: KubeObject): string | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends AutoscalingRules {}
}
