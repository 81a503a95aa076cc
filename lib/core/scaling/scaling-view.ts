import { appOf, type Component } from '@/lib/core/apps/app'
import { type Control, controlOf } from '@/lib/core/changes/control'
import type { Target } from '@/lib/core/intents/target'
import type { Facts } from '@/lib/core/kube/facts'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/kube/objects'
import { countsOf } from '@/lib/core/apps/workload-row'
import { chainOf } from '@/lib/core/owners/chain'
import { appKindOf, ask, claimsOn } from '@/lib/core/owners/owners'
import type { Band, CountNote } from './answers'
import { roomFor } from './quota'

export interface Slider extends Control {
  /** With `component`, what the scale intent names. */
  target: ObjectRef
  component?: string
  count: number
  source?: CountNote['source']
  band?: Band
  /** The most pods that the quota holds. */
  ceiling?: number
}

export interface ComponentView {
  name: string
  workload: ObjectRef
  desired: number
  ready: number
  slider: Slider
  restart: Control
}

export interface ScalingView {
  root: ObjectRef
  phase?: string
  failure?: string
  /** Who else has a say in the app: "Argo CD application shop". */
  managers: string[]
  all?: Slider
  components: ComponentView[]
  stopped: boolean
  /** Start if the app is stopped, else stop. */
  power: Control
  restart: Control
}

function sliderOf(facts: Facts, root: KubeObject, part?: Component): Slider | undefined {
  const object = part?.workload ?? root
  const component = part ? (object === root ? undefined : part.name) : 'all'
  const note = ask((owner) => owner.count?.({ facts, chain: chainOf(facts, object), component: component ?? 'all' }))
  if (!part && !note) return undefined
  const count = note?.count ?? countsOf(object).desired
  const band = part && ask((owner) => owner.band?.(facts, object))
  const template = part?.workload.spec?.template
  const room = template && roomFor(facts, refOf(object).namespace, template)
  const target = refOf(root)
  const replicas = Math.max(count, band?.max ?? 0) + 1
  return {
    ...controlOf(facts, { type: 'scale', target, component, replicas, autoscaler: 'pin' }),
    target,
    component,
    count,
    source: note?.source,
    band,
    ceiling: room && room.pods + (part?.workload.status?.replicas ?? 0),
  }
}

export function scalingView(facts: Facts, target: Target): ScalingView {
  const { root, components: parts } = appOf(facts, target)
  const components = parts.map((part) => ({
    name: part.name,
    workload: refOf(part.workload),
    ...countsOf(part.workload),
    slider: sliderOf(facts, root, part)!,
    restart: controlOf(facts, { type: 'restart', target: refOf(part.workload) }),
  }))
  const movable = components.filter(({ slider }) => !slider.off)
  const stopped = movable.length > 0 && movable.every(({ slider }) => slider.count === 0)
  const [, ...above] = chainOf(facts, root)
  const claims = [root, ...above.flatMap(({ object }) => object ?? [])].flatMap((object) => claimsOn(facts, object))
  return {
    root: refOf(root),
    ...appKindOf(root)?.describe(root),
    managers: [...above.map(({ ref }) => ref), ...claims].map(nameOf),
    all: appKindOf(root) && sliderOf(facts, root),
    components,
    stopped,
    power: controlOf(facts, { type: stopped ? 'start' : 'stop', target: refOf(root) }),
    restart: controlOf(facts, { type: 'restart', target: refOf(root) }),
  }
}
