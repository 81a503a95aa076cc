import { expect, test } from 'vitest'
import { planScaling } from '@/lib/core/features/scaling/plan-scaling'
import { kindOf } from '@/lib/core/model/kinds'
import { factsOf } from '@/test/listed-facts'

const resource =
  (apiVersion: string, kind: string) =>
  (spec: object, metadata = {}) => ({
    apiVersion,
    kind,
    metadata: { namespace: 'a', name: 'x', uid: 'x', ...metadata },
    spec,
  })
const rabbit = resource('rabbitmq.com/v1beta1', 'RabbitmqCluster')
const postgres = resource('postgresql.cnpg.io/v1', 'Cluster')
const elastic = resource('elasticsearch.k8s.elastic.co/v1', 'Elasticsearch')
const prometheus = resource('monitoring.coreos.com/v1', 'Prometheus')
const pool = resource('kafka.strimzi.io/v1', 'KafkaNodePool')
const collector = resource('opentelemetry.io/v1beta1', 'OpenTelemetryCollector')
const nodeSets = [
  { name: 'master', count: 3 },
  { name: 'data', count: 4 },
]
const wasThree = { annotations: { 'rabbitmq.com/before-zero-replicas-configured': '3' } }

/** The counts written and the consent asked for, or the refusal's code. */
function outcome(object, wish, component?: string) {
  const resources = [
    { ...kindOf(object), apiVersion: object.apiVersion, plural: '', namespaced: true, subresources: [] },
  ]
  const target = { kind: object.kind, namespace: 'a', name: 'x' }
  try {
    const { steps, warnings } = planScaling({ ...factsOf([object]), resources }, { target, wish, component })
    const edits = steps.flatMap((step) => (step.verb === 'patch' ? Object.entries(step.edits) : []))
    const counts = edits.filter(([path]) => path.startsWith('/spec')).map((edit) => edit.join('='))
    return [...counts, ...warnings.filter(({ needsConsent }) => needsConsent).map(({ code }) => code)].join(' ')
  } catch (error: any) {
    return error.code ?? error
  }
}

test.for([
  ['RabbitMQ grows', rabbit({ replicas: 3 }), 5, '/spec/replicas=5'],
  ['RabbitMQ does not shrink', rabbit({ replicas: 3 }), 2, 'operator-refuses'],
  ['RabbitMQ stops with consent', rabbit({ replicas: 3 }), 'stop', '/spec/replicas=0 scale-down'],
  ['RabbitMQ starts at the size it had', rabbit({ replicas: 0 }, wasThree), 'start', '/spec/replicas=3'],
  ['RabbitMQ starts at no other', rabbit({ replicas: 0 }, wasThree), 1, 'operator-refuses'],
  ['Postgres shrinks with consent', postgres({ instances: 3 }), 2, '/spec/instances=2 scale-down'],
  ['Postgres keeps its synchronous standbys', postgres({ instances: 3, maxSyncReplicas: 2 }), 2, 'operator-refuses'],
  ['Postgres does not stop', postgres({ instances: 3 }), 'stop', 'below-minimum'],
  ['a Kafka pool may lose data', pool({ replicas: 3 }), 2, '/spec/replicas=2 data-loss'],
  ['Prometheus without a volume loses samples', prometheus({ replicas: 2 }), 1, '/spec/replicas=1 scale-down'],
  [
    'Prometheus with one does not',
    prometheus({ replicas: 2, storage: { volumeClaimTemplate: {} } }),
    1,
    '/spec/replicas=1',
  ],
  ['a paused Prometheus would not act', prometheus({ paused: true }), 2, 'paused'],
  ['a collector that autoscales itself is left to it', collector({ autoscaler: {} }), 2, 'operator-refuses'],
  ['a collector on each node has no count', collector({ mode: 'daemonset' }), 2, 'not-scalable'],
] as const)('%s', ([, object, wish, expected]) => {
  expect(outcome(object, wish)).toBe(expected)
})

test('each node set of an Elasticsearch is a component', () => {
  expect(outcome(elastic({ nodeSets }), 5, 'data')).toBe('/spec/nodeSets/1/count=5')
  expect(outcome(elastic({ nodeSets }), 2, 'master')).toBe('/spec/nodeSets/0/count=2 scale-down')
  expect(outcome(elastic({ nodeSets }), 2, 'warm')).toBe('bad-component')
})
