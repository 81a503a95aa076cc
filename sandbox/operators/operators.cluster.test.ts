import { describe, test } from 'vitest'
import {
  connect,
  DEPLOYMENT,
  deployment,
  eventually,
  hpaType,
  manifest,
  NOOBAA,
  ROUTE,
  SCALED_OBJECT,
  SERVICE,
  STORAGE_CLUSTER,
  TOWER,
} from '@/test/cluster'

const cluster = connect()
const HPA = hpaType('1.34.3')

describe.concurrent('stand-in operators', () => {
  test('a StorageCluster dictates to its NooBaa, which moves its Services', async ({ expect }) => {
    const namespace = await cluster.namespace('storage')
    const storage = await cluster.create(manifest(STORAGE_CLUSTER, namespace, 'ocs', { spec: {} }))
    const noobaa = { ...NOOBAA, namespace, name: 'noobaa' }
    const s3 = async () => (await cluster.get({ ...SERVICE, namespace, name: 's3' })).spec
    await eventually(() => cluster.patch(noobaa, { spec: { loadBalancerSourceSubnets: { s3: ['192.0.2.0/24'] } } }))
    await eventually(async () =>
      expect(await s3()).toMatchObject({ type: 'LoadBalancer', loadBalancerSourceRanges: ['192.0.2.0/24'] }),
    )

    const multiCloudGateway = { disableLoadBalancerService: true, endpoints: { maxCount: 4 } }
    await cluster.patch(storage, { spec: { multiCloudGateway } })
    await eventually(async () => expect(await s3()).toMatchObject({ type: 'ClusterIP' }))
    await eventually(async () =>
      expect(await cluster.get({ ...HPA, namespace, name: 'noobaa-hpav2' })).toMatchObject({
        spec: { maxReplicas: 4 },
      }),
    )
    await eventually(async () =>
      expect((await cluster.get(noobaa)).status.services.serviceS3).toMatchObject({
        nodePorts: [expect.stringMatching(/:0$/)],
        externalDNS: [`https://s3-${namespace}.apps.example.com:443`],
      }),
    )

    await cluster.patch(noobaa, { spec: { disableLoadBalancerService: false } })
    await eventually(async () =>
      expect(await cluster.get(noobaa)).toMatchObject({ spec: { disableLoadBalancerService: true } }),
    )
  })

  test('Tower sizes its task pods from text, and keeps one web pod', async ({ expect }) => {
    const namespace = await cluster.namespace('tower')
    const spec = { tower_task_replicas: '2', tower_ingress_type: 'route' }
    await cluster.create(manifest(TOWER, namespace, 't', { spec }))
    await cluster.ready({ ...DEPLOYMENT, namespace, name: 't-tower-task' }, 2)
    await cluster.ready({ ...DEPLOYMENT, namespace, name: 't-tower-web' }, 1)
    await eventually(async () =>
      expect(await cluster.get({ ...ROUTE, namespace, name: 't' })).toMatchObject({
        spec: { tls: { termination: 'edge' } },
      }),
    )
  })

  test('KEDA keeps its HPA, and deletes it while paused', async ({ expect }) => {
    const namespace = await cluster.namespace('keda')
    const app = await cluster.create(deployment(namespace, 'app'))
    const triggers = [{ type: 'prometheus', metadata: { threshold: '10' } }]
    const spec = { scaleTargetRef: { name: 'app' }, maxReplicaCount: 3, triggers }
    const scaled = await cluster.create(manifest(SCALED_OBJECT, namespace, 'app', { spec }))
    const hpa = { ...HPA, namespace, name: 'keda-hpa-app' }
    const pause = (replicas: string | null) =>
      cluster.patch(scaled, { metadata: { annotations: { 'autoscaling.keda.sh/paused-replicas': replicas } } })
    await eventually(() => cluster.patch(hpa, { spec: { maxReplicas: 9 } }))
    await eventually(async () => expect(await cluster.get(hpa)).toMatchObject({ spec: { maxReplicas: 3 } }))
    await pause('0')
    await cluster.ready(app, 0)
    expect(await cluster.find(hpa)).toBeUndefined()
    await cluster.setDials(app, { load: 20 })
    await pause(null)
    await cluster.ready(app, 2)
  })
})
