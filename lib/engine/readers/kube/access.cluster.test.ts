import { expect, onTestFinished, test, vi } from 'vitest'
import { DEPLOYMENT, POD } from '@/lib/core/model/kinds'
import { callerFor, changeSettings } from '@/test/caller'
import { connect } from '@/test/cluster'
import { startProxy } from '@/test/proxy'
import { ACCESS_TTL_MS, can } from './access'
import { listNamespaces } from './namespaces'

const cluster = connect()
const READ_PODS = { apiGroups: [''], resources: ['pods'], verbs: ['get', 'list', 'watch'] }

test('someone who may only patch deployments/scale can do exactly that', async () => {
  const namespace = await cluster.namespace()
  const user = await cluster.user(namespace, [
    { apiGroups: ['apps'], resources: ['deployments/scale'], verbs: ['patch'] },
  ])
  const caller = await callerFor(user.kubeconfig)
  const scale = { verb: 'patch', kind: DEPLOYMENT, namespace, subresource: 'scale' } as const
  const others = [
    { subresource: undefined },
    { namespace: 'default' },
    { namespace: undefined },
    { kind: { group: 'example.com', kind: 'Absent' } },
  ]
  expect(await can(caller, scale)).toBe(true)
  for (const other of others) expect(await can(caller, { ...scale, ...other })).toBe(false)
})

test('an answer is asked for once, lasts a short while, and is never guessed', async () => {
  const namespace = await cluster.namespace()
  const user = await cluster.user(namespace, [READ_PODS])
  const proxy = await startProxy(user.kubeconfig)
  onTestFinished(proxy.close)
  const caller = await callerFor(proxy.kubeconfig)
  const ask = () => can(caller, { verb: 'list', kind: POD, namespace })
  expect(await Promise.all([ask(), ask(), ask()])).toEqual([true, true, true])
  expect(proxy.requests.filter(({ method }) => method === 'POST')).toHaveLength(1)

  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  await user.revoke()
  proxy.down()
  vi.setSystemTime(Date.now() + ACCESS_TTL_MS + 1)
  await expect(ask()).rejects.toMatchObject({ code: 'unreachable' })
  await proxy.up()
  await expect.poll(ask).toBe(false)
})

test("auth-01: a user of one namespace is offered the context's, and those of --namespace", async () => {
  const namespace = await cluster.namespace()
  const caller = await callerFor((await cluster.user(namespace, [READ_PODS])).kubeconfig)
  expect(await listNamespaces(caller)).toEqual({ names: [namespace], all: false })
  const unnamed = { ...caller, defaultNamespace: undefined }
  expect(await listNamespaces(unnamed)).toEqual({ names: [], all: false })
  onTestFinished(changeSettings({ namespaces: [namespace] }))
  expect(await listNamespaces(unnamed)).toEqual({ names: [namespace], all: false })
  expect(await listNamespaces(await callerFor(cluster.kubeconfig))).toEqual({
    names: expect.arrayContaining([namespace, 'default']),
    all: true,
  })
})

test('in a team, namespaces come from RoleBindings, with one review for each', async () => {
  const [byUser, byGroup, withoutPods] = await Promise.all(['a', 'b', 'c'].map((prefix) => cluster.namespace(prefix)))
  const [user, group] = [`oidc:user-${byUser}`, `oidc:group-${byUser}`]
  await cluster.grant({ kind: 'User', name: user }, byUser, [READ_PODS])
  await cluster.grant({ kind: 'Group', name: group }, byGroup, [READ_PODS])
  await cluster.grant({ kind: 'Group', name: group }, withoutPods, [{ ...READ_PODS, resources: ['services'] }])
  const proxy = await startProxy(cluster.kubeconfig)
  onTestFinished(proxy.close)
  const watcher = await callerFor(proxy.kubeconfig)
  const caller = {
    ...watcher,
    user,
    groups: [group],
    key: user,
    impersonate: true,
    watcher,
    defaultNamespace: undefined,
  }
  expect(await listNamespaces(caller)).toEqual({ names: [byUser, byGroup], all: false })
  expect(proxy.requests.filter(({ body }) => body.includes('"namespace"'))).toHaveLength(3)
})
