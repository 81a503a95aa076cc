import { autoscalingView } from '@/lib/core/autoscaling/autoscaling-view'
import { metricNames } from '@/lib/core/autoscaling/metric-names'
import { catalogueView, namespaceView } from '@/lib/core/deploy/namespace-views'
import { releaseView } from '@/lib/core/deploy/release-view'
import { diagnosisView } from '@/lib/core/diagnosis/diagnosis-view'
import { podView } from '@/lib/core/diagnosis/pod-view'
import { eventsView } from '@/lib/core/events/events-view'
import { exposureView } from '@/lib/core/exposure/exposure-view'
import { settingsView } from '@/lib/core/exposure/settings-view'
import type { Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { logSources } from '@/lib/core/logs/log-sources'
import { dialsView } from '@/lib/core/sandbox/dials-view'
import { scalingView } from '@/lib/core/scaling/scaling-view'

/** What pages show of one target. The server reads each as the caller, and keeps it live. */
export const VIEWS = {
  scaling: scalingView,
  dials: dialsView,
  autoscaling: autoscalingView,
  metricNames,
  exposure: exposureView,
  settings: settingsView,
  release: releaseView,
  catalogue: catalogueView,
  namespace: namespaceView,
  diagnosis: diagnosisView,
  events: eventsView,
  pod: podView,
  logSources,
} satisfies Record<string, (facts: Facts, target: Target) => unknown>

export type ViewName = keyof typeof VIEWS
export type View<Name extends ViewName> = ReturnType<(typeof VIEWS)[Name]>
