import { effectiveRules } from '@/lib/core/features/autoscaling/defaults'
import { makeMetric, metricSource } from '@/lib/core/features/autoscaling/metrics'
import { type Autoscaler, compact, DIRECTIONS, type Metric, type Reference } from '@/lib/core/features/autoscaling/spec'
import { isRecord } from '@/lib/core/model/pointer'
import { Block, writeHcl } from '@/lib/core/model/hcl'
import { providerTarget } from './provider-limits'

const MAPS = ['labels', 'annotations', 'matchLabels']
const SINGULAR: Record<string, string> = { metrics: 'metric', policies: 'policy' }

/** The provider's blocks are the API's objects in snake case. */
function toBlock(object: object): Block {
  const entries = Object.entries(object).map(([key, value]: [string, unknown]) => {
    const name = SINGULAR[key] ?? key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
    if (Array.isArray(value) && key !== 'values') return [name, value.length > 0 ? value.map(toBlock) : undefined]
    return [name, isRecord(value) && !MAPS.includes(key) ? toBlock(value) : value]
  })
  return new Block(Object.fromEntries(entries))
}

/** Without `api_version`, `validate` passes and `apply` fails. */
function versioned(reference: Reference, usual: string): Reference {
  return { ...reference, apiVersion: reference.apiVersion || usual }
}

function forProvider(metric: Metric): Metric {
  const source = metricSource(metric)
  const describedObject = source.describedObject && versioned(source.describedObject, 'v1')
  return makeMetric(metric.type, { ...source, describedObject, target: providerTarget(metric) })
}

export function exportTerraform({ metadata, spec }: Autoscaler): string {
  // Every rule is spelt out: the provider would send 0 for a missing window, and nothing valid for a missing choice.
  const rules = DIRECTIONS.map((direction) => [direction, { ...effectiveRules(spec, direction), tolerance: undefined }])
  const body = compact({
    metadata,
    spec: {
      minReplicas: spec.minReplicas || 1,
      maxReplicas: spec.maxReplicas,
      scaleTargetRef: versioned(spec.scaleTargetRef, 'apps/v1'),
      metrics: spec.metrics?.map(forProvider),
      behavior: spec.behavior && Object.fromEntries(rules),
    },
  })
  const label = metadata.name.replace(/\W/g, '_').replace(/^(?=\d)/, '_')
  return writeHcl({ [`resource "kubernetes_horizontal_pod_autoscaler_v2" "${label}"`]: toBlock(body) })
}
