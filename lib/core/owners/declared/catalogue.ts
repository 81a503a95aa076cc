import type { Owner } from '@/lib/core/model/owner'
import { declareOwner } from './declared-owner'
import { checkOwnerFile, type OwnerFileInput } from './owner-file'

type Entry = Omit<OwnerFileInput, 'format'> & { plural: string }

const SPEC = { replicas: '/spec/replicas', image: '/spec/image', resources: '/spec/resources' }
const VOLUME = '/spec/storage/volumeClaimTemplate'

// No image: the operator also derives its flags from spec.version, so the two must move together.
const MONITORING = { replicas: SPEC.replicas, resources: SPEC.resources }

const PROMETHEUS = {
  ...MONITORING,
  container: 'prometheus',
  // Its /scale counts shards.
  scale: false,
  scaleDown: {
    unless: VOLUME,
    warn: 'This Prometheus has no persistent volume, so the samples of the pods that go are lost.',
  },
}

const STRIMZI_PAUSE = { path: '/metadata/annotations/strimzi.io~1pause-reconciliation', is: true }

const ECK_PAUSE = [
  { path: '/metadata/annotations/eck.k8s.elastic.co~1managed', is: false },
  { path: '/metadata/annotations/eck.k8s.elastic.co~1pause-orchestration', is: true },
]

const ECK_SERVICE = {
  type: '/spec/http/service/spec/type',
  sourceRanges: '/spec/http/service/spec/loadBalancerSourceRanges',
}

const COLLECTOR = {
  ...SPEC,
  name: 'collector',
  container: 'otc-container',
  scale: true,
  locked: { when: '/spec/autoscaler', why: 'Its operator autoscales it: edit spec.autoscaler instead.' },
}

