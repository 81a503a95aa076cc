import { badFile } from '@/lib/core/model/files'
import { isResource } from '@/lib/core/features/autoscaling/metrics'
import { type Direction, DIRECTIONS, type MetricType, SOURCES } from '@/lib/core/features/autoscaling/spec'
import { notice, type Warning } from '@/lib/core/model/plan'
import { valueAt } from '@/lib/core/model/pointer'
import { checkedAutoscaler, type Imported } from './checked'
import { chooseTarget, type Json, lineIn, numeric, textMap, toRecord } from './hcl-values'

export const MODULE_INPUTS = ['podResourceType', 'podResourceTypeConfig', 'consistency', 'horizontalPodAutoscaler']
export const MODULE_KINDS = new Map([
  ['deployment', 'Deployment'],
  ['statefulset', 'StatefulSet'],
])

/** The module's defaults, which are not those of Kubernetes. */
const MODULE_RULES = {
  scaleUp: { selectPolicy: 'Max', policies: [{ value: 100, periodSeconds: 15 }] },
  scaleDown: { selectPolicy: 'Min', policies: [{ value: 25, periodSeconds: 60 }] },
}
const MODULE_WINDOW = 300
const MODULE_UTILIZATION = 75

class Inputs {
  readonly warnings: Warning[] = []

  constructor(private readonly text: string) {}

  /** Terraform drops the attributes that a variable's type lacks, so a misspelt one would pass unseen. */
  object(value: unknown, name: string, known: string[]): Json {
    if (typeof (value ?? {}) !== 'object' || Array.isArray(value)) this.refuse(name, 'must be an object, { … }')
    for (const key of Object.keys(toRecord(value)).filter((other) => !known.includes(other))) {
      this.warnings.push(notice('ignored', `The module does not read "${key}" in ${name}, so it is left out.`))
    }
    return toRecord(value)
  }

  list(value: unknown, name: string): unknown[] {
    return Array.isArray(value) ? value : this.refuse(name, 'must be a list, [ … ]')
  }

  refuse(name: string, rule: string): never {
    throw badFile(lineIn(this.text, name.split('.')), `${name} ${rule}.`, name)
  }
}

function toMetric(value: unknown, inputs: Inputs): Json {
  const entry = inputs.object(value, 'metrics', ['type', 'name', 'describedObject', 'metric', 'target'])
  if (!Object.hasOwn(SOURCES, String(entry.type)) || entry.type === 'ContainerResource') {
    inputs.refuse('metrics', `has type "${String(entry.type)}"; the module takes Resource, Pods, Object and External`)
  }
  const type = entry.type as MetricType
  const given = inputs.object(entry.target, 'target', ['type', 'averageValue', 'averageUtilization', 'value'])
  const targetType = given.type ?? 'Utilization'
  const unlessZero = (amount: unknown): unknown => (numeric(amount) === 0 ? undefined : amount)
  const averageUtilization = unlessZero(
    given.averageUtilization ?? (targetType === 'Utilization' ? MODULE_UTILIZATION : 0),
  )
  const amounts = { averageUtilization, averageValue: unlessZero(given.averageValue), value: given.value }
  const target = chooseTarget(type, { type: targetType, ...amounts }, inputs.warnings)
  if (isResource(type)) return { type, resource: { name: entry.name, target } }

  const metric = inputs.object(
    entry.metric,
    'metric',
    type === 'Object' ? ['name', 'selector', 'matchLabels'] : ['matchLabels'],
  )
  const matchLabels = textMap(valueAt(metric, '/selector/matchLabels') ?? metric.matchLabels)
  const source = {
    metric: { name: (type === 'Object' && metric.name) || entry.name, selector: matchLabels && { matchLabels } },
    target,
  }
  if (type !== 'Object') return { type, [SOURCES[type].key]: source }
  inputs.warnings.push(
    notice(
      'object-metric',
      `The module's variable cannot hold an Object metric's name, so its plan fails. Check the metric on "${String(entry.name)}".`,
    ),
  )
  const { apiVersion, kind } = inputs.object(entry.describedObject, 'describedObject', ['apiVersion', 'kind'])
  return { type, object: { describedObject: { apiVersion, kind, name: entry.name }, ...source } }
}

