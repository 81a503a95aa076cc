import { describe, test } from 'vitest'
import { findCondition } from '@/lib/core/model/objects'
import { awx, connect, DEPLOYMENT, deployment, eventually, ingressType, ROUTE, SERVICE } from '@/test/cluster'

const cluster = connect()

async function install(spec: object, operatorImage?: string) {
  const namespace = await cluster.namespace('awx')
  if (operatorImage) await cluster.create(deployment(namespace, 'operator', { image: operatorImage, replicas: 0 }))
  const resource = await cluster.create(awx(namespace, 'awx', { spec }))
  const web = { ...DEPLOYMENT, namespace, name: 'awx-web' }
  const condition = (type: string) =>
    eventually(async () => findCondition(await cluster.get(resource), type)?.status === 'True')
  await condition('Successful')
  return {
    namespace,
    resource,
    web,
    condition,
    edit: (changes: object) => cluster.patch(resource, { spec: changes }),
    replicas: async () => (await cluster.get(web)).spec.replicas,
    /** Waits for a run that ends after this call. */
    async anotherRun() {
      await cluster.setStatus(resource, { conditions: null })
      await cluster.patch(resource, { metadata: { annotations: { run: String(Math.random()) } } })
      await condition('Successful')
    },
  }
}

describe.concurrent('the AWX operator', () => {
  test('owns its children without being their controller, and reverts edits to them', async ({ expect }) => {
    const { namespace, resource, web, replicas } = await install({ web_replicas: 2 })
    const { metadata } = await cluster.ready(web, 2)
    await cluster.ready({ ...DEPLOYMENT, namespace, name: 'awx-task' }, 1)
    const { apiVersion, kind } = resource
    expect(metadata.ownerReferences).toEqual([{ apiVersion, kind, name: 'awx', uid: resource.metadata.uid }])
    await cluster.patch(web, { spec: { replicas: 1 } })
    await eventually(async () => expect(await replicas()).toBe(2))
  })

  test('on 2.0, a count of 0 drops to 1 once and is then left alone', async ({ expect }) => {
    const { resource, web, edit, replicas, anotherRun } = await install({ replicas: 2 }, 'awx-operator:2.0.0')
    expect((await cluster.get(resource)).metadata.labels['app.kubernetes.io/operator-version']).toBe('2.0.0')
    await edit({ replicas: 0 })
    await eventually(async () => expect(await replicas()).toBe(1))
    await cluster.patch(web, { spec: { replicas: 3 } })
    await anotherRun()
    expect(await replicas()).toBe(3)
  })

  test('auto_upgrade: false freezes everything', async ({ expect }) => {
    const { edit, replicas, anotherRun } = await install({ auto_upgrade: false })
    await edit({ replicas: 2 })
    await anotherRun()
    expect(await replicas()).toBe(1)
  })

  test('leaves the old entry point, and fails to leave LoadBalancer while https is set', async ({ expect }) => {
    const exposed = { ingress_type: 'ingress', service_type: 'LoadBalancer', loadbalancer_protocol: 'https' }
    const { namespace, edit, condition } = await install(exposed)
    await edit({ ingress_type: 'Route' })
    await eventually(() => cluster.get({ ...ROUTE, namespace, name: 'awx' }))
    expect(await cluster.find({ ...ingressType('1.34.3'), namespace, name: 'awx-ingress' })).toBeDefined()

    const type = async () => (await cluster.get({ ...SERVICE, namespace, name: 'awx-service' })).spec.type
    await edit({ service_type: 'ClusterIP' })
    await condition('Failure')
    expect(await type()).toBe('LoadBalancer')
    await edit({ loadbalancer_protocol: 'http' })
    await eventually(async () => expect(await type()).toBe('ClusterIP'))
  })

  test('fails while the dial says so, and its CRD prunes the message', async ({ expect }) => {
    const { resource, web, condition } = await install({})
    await cluster.setDials(web, { fault: 'operator-failure' })
    await condition('Failure')
    expect(findCondition(await cluster.get(resource), 'Failure')).not.toHaveProperty('message')
    await cluster.setDials(web, {})
    await condition('Successful')
  })
})
