import { beforeAll, expect, test } from 'vitest'
import { namespaceTarget } from '@/lib/core/features/deploy/namespace-target'
import { openStore } from '@/lib/engine/store/store'
import { selfSigned } from '@/sandbox/control-plane/credentials'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, SECRET, service } from '@/test/cluster'
import { consents, hostIn, ingress, route } from '@/test/exposure'

const cluster = connect()
let portal: Awaited<ReturnType<typeof portalFor>>

beforeAll(async () => {
  portal = await portalFor(cluster.kubeconfig)
})

async function exposed(make = ingress) {
  const ns = await cluster.namespace()
  const app = await cluster.create(deployment(ns, 'shop', { replicas: 0 }))
  await cluster.create(service(ns, 'shop'))
  const entry = await cluster.create(make(ns, 'shop'))
  const seen = async (who = portal) => (await who.view('exposure', app)).services[0]!.entries[0]!
  return { ns, entry, target: targetOf(entry), seen }
}

test.concurrent.each([
  ['an Ingress', ingress],
  ['a Route', route],
])('%s serves an uploaded pair, whose key is stored nowhere else', async (_, make) => {
  const { ns, entry, target, seen } = await exposed(make)
  const { cert, key } = await selfSigned(hostIn(ns))
  const both = `Bag Attributes\n${key}\n${cert}`.replace(/\r?\n/g, '\r\n')
  const intent = { type: 'certificate', target, pair: { certificate: both, key: both } }
  const said = [await portal.review(intent), await portal.change(intent)] as const
  expect((await seen()).certificates).toMatchObject([{ state: 'valid', hosts: [hostIn(ns)], selfSigned: true }])
  expect((await portal.review(intent)).steps).toEqual([])
  const stored = await cluster.list(SECRET, ns)
  const text = JSON.stringify([
    said,
    await seen(),
    await portal.view('certificates', entry),
    await openStore('changes').list(),
  ])
  for (const form of [key.split(/\r?\n/)[1]!, stored[0].data['tls.key']]) expect(text).not.toContain(form)

  await portal.undo(said[1])
  expect((await cluster.get(entry)).spec.tls).toBeUndefined()
  expect(await cluster.list(SECRET, ns)).toEqual([])
})

test.concurrent('a wrong key is refused, and another host’s certificate needs consent', async () => {
  const { ns, entry, target, seen } = await exposed()
  const [one, other] = await Promise.all([selfSigned('other.example.com'), selfSigned(hostIn(ns))])
  const upload = (key: string) => ({ type: 'certificate', target, pair: { certificate: one.cert, key } })
  await expect(portal.review(upload(other.key))).rejects.toMatchObject({ status: 400, field: 'pair.key' })
  expect(consents(await portal.change(upload(one.key)))).toEqual(['certificate-mismatch'])
  expect(await seen()).toMatchObject({ certificates: [{ state: 'mismatch' }], dns: [{ value: expect.any(String) }] })

  const stringData = { 'tls.crt': other.cert, 'tls.key': other.key }
  const secret = await cluster.create({
    ...SECRET,
    metadata: { namespace: ns, name: 'right' },
    type: 'kubernetes.io/tls',
    stringData,
  })
  expect((await portal.view('certificates', entry)).secrets).toHaveLength(2)
  await portal.change({ type: 'certificate', target, secret: 'right' })
  expect((await seen()).certificates).toMatchObject([{ state: 'valid' }])
  const rules = [
    {
      apiGroups: ['apps', '', 'networking.k8s.io'],
      resources: ['deployments', 'services', 'ingresses'],
      verbs: ['get', 'list'],
    },
  ]
  const viewer = await portalFor((await cluster.user(ns, rules)).kubeconfig)
  expect((await seen(viewer)).certificates).toEqual([{ state: 'unknown', message: expect.any(String) }])
  await cluster.delete(secret)
  expect((await seen()).certificates).toMatchObject([{ state: 'missing' }])
})

test.concurrent('annotations are edited and put back, and lifting a guard needs consent', async () => {
  const { entry, target, seen } = await exposed()
  const guard = 'nginx.ingress.kubernetes.io/whitelist-source-range'
  await cluster.patch(entry, { metadata: { annotations: { [guard]: '10.0.0.0/8' } } })
  const change = await portal.change({
    type: 'annotate',
    target,
    annotations: { [guard]: null, 'example.com/timeout': 30 },
  })
  expect(consents(change)).toEqual(['loses-access-control'])
  expect((await seen()).annotations).toEqual({ 'example.com/timeout': '30' })
  await portal.undo(change)
  expect((await seen()).annotations).toEqual({ [guard]: '10.0.0.0/8' })
})

test.concurrent('a leftover Service is listed, deleted and put back; one in use needs consent', async () => {
  const { ns } = await exposed()
  const old = await cluster.create(service(ns, 'old'))
  expect((await portal.view('namespace', namespaceTarget(ns))).leftovers).toEqual([targetOf(old)])
  const used = await portal.review({ type: 'delete-service', target: targetOf(service(ns, 'shop')) })
  expect(consents(used)).toEqual(['service-removed'])
  const change = await portal.change({ type: 'delete-service', target: targetOf(old) })
  expect([consents(change), await cluster.find(old)]).toEqual([[], undefined])
  await portal.undo(change)
  expect((await cluster.get(old)).spec.ports).toEqual(old.spec.ports)
})
