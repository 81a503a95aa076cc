import { expect, onTestFinished, test } from 'vitest'
import { INGRESS, ROUTE } from '@/lib/core/model/entry-kinds'
import { DEPLOYMENT, HPA, NAMESPACE, POD, qualifiedName } from '@/lib/core/model/kinds'
import { callerFor } from '@/test/caller'
import { connect, startTestSandbox } from '@/test/cluster'
import { startProxy } from '@/test/proxy'
import { discover, findResource, resourcePath } from './discovery'

const cluster = connect()

async function proxied(kubeconfig: string) {
  const proxy = await startProxy(kubeconfig)
  onTestFinished(proxy.close)
  return { proxy, caller: await callerFor(proxy.kubeconfig) }
}

test('a current cluster is read in three calls, once', async () => {
  const { proxy, caller } = await proxied(cluster.kubeconfig)
  const [{ minor, version, resources }] = await Promise.all([discover(caller), discover(caller)])
  await discover(caller)
  expect(proxy.requests).toHaveLength(3)
  expect([minor, version]).toEqual([34, '1.34.3'])
  expect(new Set(resources.map(qualifiedName)).size).toBe(resources.length)
  expect(findResource(resources, HPA)?.apiVersion).toBe('autoscaling/v2')
  expect(findResource(resources, DEPLOYMENT)).toMatchObject({
    plural: 'deployments',
    subresources: ['scale', 'status'],
  })

  const [pods, namespaces, deployments] = [POD, NAMESPACE, DEPLOYMENT].map((kind) => findResource(resources, kind)!)
  expect(resourcePath(pods)).toBe('/api/v1/pods')
  expect(resourcePath(namespaces, 'ignored', 'a?b')).toBe('/api/v1/namespaces/a%3Fb')
  expect(resourcePath(deployments, 'a', 'b', 'scale')).toBe('/apis/apps/v1/namespaces/a/deployments/b/scale')
  for (const name of ['', '..', 'a/b']) expect(() => resourcePath(pods, 'a', name)).toThrow(/not the name/)
})

test('1.18 gives the best versions that it has, and a broken group hides no others', async () => {
  const old = await startTestSandbox({ version: '1.18.8', standIns: false })
  onTestFinished(old.stop)
  const { proxy, caller } = await proxied(old.kubeconfig)
  proxy.answer(/route\.openshift\.io\/v1$/, { status: 503 }, Infinity)
  const { minor, resources } = await discover(caller)
  expect(minor).toBe(18)
  expect(findResource(resources, HPA)?.apiVersion).toBe('autoscaling/v2beta2')
  expect(resources.filter(({ kind }) => kind === INGRESS.kind)).toMatchObject([
    { apiVersion: 'networking.k8s.io/v1beta1' },
  ])
  expect(findResource(resources, DEPLOYMENT)?.subresources).toEqual(['scale', 'status'])
  expect(findResource(resources, ROUTE)).toBeUndefined()
})

test('a failure is not kept', async () => {
  const { proxy, caller } = await proxied(cluster.kubeconfig)
  proxy.answer(/^GET \/apis$/, { status: 200, body: '<html>Log in to the guest network</html>' })
  await expect(discover(caller)).rejects.toThrow(/answers, but not as Kubernetes does/)
  expect((await discover(caller)).minor).toBe(34)
})
