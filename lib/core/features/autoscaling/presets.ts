import { dequal } from 'dequal'
import { effectiveRules } from './defaults'
import { DIRECTIONS, type RatePolicy, type Rules, type Spec } from './spec'

export interface Preset {
  title: string
  about: string
  behavior: Spec['behavior']
}

function rules(window: number, ...policies: [RatePolicy['type'], number, number][]): Rules {
  return {
    stabilizationWindowSeconds: window,
    selectPolicy: 'Max',
    policies: policies.map(([type, value, periodSeconds]) => ({ type, value, periodSeconds })),
  }
}

/** A preset sets the pace alone. Bounds and metrics stay as they are. */
export const PRESETS: Preset[] = [
  { title: 'Standard', about: "Kubernetes' own pace: up at once, down after 5 quiet minutes.", behavior: undefined },
  {
    title: 'Bursty',
    about: 'For sudden traffic: up in big steps, down gently after 10 quiet minutes.',
    behavior: { scaleUp: rules(0, ['Pods', 10, 15], ['Percent', 300, 15]), scaleDown: rules(600, ['Percent', 20, 60]) },
  },
  {
    title: 'Steady',
    about: 'For pods that are slow to start: ignores blips, and moves a little at a time.',
    behavior: { scaleUp: rules(60, ['Pods', 2, 60], ['Percent', 50, 60]), scaleDown: rules(600, ['Pods', 1, 120]) },
  },
  {
    title: 'Thrifty',
    about: 'For the lowest cost: follows load closely, down after 30 quiet seconds.',
    behavior: { scaleUp: rules(0, ['Pods', 4, 15], ['Percent', 100, 15]), scaleDown: rules(30, ['Percent', 100, 15]) },
  },
]

export function matchPreset(spec: Pick<Spec, 'behavior'>): Preset | undefined {
  return PRESETS.find(
    (preset) =>
      !preset.behavior === !spec.behavior &&
      DIRECTIONS.every((direction) => dequal(effectiveRules(preset, direction), effectiveRules(spec, direction))),
  )
}

/** Where a new autoscaler starts: never below the present count, so that making it removes no pod. */
export function starterSpec(replicas: number): Spec {
  const minReplicas = Math.max(replicas, 1)
  return {
    minReplicas,
    maxReplicas: Math.max(10, 2 * minReplicas),
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } } }],
  }
}
