import { expect, test } from 'vitest'
import { importTerraform } from './terraform-import'
import { parseSpec } from './spec-text'

test('a type in another letter case is the same type', () => {
  const spec = (type, target) =>
    parseSpec(
      `{maxReplicas: 3, metrics: [{type: ${type}, resource: {name: cpu, target: {type: ${target}, averageUtilization: 50}}}]}`,
    )
  expect(spec('resource', 'utilization')).toEqual(spec('Resource', 'Utilization'))
})

test('beside a behavior block, Terraform’s CPU percentage is ignored, as the provider ignores it', () => {
  const spec = {
    max_replicas: 3,
    target_cpu_utilization_percentage: 33,
    scale_target_ref: [{ kind: 'Deployment', name: 'shop' }],
    behavior: [{}],
  }
  const resource = { kubernetes_horizontal_pod_autoscaler: { shop: [{ metadata: [{ name: 'shop' }], spec: [spec] }] } }
  const { autoscalers, warnings } = importTerraform({ resource }, '')
  expect([autoscalers[0].spec.metrics, warnings.map(({ code }) => code)]).toEqual([undefined, ['ignored']])
})
