// Builders and fast-check arbitraries for autoscalers.
import fc from 'fast-check'
import { type Autoscaler, compact, type Metric, type Spec } from '@/lib/core/features/autoscaling/spec'

export const SEEDED = { seed: 20_240_611, numRuns: 150 }

export function utilization(name: string, averageUtilization: number): Metric {
  return { type: 'Resource', resource: { name, target: { type: 'Utilization', averageUtilization } } }
}

export function average(name: string, averageValue: string): Metric {
  return { type: 'Resource', resource: { name, target: { type: 'AverageValue', averageValue } } }
}

export function external(name: string, target: object = { type: 'AverageValue', averageValue: '10' }): Metric {
  return { type: 'External', external: { metric: { name }, target } } as Metric
}

export function autoscaler(spec: Partial<Spec> = {}, metadata = {}): Autoscaler {
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'shop', namespace: 'team-a', ...metadata },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' },
      minReplicas: 2,
      maxReplicas: 6,
      ...spec,
    },
  }
}

const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 })
const word = fc.constantFrom('queue', 'tier', 'for', 'yes', 'null', '010', 'a.b-c')
const key = fc.oneof(word, fc.constant('app.kubernetes.io/name'))

/** Text that means something to YAML or HCL. */
export const awkwardText = fc
  .array(
    fc.constantFrom('${', '%{', '$', '%', '}', '"', "'", '\\', '\n', '\r', '\t', '#', ': ', 'var.x', 'on', 'é', ' '),
  )
  .map((parts) => parts.join(''))

const quantity = fc.constantFrom('500m', '25', '1k', '512Mi', '1536Mi', '1500m', '1G')
const averageTarget = fc.record({ type: fc.constant('AverageValue'), averageValue: quantity })
const resourceTarget = fc.oneof(
  averageTarget,
  fc.record({ type: fc.constant('Utilization'), averageUtilization: fc.integer({ min: 1, max: 300 }) }),
)
const anyTarget = fc.oneof(averageTarget, fc.record({ type: fc.constant('Value'), value: quantity }))
const resource = fc.constantFrom('cpu', 'memory')
const expression = fc.oneof(
  fc.record({
    key,
    operator: fc.constantFrom('In', 'NotIn'),
    values: fc.subarray(['web', 'null', '010'], { minLength: 2 }),
  }),
  fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
)

function metrics(forModule: boolean) {
  const matchLabels = fc.dictionary(key, word, { minKeys: 1 })
  const matchExpressions = forModule
    ? fc.constant(undefined)
    : maybe(fc.array(expression, { minLength: 1, maxLength: 2 }))
  const metric = fc.record({ name: word, selector: maybe(fc.record({ matchLabels, matchExpressions })) })
  const describedObject = fc.record({ apiVersion: fc.constant('v1'), kind: fc.constant('Service'), name: word })
  const sources = [
    fc.record({ type: fc.constant('Resource'), resource: fc.record({ name: resource, target: resourceTarget }) }),
    fc.record({ type: fc.constant('Pods'), pods: fc.record({ metric, target: averageTarget }) }),
    fc.record({ type: fc.constant('External'), external: fc.record({ metric, target: anyTarget }) }),
    fc.record({ type: fc.constant('Object'), object: fc.record({ describedObject, metric, target: anyTarget }) }),
    fc.record({
      type: fc.constant('ContainerResource'),
      containerResource: fc.record({ name: resource, container: fc.constant('app'), target: resourceTarget }),
    }),
  ]
  return fc.array(fc.oneof(...sources.slice(0, forModule ? 4 : 5)), { minLength: 1, maxLength: 4 })
}

const rules = fc.record({
  stabilizationWindowSeconds: fc.constantFrom(0, 20, 300, 3600),
  selectPolicy: fc.constantFrom('Max', 'Min', 'Disabled'),
  policies: fc.array(
    fc.record({
      type: fc.constantFrom('Pods', 'Percent'),
      value: fc.integer({ min: 1, max: 150 }),
      periodSeconds: fc.constantFrom(1, 15, 60, 1800),
    }),
    { minLength: 1, maxLength: 3 },
  ),
})

/** Specs with every rule spelt out, which Terraform can hold; with `forModule`, the module can too. */
export function fullSpecs({ forModule = false } = {}) {
  return fc
    .record({
      minReplicas: fc.integer({ min: 1, max: 5 }),
      maxReplicas: fc.integer({ min: 6, max: 60 }),
      metrics: metrics(forModule),
      behavior: fc.record({ scaleUp: rules, scaleDown: rules }),
    })
    .map((spec) => compact(spec) as Spec)
}

/** Any valid spec: parts may be left out, and a direction may have a tolerance. */
export const specs = fc
  .tuple(
    fullSpecs(),
    fc.subarray(['minReplicas', 'metrics', 'behavior', 'scaleUp', 'policies', 'selectPolicy']),
    maybe(fc.constant('50m')),
  )
  .map(([spec, dropped, tolerance]): Spec => {
    const whole = { ...spec, behavior: { ...spec.behavior, scaleDown: { ...spec.behavior!.scaleDown, tolerance } } }
    return JSON.parse(JSON.stringify(whole, (name, value) => (dropped.includes(name) ? undefined : value)))
  })
