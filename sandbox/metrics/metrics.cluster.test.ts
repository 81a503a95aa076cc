import { test } from 'vitest'
import { connect, deployment, hpa, eventually } from '@/test/cluster'

const cluster = connect()
const target = { type: 'AverageValue', averageValue: '50' }
const utilization = { name: 'cpu', target: { type: 'Utilization', averageUtilization: 50 } }
const metric = { name: 'requests_per_second' }

test.concurrent.for([
  { type: 'Resource', resource: utilization },
  { type: 'ContainerResource', containerResource: { ...utilization, container: 'app' } },
  { type: 'Pods', pods: { metric, target } },
  { type: 'Object', object: { metric, target, describedObject: { apiVersion: 'v1', kind: 'Service', name: 'app' } } },
  { type: 'External', external: { metric, target } },
])('the real controller scales on a $type metric', async (source, { expect }) => {
  const namespace = await cluster.namespace()
  const app = await cluster.create(deployment(namespace, 'app'))
  await cluster.ready(app)
  await cluster.setDials(app, { load: 100 })
  await cluster.create(hpa(namespace, 'app', { spec: { metrics: [source] } }))
  await cluster.ready(app, 2)
  const usage = async () => {
    const { items } = await cluster.request('GET', `/apis/metrics.k8s.io/v1beta1/namespaces/${namespace}/pods`)
    return items.map((item: any) => item.containers[0].usage)
  }
  await eventually(async () => expect(await usage()).toEqual(Array(2).fill({ cpu: '50000000n', memory: '32768Ki' })))
})
