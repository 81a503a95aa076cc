import { autoscalingView } from '@/lib/core/autoscaling/autoscaling-view'
import { metricNames } from '@/lib/core/autoscaling/metric-names'
import type { Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { scalingView } from '@/lib/core/scaling/scaling-view'

/** What pages show of one target. The server reads each as the caller, and keeps it live. */
export const VIEWS = {
  scaling: scalingView,
  autoscaling: autoscalingView,
  metricNames,
} satisfies Record<string, (facts: Facts, target: Target) => unknown>

export type ViewName = keyof typeof VIEWS
export type View<Name extends ViewName> = ReturnType<(typeof VIEWS)[Name]>
