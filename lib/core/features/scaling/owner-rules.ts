import type { Chain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import type { KubeObject } from '@/lib/core/model/objects'
import type { Redirect } from '@/lib/core/model/plan'

/** A count; or to drop an override; or to stop or start the whole app. */
export type Wish = number | 'inherit' | 'stop' | 'start'

export interface ScaleQuestion {
  facts: Facts
  /** Starts at the component's workload, or at the app itself when `component` is `all`. */
  chain: Chain
  component: string
  wish: Wish
  autoscaler?: 'pin' | 'min'
}

/** An object whose own field decides a number of pods. */
export interface Scaled {
  object: KubeObject
  path: string
}

export interface Band {
  by: { kind: string; name: string }
  min: number
  max: number
  /** A count below the minimum that it goes to while there is no work. */
  idle?: number
}

/** A slider that an app has beside, or says something about, those of its workloads. */
export interface CountNote {
  /** The count that the owner asks for, if it is not simply the workload's. */
  count?: number
  source?: 'inherited' | 'overridden'
}

export interface ScalingRules {
  /** For operators. Give a `rollout` check for each workload that moves: the quota forecast and undo rest on them. */
  scale?(question: ScaleQuestion): Redirect | undefined
  /** For autoscalers, which are asked once no operator decides the count. */
  scaleUnder?(question: ScaleQuestion, scaled: Scaled): Redirect | undefined
  /** For undo: where a component's count ends with the operator's resource as it is. `wish` is the count it once had. */
  settle?(question: ScaleQuestion): Partial<Redirect> | undefined
  /** The operator's resource whose `/scale` stands for this workload's count. Autoscalers aim at that. */
  scaledThrough?(facts: Facts, workload: KubeObject): KubeObject | undefined
  band?(facts: Facts, object: KubeObject): Band | undefined
  /** An answer for the component `all` gives the app an "All replicas" slider. */
  count?(question: Pick<ScaleQuestion, 'facts' | 'chain' | 'component'>): CountNote | undefined
}

declare module '@/lib/core/model/owner' {
  interface Owner extends ScalingRules {}
}
