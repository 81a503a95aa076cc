import type { AutoscalingAnswers } from '@/lib/core/autoscaling/answers'
import type { ExposureAnswers } from '@/lib/core/exposure/answers'
import type { Facts } from '@/lib/core/kube/facts'
import type { Kind } from '@/lib/core/kube/kinds'
import type { KubeObject } from '@/lib/core/kube/objects'
import type { ScalingAnswers } from '@/lib/core/scaling/answers'

/** A custom resource that people think of as one app, however many workloads it makes. */
export interface AppKind {
  kind: Kind
  /** The users' word for one of its workloads: `web` for `awx-web`. */
  componentOf(workloadName: string, appName: string): string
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
 * Otherwise it redirects the write, or refuses by throwing a Problem.
 */
export interface Owner extends ScalingAnswers, ExposureAnswers, AutoscalingAnswers {
  app?: AppKind
  claim?(object: KubeObject, facts: Facts): Claim | undefined
}