function toRules(value: unknown, direction: Direction, inputs: Inputs): Json {
  const rules = inputs.object(value, direction, ['stabilizationWindowSeconds', 'selectPolicy', 'policies'])
  return {
    stabilizationWindowSeconds: numeric(rules.stabilizationWindowSeconds ?? MODULE_WINDOW),
    selectPolicy: rules.selectPolicy ?? MODULE_RULES[direction].selectPolicy,
    policies: inputs.list(rules.policies ?? MODULE_RULES[direction].policies, `${direction}.policies`).map((item) => {
      const policy = inputs.object(item, `${direction}.policies`, ['type', 'value', 'periodSeconds'])
      return {
        type: policy.type ?? 'Percent',
        value: numeric(policy.value),
        periodSeconds: numeric(policy.periodSeconds),
      }
    }),
  }
}

function none(why: string): Imported {
  return { autoscalers: [], warnings: [notice('no-autoscaler', `The module makes no autoscaler, because ${why}.`)] }
}

/** The HPA that the module would make from these values. */
export function importTfvars(values: Json, text: string): Imported {
  const inputs = new Inputs(text)
  const hpa = inputs.object(values.horizontalPodAutoscaler, 'horizontalPodAutoscaler', [
    'enabled',
    'metrics',
    'behavior',
  ])
  if (!/^(true|false)$/.test(String(hpa.enabled ?? false)))
    inputs.refuse('horizontalPodAutoscaler.enabled', 'must be true or false')
  if (String(hpa.enabled) !== 'true') return none('horizontalPodAutoscaler.enabled is not true')
  const type = String(values.podResourceType ?? inputs.refuse('podResourceType', 'is missing'))
  const kind = MODULE_KINDS.get(type.trim().toLowerCase())
  if (!kind) return none(`podResourceType is "${type}" and not "deployment" or "statefulset"`)
  if (!MODULE_KINDS.has(type))
    inputs.warnings.push(
      notice('spelling', `The module needs podResourceType = "${kind.toLowerCase()}", not "${type}".`),
    )
  const bound = (key: string): number => {
    const count = numeric(toRecord(values.podResourceTypeConfig)[key])
    return typeof count === 'number' ? count : inputs.refuse(`podResourceTypeConfig.${key}`, 'must be a whole number')
  }
  const [min, maxReplicas] = [bound('minReplicas'), bound('maxReplicas')]
  if (min >= maxReplicas) return none(`minReplicas (${min}) is not below maxReplicas (${maxReplicas})`)
  if (min === 0) inputs.warnings.push(notice('ignored', 'The provider turns minReplicas = 0 into 1.'))

  const { namespace, namespaceUniqueName } = toRecord(valueAt(values, '/consistency/hard'))
  if (!namespaceUniqueName)
    inputs.warnings.push(notice('no-name', 'consistency.hard.namespaceUniqueName is missing, so the name reads "app".'))
  const name = namespaceUniqueName || 'app'
  const behavior = inputs.object(hpa.behavior, 'behavior', [...DIRECTIONS])
  const spec = {
    scaleTargetRef: { apiVersion: 'apps/v1', kind, name },
    minReplicas: min || 1,
    maxReplicas,
    metrics: inputs
      .list(hpa.metrics ?? [{ type: 'Resource', name: 'cpu' }], 'metrics')
      .map((entry) => toMetric(entry, inputs)),
    behavior: Object.fromEntries(
      DIRECTIONS.map((direction) => [direction, toRules(behavior[direction], direction, inputs)]),
    ),
  }
  const metadata = { name, namespace, labels: textMap(valueAt(values, '/consistency/soft/labels')) }
  // The file has no level for the metric's source, such as `resource`.
  const lineOf = (path: string[]): number | undefined =>
    lineIn(
      text,
      path.filter((_, depth) => path[1] !== 'metrics' || depth !== 3),
    )
  return { autoscalers: [checkedAutoscaler({ metadata, spec }, lineOf)], warnings: inputs.warnings }
}
