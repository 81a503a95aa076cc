import { type Component, readApp } from '@/lib/core/features/apps/app'
import { podCounts } from '@/lib/core/features/apps/workload-row'
import { type Control, planControl } from '@/lib/core/features/changes/control'
import { readOwnerChain } from '@/lib/core/model/chain'
import type { Facts } from '@/lib/core/model/facts'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { ask, claimsOn, findAppKind } from '@/lib/core/model/owner'
import type { Target } from '@/lib/core/model/target'
import { scale } from './intents'
import type { Band, CountNote } from './owner-rules'
import { planScaling } from './plan-scaling'
import { roomForMore } from './quota'
import { restart } from './restart'
import { readStoppedCounts } from './stopped-counts'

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
  /** Start, while a stop still holds some components at 0 and others run. */
  startRest?: Control
  /** Start if the app is stopped, else stop. */
  power: Control
  restart: Control
}

function planSlider(facts: Facts, root: KubeObject, part?: Component): Slider | undefined {
  const object = part?.workload ?? root
  const component = part ? (object === root ? undefined : part.name) : 'all'
  const note = ask(facts, (owner) =>
    owner.count?.({ facts, chain: readOwnerChain(facts, object), component: component ?? 'all' }),
  )
  if (!part && !note) return undefined
  const count = note?.count ?? podCounts(object).desired
  const band = part && ask(facts, (owner) => owner.band?.(facts, object))
  const room = part && roomForMore(facts, part.workload)
  const target = refOf(root)
  const replicas = Math.max(count, band?.max ?? 0) + 1
  const probe = { type: 'scale', target, component, replicas, autoscaler: 'pin' } as const
  return {
    ...planControl(facts, () => scale.plan(probe, facts), probe),
    target,
    component,
    count,
    source: note?.source,
    band,
    ceiling: room && room.pods + (part?.workload.status?.replicas ?? 0),
  }
}

export function scalingView(facts: Facts, target: Target): ScalingView {
  const { root, components: parts } = readApp(facts, target)
  const components = parts.map((part) => ({
    name: part.name,
    workload: refOf(part.workload),
    ...podCounts(part.workload),
    slider: planSlider(facts, root, part)!,
    restart: planControl(facts, () => restart.plan({ type: 'restart', target: refOf(part.workload) }, facts)),
  }))
  const movable = components.filter(({ slider }) => !slider.off)
  const stopped = movable.length > 0 && movable.every(({ slider }) => slider.count === 0)
  const [, ...above] = readOwnerChain(facts, root)
  const claims = [root, ...above.flatMap(({ object }) => object ?? [])].flatMap((object) => claimsOn(facts, object))
  const rest =
    !stopped && readStoppedCounts(root) && movable.some(({ slider }) => slider.count === 0)
      ? planControl(facts, () => planScaling(facts, { wish: 'start', target: refOf(root) }))
      : undefined
  return {
    root: refOf(root),
    ...findAppKind(facts, root)?.describe(root),
    managers: [...above.map(({ ref }) => ref), ...claims].map(nameOf),
    all: findAppKind(facts, root) && planSlider(facts, root),
    components,
    stopped,
    startRest: rest?.writesTo ? rest : undefined,
    power: planControl(facts, () => planScaling(facts, { wish: stopped ? 'start' : 'stop', target: refOf(root) })),
    restart: planControl(facts, () => restart.plan({ type: 'restart', target: refOf(root) }, facts)),
  }
}
