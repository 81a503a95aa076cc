import { type Component, readApp } from '@/lib/core/features/apps/app'
import { portable } from '@/lib/core/features/autoscaling/formats/checked'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { findHpas, findScaledResource } from '@/lib/core/features/scaling/bounds'
import { isScalableWorkload } from '@/lib/core/features/scaling/own-count'
import { readOwnerChain } from '@/lib/core/model/chain'
import { type Facts, ifReadable } from '@/lib/core/model/facts'
import { EVENT } from '@/lib/core/model/kinds'
import { type Hpa, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { ask } from '@/lib/core/model/owner'
import type { Target } from '@/lib/core/model/target'
import { compareText } from '@/lib/core/model/words'
import { explain, type Explanation } from './explain'
import { manifestWith } from './hpa-steps'
import { autoscale } from './intents'
import type { WorkloadContext } from './mistakes'
import type { Keeper } from './owner-rules'
import { type PresentLoad, readPresentLoad } from './present-load'
import { starterSpec } from './presets'
import { type Autoscaler, hpaSpec, type Spec } from './spec'
import { describeBounds, describeSpec } from './words'
import { readWorkloadContext } from './workload-context'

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
  context: WorkloadContext
  present: PresentLoad
  edit: Control
  remove?: Control
}

export interface AutoscalingView {
  autoscalers: AutoscalerView[]
  /** Whether the server can keep a tolerance: from 1.35, and behind a feature gate in 1.33 and 1.34. */
  tolerance: 'kept' | 'gated' | 'dropped'
}

function readScalingEvents(facts: Facts, { metadata }: Hpa): ScalingEvent[] {
  const fieldSelector = `involvedObject.uid=${metadata.uid}`
  return (ifReadable(facts.list(EVENT, metadata.namespace ?? '', { fieldSelector })) ?? [])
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

function toAutoscalerView(
  facts: Facts,
  { name: component, workload }: Component,
  hpa: Hpa | undefined,
  isRival: boolean,
): AutoscalerView {
  const keeper = ask(facts, (owner) =>
    owner.keeper?.({ facts, chain: readOwnerChain(facts, workload), workload, component, hpa }),
  )
  const counts = { replicas: workload.spec?.replicas ?? 1, ready: workload.status?.readyReplicas ?? 0 }
  const spec = keeper?.spec ?? (hpa && hpaSpec(hpa))
  const target = refOf(isRival && hpa ? hpa : workload)
  const sample = spec ? { ...spec, maxReplicas: spec.maxReplicas + 1 } : starterSpec(counts.replicas)
  const { name, namespace } = workload.metadata
  const context = readWorkloadContext(facts, workload, hpa)
  return {
    component,
    workload: refOf(workload),
    target,
    ...counts,
    spec,
    unknown: findHpas(facts, workload).gap !== undefined,
    summary: spec && (spec.metrics ? describeSpec(spec) : describeBounds(spec)),
    metadata: hpa && spec ? portable(manifestWith(hpa, spec)).metadata : { name, namespace },
    keeper: keeper && {
      name: nameOf(keeper.object),
      fixed: keeper.fixed,
      scalesToZero: keeper.scalesToZero,
      idle: keeper.idle,
    },
    explanation: hpa && explain(hpa, counts, context.quota),
    events: hpa ? readScalingEvents(facts, hpa) : [],
    context,
    present: readPresentLoad(facts, workload, context, hpa),
    edit: planControl(facts, () => autoscale.plan({ type: 'autoscale', target, spec: sample }, facts), {
      type: 'autoscale',
      target,
      spec: sample,
    }),
    remove: spec && planControl(facts, () => autoscale.plan({ type: 'autoscale', target, spec: null }, facts)),
  }
}

export function autoscalingView(facts: Facts, target: Target): AutoscalingView {
  const components = readApp(facts, target).components.filter(
    ({ workload }) => isScalableWorkload(workload) || findScaledResource(facts, workload),
  )
  const autoscalers = components.flatMap((component) => {
    const hpas = ifReadable(findHpas(facts, component.workload)) ?? []
    return (hpas.length > 0 ? hpas : [undefined]).map((hpa) => toAutoscalerView(facts, component, hpa, hpas.length > 1))
  })
  return { autoscalers, tolerance: facts.minor >= 35 ? 'kept' : facts.minor >= 33 ? 'gated' : 'dropped' }
}
