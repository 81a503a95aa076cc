import { test } from 'vitest'
import { connect, DEPLOYMENT, deployment, POD, statefulSet, eventually } from '@/test/cluster'

const cluster = connect()

/** Everything that the cluster says about a namespace's apps, as text. */
async function evidence(namespace: string) {
  const types = [POD, DEPLOYMENT, { apiVersion: 'v1', kind: 'Event' }]
  const objects = (await Promise.all(types.map((type) => cluster.list(type, namespace)))).flat()
  return JSON.stringify(objects.map(({ status, message }) => status ?? message))
}

test.concurrent.for([
  ['out-of-memory', /"exitCode":137,"reason":"OOMKilled"/, deployment],
  ['crash-loop', /CrashLoopBackOff/, deployment],
  ['image-pull', /ImagePullBackOff/, deployment],
  ['image-pull', /ImagePullBackOff/, statefulSet],
  ['unschedulable', /0\/\d+ nodes are available/, deployment],
  ['failing-probe', /Readiness probe failed/, deployment],
  ['missing-secret', /CreateContainerConfigError/, deployment],
  ['missing-config-map', /MountVolume.SetUp failed.*configmap/, deployment],
  ['quota', /exceeded quota: app-ration/, deployment],
  ['pod-security', /violates PodSecurity/, deployment],
  ['unbound-volume', /unbound immediate PersistentVolumeClaims/, deployment],
  ['eviction', /"reason":"Evicted"/, deployment],
  ['stuck-rollout', /ProgressDeadlineExceeded/, deployment],
] as const)('%s shows as %s, and is undone', async ([fault, sign, build], { expect }) => {
  const namespace = await cluster.namespace('fault')
  const app = await cluster.create(build(namespace, 'app'))
  await cluster.ready(app)
  await cluster.setDials(app, { fault })
  await eventually(async () => expect(await evidence(namespace)).toMatch(sign))

  await cluster.setDials(app, {})
  await eventually(async () => expect((await cluster.get(app)).spec).toEqual(app.spec))
  await cluster.ready(app, 1)
  await eventually(async () =>
    expect(await cluster.podsOf(app)).toMatchObject([{ status: { containerStatuses: [{ ready: true }] } }]),
  )
})