const ENTRIES: Entry[] = [
  {
    group: 'monitoring.coreos.com',
    kind: 'Prometheus',
    plural: 'prometheuses',
    paused: '/spec/paused',
    components: [
      { ...PROMETHEUS, name: 'prometheus', workload: { kind: 'StatefulSet', name: 'prometheus-${name}' } },
      { ...PROMETHEUS, name: 'shard-*', workload: { kind: 'StatefulSet', name: 'prometheus-${name}-shard-*' } },
    ],
  },
  {
    group: 'monitoring.coreos.com',
    kind: 'Alertmanager',
    plural: 'alertmanagers',
    paused: '/spec/paused',
    components: [
      {
        ...MONITORING,
        name: 'alertmanager',
        workload: { kind: 'StatefulSet', name: 'alertmanager-${name}' },
        container: 'alertmanager',
        scale: true,
        scaleDown: {
          below: 1,
          unless: VOLUME,
          warn: 'This Alertmanager has no persistent volume, so its silences are lost with its last pod.',
        },
      },
    ],
  },
  {
    group: 'postgresql.cnpg.io',
    kind: 'Cluster',
    plural: 'clusters',
    paused: [
      { path: '/metadata/annotations/cnpg.io~1reconciliationLoop', is: 'disabled' },
      { path: '/metadata/annotations/cnpg.io~1hibernation', is: 'on' },
    ],
    components: [
      {
        name: 'postgres',
        pods: { 'cnpg.io/cluster': '${name}', 'cnpg.io/podRole': 'instance' },
        container: 'postgres',
        replicas: '/spec/instances',
        image: '/spec/imageName',
        resources: SPEC.resources,
        minimum: 1,
        scale: true,
        scaleDown: [
          { upTo: '/spec/maxSyncReplicas', refuse: 'The operator keeps more instances than spec.maxSyncReplicas.' },
          {
            below: 2,
            warn: 'The operator deletes the standbys with their volumes. That leaves one copy of the data, and nothing to fail over to.',
          },
          {
            warn: 'The operator deletes the standbys that go, with their volumes. Writes stall if too few remain for synchronous replication.',
          },
        ],
      },
    ],
  },
  {
    group: 'postgresql.cnpg.io',
    kind: 'Pooler',
    plural: 'poolers',
    components: [
      {
        name: 'pgbouncer',
        workload: { kind: 'Deployment', name: '${name}' },
        replicas: '/spec/instances',
        scale: true,
      },
    ],
    services: [{ name: '${name}', type: '/spec/serviceTemplate/spec/type' }],
  },
  {
    group: 'kafka.strimzi.io',
    kind: 'KafkaNodePool',
    plural: 'kafkanodepools',
    components: [
      {
        name: 'nodes',
        pods: { 'strimzi.io/pool-name': '${name}' },
        container: 'kafka',
        replicas: SPEC.replicas,
        resources: SPEC.resources,
        scale: true,
        scaleDown: {
          losesData: true,
          warn: 'Move the partitions off the brokers that go first: the operator holds back while they have any, and if that check is off their data is lost. Removing controllers can lose the quorum.',
        },
      },
    ],
  },
  {
    group: 'kafka.strimzi.io',
    kind: 'KafkaConnect',
    plural: 'kafkaconnects',
    paused: STRIMZI_PAUSE,
    components: [
      {
        ...SPEC,
        name: 'connect',
        pods: { 'strimzi.io/kind': 'KafkaConnect', 'strimzi.io/name': '${name}-connect' },
        scale: true,
      },
    ],
  },
  {
    group: 'kafka.strimzi.io',
    kind: 'KafkaBridge',
    plural: 'kafkabridges',
    paused: STRIMZI_PAUSE,
    components: [{ ...SPEC, name: 'bridge', workload: { kind: 'Deployment', name: '${name}-bridge' }, scale: true }],
  },
  {
    group: 'rabbitmq.com',
    kind: 'RabbitmqCluster',
    plural: 'rabbitmqclusters',
    paused: { path: '/metadata/labels/rabbitmq.com~1pauseReconciliation', is: true },
    components: [
      {
        ...SPEC,
        name: 'server',
        workload: { kind: 'StatefulSet', name: '${name}-server' },
        container: 'rabbitmq',
        resumeAt: '/metadata/annotations/rabbitmq.com~1before-zero-replicas-configured',
        scaleDown: [
          {
            below: 1,
            warn: 'Messages that are not on disk are lost, and the cluster can come back only at its present size. Older operators refuse to stop a cluster.',
          },
          { refuse: 'The RabbitMQ operator does not remove nodes from a cluster.' },
        ],
      },
    ],
    services: [{ name: '${name}', type: '/spec/service/type' }],
  },
  {
    group: 'elasticsearch.k8s.elastic.co',
    kind: 'Elasticsearch',
    plural: 'elasticsearches',
    paused: ECK_PAUSE,
    components: [
      {
        each: '/spec/nodeSets',
        name: '${item.name}',
        workload: { kind: 'StatefulSet', name: '${name}-es-${item.name}' },
        replicas: '/spec/nodeSets/${index}/count',
        // At 0 the operator deletes the node set with its volumes, so it would not start again as it was.
        minimum: 1,
        scaleDown: {
          warn: 'The operator moves the shards off the nodes that go, waits if the others have no room, and deletes their volumes. With fewer than three master nodes, losing one loses the quorum.',
        },
      },
    ],
    services: [{ name: '${name}-es-http', ...ECK_SERVICE }],
  },
  {
    group: 'kibana.k8s.elastic.co',
    kind: 'Kibana',
    plural: 'kibanas',
    paused: ECK_PAUSE,
    components: [
      { name: 'kibana', workload: { kind: 'Deployment', name: '${name}-kb' }, replicas: '/spec/count', scale: true },
    ],
    services: [{ name: '${name}-kb-http', ...ECK_SERVICE }],
  },
  {
    group: 'k8s.keycloak.org',
    kind: 'Keycloak',
    plural: 'keycloaks',
    components: [
      {
        ...SPEC,
        name: 'keycloak',
        workload: { kind: 'StatefulSet', name: '${name}' },
        container: 'keycloak',
        replicas: '/spec/instances',
        scale: true,
        scaleDown: { below: 1, warn: 'Sessions that Keycloak keeps only in memory are lost with its last pod.' },
      },
    ],
  },
  {
    group: 'grafana.integreatly.org',
    kind: 'Grafana',
    plural: 'grafanas',
    paused: '/spec/suspend',
    components: [
      {
        name: 'grafana',
        when: { path: '/spec/external', is: null },
        workload: { kind: 'Deployment', name: '${name}-deployment' },
        replicas: '/spec/deployment/spec/replicas',
        scale: true,
        scaleDown: {
          below: 1,
          unless: '/spec/config/database',
          warn: 'Unless its data is on a persistent volume, whatever was made by hand in Grafana is lost with its last pod.',
        },
      },
    ],
    services: [
      {
        name: '${name}-service',
        type: '/spec/service/spec/type',
        sourceRanges: '/spec/service/spec/loadBalancerSourceRanges',
      },
    ],
  },
  {
    group: 'opentelemetry.io',
    kind: 'OpenTelemetryCollector',
    plural: 'opentelemetrycollectors',
    paused: { path: '/spec/managementState', is: 'unmanaged' },
    components: [
      {
        ...COLLECTOR,
        when: { path: '/spec/mode', is: ['deployment', null] },
        workload: { kind: 'Deployment', name: '${name}-collector' },
      },
      {
        ...COLLECTOR,
        when: { path: '/spec/mode', is: 'statefulset' },
        workload: { kind: 'StatefulSet', name: '${name}-collector' },
      },
      {
        ...COLLECTOR,
        when: { path: '/spec/mode', is: 'daemonset' },
        workload: { kind: 'DaemonSet', name: '${name}-collector' },
        replicas: undefined,
      },
    ],
  },
]

/** The operators that Trimtab knows as data. A file in --owners for the same kind takes an entry's place. */
export const CATALOGUE: Owner[] = ENTRIES.map((entry) =>
  declareOwner({ file: checkOwnerFile({ format: 1, ...entry }), origin: 'catalogue', source: 'the catalogue' }),
)
