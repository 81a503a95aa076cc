import { expect, test } from 'vitest'
import { awx, connect, DEPLOYMENT } from '@/test/cluster'

const cluster = connect()

test('installs AWX', async () => {
  const namespace = await cluster.namespace()
  await cluster.create(awx(namespace, 'awx', { spec: { web_replicas: 2 } }))
  const web = await cluster.ready({ ...DEPLOYMENT, namespace, name: 'awx-web' }, 2)
  expect(web.metadata.ownerReferences[0].controller).toBeUndefined()
  await cluster.ready({ ...DEPLOYMENT, namespace, name: 'awx-task' }, 1)
  await cluster.user(namespace, [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }])
})
