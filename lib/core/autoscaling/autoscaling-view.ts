import type { CoreV1Event } from '@kubernetes/client-node'
import { appOf, type Component } from '@/lib/core/apps/app'
import { type Control, controlOf } from '@/lib/core/changes/control'
import type { Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { EVENT } from '@/lib/core/kube/kinds'
import { type Hpa, type Model, nameOf, type ObjectRef, refOf } from '@/lib/core/kube/objects'
import { chainOf } from '@/lib/core/owners/chain'
import { hpasOf } from '@/lib/core/owners/hpa'
import { ask } from '@/lib/core/owners/owners'
import { isScalableWorkload } from '@/lib/core/scaling/own-count'
import { compareText } from '@/lib/core/words'
import type { Keeper } from './answers'
import { type Explanation, explain } from './explain'
import { portable } from './formats/checked'
import { manifestWith } from './hpa-steps'
import type { Surroundings } from './mistakes'
import { starterSpec } from './presets'
import { type Autoscaler, type Spec, specOf } from './spec'
import { surroundingsOf } from './surroundings'
import { describeBounds, describeSpec } from './words'

const EVENTS_SHOWN = 6

export interface ScalingEvent {
  id: string
  at: string
  message: string
  isWarning: boolean
}

/** One workload with one of its autoscalers, or with none. */
export interface AutoscalerView {
  component: string
  workload: ObjectRef
  /** What the autoscale intent names: the workload, or one HPA where it has several. */
  target: ObjectRef
  replicas: number
  ready: number
  /** Absent without an autoscaler. */
  spec?: Spec
  /** "2 to 10 pods at 70% CPU". */
  summary?: string
  /** The caller cannot list autoscalers, so there may be one. */
  unknown: boolean
  /** For export. */
  metadata: Autoscaler['metadata']
  keeper?: Pick<Keeper, 'fixed' | 'scalesToZero' | 'idle'> & { name: string }
  explanation?: Explanation
  events: ScalingEvent[]
  surroundings: Surroundings
  edit: Control
  remove?: Control
}

export interface AutoscalingView {
  autoscalers: AutoscalerView[]
  /** Whether the server can keep a tolerance: from 1.35, and behind a feature gate in 1.33 and 1.34. */
  tolerance: 'kept' | 'gated' | 'dropped'
}

function eventsOf(facts: Facts, { metadata }: Hpa): ScalingEvent[] {
  const fieldSelector = `involvedObject.uid=${metadata.uid}`
  return (facts.list<Model<CoreV1Event>>(EVENT, metadata.namespace ?? '', { fieldSelector }).value ?? [])
    .filter(({ reason }) => reason !== 'FailedComputeMetricsReplicas')
    .map((event) => ({
      id: event.metadata.name,
      at: event.lastTimestamp ?? event.metadata.creationTimestamp ?? '',
      message: event.message ?? '',
      isWarning: event.type === 'Warning',
    }))
    .sort((a, b) => compareText(b.at, a.at) || compareText(b.id, a.id))
    .slice(0, EVENTS_SHOWN)
}

function viewOf(
  facts: Facts,
  { name: component, workload }: Component,
  hpa: Hpa | undefined,
  isRival: boolean,
): AutoscalerView {
  const keeper = ask((owner) => owner.keeper?.({ facts, chain: chainOf(facts, workload), workload, component, hpa }))
  const counts = { replicas: workload.spec?.replicas ?? 1, ready: workload.status?.readyReplicas ?? 0 }
  const spec = keeper?.spec ?? (hpa && specOf(hpa))
  const target = refOf(isRival && hpa ? hpa : workload)
  const sample = spec ? { ...spec, maxReplicas: spec.maxReplicas + 1 } : starterSpec(counts.replicas)
  const { name, namespace } = workload.metadata
  return {
    component,
    workload: refOf(workload),
    target,
    ...counts,
    spec,
    unknown: hpasOf(facts, workload).gap !== undefined,
    summary: spec && (spec.metrics ? describeSpec(spec) : describeBounds(spec)),
    metadata: hpa && spec ? portable(manifestWith(hpa, spec)).metadata : { name, namespace },
    keeper: keeper && {
      name: nameOf(keeper.object),
      fixed: keeper.fixed,
      scalesToZero: keeper.scalesToZero,
      idle: keeper.idle,
    },
    explanation: hpa && explain(hpa, counts),
    events: hpa ? eventsOf(facts, hpa) : [],
    surroundings: surroundingsOf(facts, workload, hpa),
    edit: controlOf(facts, { type: 'autoscale', target, spec: sample }),
    remove: spec && controlOf(facts, { type: 'autoscale', target, spec: null }),
  }
}

export function autoscalingView(facts: Facts, target: Target): AutoscalingView {
  const components = appOf(facts, target).components.filter(({ workload }) => isScalableWorkload(workload))
  const autoscalers = components.flatMap((component) => {
    const hpas = hpasOf(facts, component.workload).value ?? []
    return (hpas.length > 0 ? hpas : [undefined]).map((hpa) => viewOf(facts, component, hpa, hpas.length > 1))
  })
  return { autoscalers, tolerance: facts.minor >= 35 ? 'kept' : facts.minor >= 33 ? 'gated' : 'dropped' }
}
