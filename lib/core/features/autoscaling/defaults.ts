import { compact, type Direction, type Metric, type Rules, type Spec } from './spec'

/** Set by flags of the controller manager, which no API shows. */
export const CONTROLLER = { syncSeconds: 15, tolerance: 0.1, downWindowSeconds: 300 }

export const DEFAULT_METRIC: Metric = {
  type: 'Resource',
  resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } },
}

export type FullRules = Required<Omit<Rules, 'tolerance'>> & Pick<Rules, 'tolerance'>

const STORED_RULES = {
  scaleUp: {
    stabilizationWindowSeconds: 0,
    selectPolicy: 'Max',
    policies: [
      { type: 'Pods', value: 4, periodSeconds: 15 },
      { type: 'Percent', value: 100, periodSeconds: 15 },
    ],
  },
  scaleDown: { selectPolicy: 'Max', policies: [{ type: 'Percent', value: 100, periodSeconds: 15 }] },
} satisfies Record<Direction, Rules>

/** The rules in force for one direction, once a spec has any `behavior`. */
export function effectiveRules(spec: Pick<Spec, 'behavior'>, direction: Direction): FullRules {
  return {
    stabilizationWindowSeconds: CONTROLLER.downWindowSeconds,
    ...STORED_RULES[direction],
    ...compact(spec.behavior?.[direction] ?? {}),
  }
}

export function effectiveMetrics(spec: Pick<Spec, 'metrics'>): Metric[] {
  return spec.metrics?.length ? spec.metrics : [DEFAULT_METRIC]
}

/** The spec as the API server would store it. */
export function withDefaults(given: Spec): Spec {
  const { behavior, ...spec } = compact(given)
  return {
    minReplicas: 1,
    ...spec,
    metrics: effectiveMetrics(spec),
    ...(behavior && {
      behavior: {
        scaleUp: { ...STORED_RULES.scaleUp, ...behavior.scaleUp },
        scaleDown: { ...STORED_RULES.scaleDown, ...behavior.scaleDown },
      },
    }),
  }
}
