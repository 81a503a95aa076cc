import { badFile } from '@/lib/core/model/files'
import { type Autoscaler, type MetricType, SOURCES } from '@/lib/core/features/autoscaling/spec'
import { notice, type Warning } from '@/lib/core/model/plan'
import { isRecord } from '@/lib/core/model/pointer'
import { checkedAutoscaler, type Imported } from './checked'
import { Scope } from './hcl-scope'
import { asBlocks, chooseTarget, type Json, lineIn, numeric, textMap, toRecord } from './hcl-values'

const HPA_RESOURCE = /^kubernetes_horizontal_pod_autoscaler(_v1|_v2|_v2beta2)?$/
const LISTS: Record<string, string> = { policy: 'policies', match_expressions: 'matchExpressions' }
const NUMBERS = ['min_replicas', 'max_replicas', 'stabilization_window_seconds', 'period_seconds']
const MAPS = ['labels', 'annotations', 'match_labels']

/** The provider's blocks are the API's objects in snake case. What is unknown passes through, for the schema to name. */
function toApi(block: Json): Json {
  return Object.fromEntries(
    Object.entries(block).map(([key, value]) => {
      if (Object.hasOwn(LISTS, key)) return [LISTS[key], asBlocks(value).map(toApi)]
      const name = key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())
      if (MAPS.includes(key)) return [name, textMap(value)]
      if (NUMBERS.includes(key)) return [name, numeric(value)]
      const blocks = asBlocks(value)
      return [name, blocks.length === 1 ? toApi(blocks[0]!) : value]
    }),
  )
}

function toMetric(block: Json, warnings: Warning[]): Json {
  const metric = toApi(block)
  if (!Object.hasOwn(SOURCES, String(metric.type))) return metric
  const type = metric.type as MetricType
  const source = metric[SOURCES[type].key]
  if (isRecord(source)) source.target = chooseTarget(type, toRecord(source.target), warnings)
  return metric
}

/** A rules block without a window sends 0, where the API's own default would be 300. */
function toRules(rules: unknown): unknown {
  if (!isRecord(rules)) return rules
  const policies =
    rules.policies && asBlocks(rules.policies).map((policy) => ({ ...policy, value: numeric(policy.value) }))
  return { ...rules, stabilizationWindowSeconds: rules.stabilizationWindowSeconds ?? 0, policies }
}

function toSpec(type: string, block: Json, warnings: Warning[]): Json {
  const { metric, target_cpu_utilization_percentage: cpu, ...rest } = block
  const spec = toApi(rest)
  const metrics = asBlocks(metric).map((item) => toMetric(item, warnings))
  // A metric or a behavior block makes the provider send v2, which has no such percentage.
  const isV1 = !type.includes('_v2') && metrics.length === 0 && !spec.behavior
  if (cpu !== undefined && isV1) {
    const target = { type: 'Utilization', averageUtilization: numeric(cpu) }
    metrics.push({ type: 'Resource', resource: { name: 'cpu', target } })
  } else if (cpu !== undefined) {
    warnings.push(notice('ignored', 'The provider ignores target_cpu_utilization_percentage here. Use a metric block.'))
  }
  if (spec.minReplicas === 0) warnings.push(notice('ignored', 'The provider turns min_replicas = 0 into 1.'))
  // The v2 resource sends a behavior even when the file has no such block.
  const rules = Object.entries(toRecord(spec.behavior)).map(([direction, value]) => [direction, toRules(value)])
  return {
    ...spec,
    minReplicas: spec.minReplicas || 1,
    metrics: metrics.length > 0 ? metrics : undefined,
    behavior: isV1 ? undefined : Object.fromEntries(rules),
  }
}

function dynamicBlocks(value: unknown): string[] {
  return asBlocks(value).flatMap((block) => [
    ...Object.keys(toRecord(block.dynamic)).map((name) => `dynamic "${name}"`),
    ...Object.entries(block).flatMap(([key, item]) => (key === 'dynamic' ? [] : dynamicBlocks(item))),
  ])
}

function listed(expressions: Iterable<string>): string {
  return [...new Set(expressions)].slice(0, 20).join(', ')
}

/** Undefined, with a warning, if the policy itself needs Terraform to work it out. */
function importResource(
  file: Json,
  text: string,
  [type, label, body]: [string, string, Json],
  warnings: Warning[],
): Autoscaler | undefined {
  const scope = new Scope(file)
  const address = `${type}.${label}`
  const { scale_target_ref: reference, ...policy } = asBlocks(body.spec)[0] ?? {}
  const resolved = toRecord(scope.resolve(policy))
  const unknown = [...scope.unresolved, ...dynamicBlocks(policy)]
  if (unknown.length > 0) {
    const line = text.slice(0, Math.max(text.indexOf(unknown[0]!), 0)).split('\n').length
    const message = `Line ${line}: ${address} depends on what only Terraform can work out: ${listed(unknown)}. Put in the values, or import the module's tfvars.`
    return void warnings.push(notice('unresolved', message))
  }
  const { generateName, ...metadata } = toApi(asBlocks(scope.resolve(body.metadata))[0] ?? {})
  const target = toApi(asBlocks(scope.resolve(reference))[0] ?? {})
  const repeats = ['count', 'for_each'].filter((key) => key in body && body[key] !== 1)
  const name = metadata.name ?? label.toLowerCase().replaceAll('_', '-')
  const remarks = [
    scope.unresolved.length > 0 &&
      notice(
        'unresolved',
        `${address}: left out ${listed(scope.unresolved)}, which only Terraform can work out. A missing name reads "${String(name)}".`,
      ),
    scope.defaults.size > 0 && notice('variable-default', `${address}: took the default of ${listed(scope.defaults)}.`),
    repeats.length > 0 &&
      notice('ignored', `${address}: ${listed(repeats)} is ignored, and one autoscaler is imported.`),
    generateName !== undefined && notice('ignored', `${address}: generate_name is ignored.`),
  ]
  warnings.push(...remarks.filter((remark) => remark !== false))
  const scaleTargetRef = {
    ...target,
    apiVersion: target.apiVersion ?? 'apps/v1',
    name: 'name' in target ? (target.name ?? name) : undefined,
  }
  return checkedAutoscaler(
    { metadata: { ...metadata, name }, spec: { scaleTargetRef, ...toSpec(type, resolved, warnings) } },
    (path) => {
      const start = Math.max(text.search(new RegExp(`"${type}"\\s+"${label.replace(/[^\w-]/g, '.')}"`)), 0)
      return text.slice(0, start).split('\n').length + (lineIn(text.slice(start), path) ?? 1) - 1
    },
  )
}

/** `file` is `text` as the HCL parser gives it. */
export function importTerraform(file: Json, text: string): Imported {
  const warnings: Warning[] = []
  const autoscalers: Autoscaler[] = []
  for (const [type, resources] of Object.entries(toRecord(file.resource))) {
    for (const [label, bodies] of Object.entries(toRecord(resources))) {
      if (!HPA_RESOURCE.test(type)) warnings.push(notice('skipped', `${type}.${label} is not an HPA, and was skipped.`))
      else
        autoscalers.push(
          ...asBlocks(bodies).flatMap((body) => importResource(file, text, [type, label, body], warnings) ?? []),
        )
    }
  }
  const unresolved = warnings.find(({ code }) => code === 'unresolved')
  if (unresolved && autoscalers.length === 0) throw badFile(undefined, unresolved.message)
  return { autoscalers, warnings }
}
