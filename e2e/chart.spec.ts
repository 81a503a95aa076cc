import { dirname, join } from 'node:path'
import { parse } from 'yaml'
import { DEPLOYMENT } from '../test/cluster'
import { containerOf, helm, installChart } from './support/chart'
import { expect, test } from './support/test'

const publicUrl = 'https://trimtab.example.com'
const oidc = { issuer: 'https://id.example.com', clientId: 'trimtab', clientSecret: 'a "secret"' }

test('two pods run at the restricted level, and the cookie key outlives upgrades and reinstalls', async ({
  cluster,
}) => {
  const namespace = await cluster.namespace('chart', { 'pod-security.kubernetes.io/enforce': 'restricted' })
  const keyNow = async () => (await containerOf(cluster, namespace)).env.TRIMTAB_COOKIE_KEY
  await installChart(cluster, namespace, {})
  await cluster.ready({ ...DEPLOYMENT, namespace, name: 'trimtab' }, 2)
  const key = await keyNow()
  expect(key).toHaveLength(64)

  const templates = { 'first.yaml': 'title: "{{ text }}"\n', second: { title: 'Second' } }
  const entries = { ingress: { enabled: true, tlsSecret: 'tls' }, route: { enabled: true } }
  const owners = { widget: { format: 1 } }
  const watch = { catalogue: true, resources: ['widgets.example.com'] }
  await installChart(cluster, namespace, { publicUrl, oidc, templates, owners, watch, ...entries })
  const get = (apiVersion: string, kind: string, name = 'trimtab') => cluster.get({ apiVersion, kind, namespace, name })
  expect((await get('networking.k8s.io/v1', 'Ingress')).spec.rules[0].host).toBe('trimtab.example.com')
  expect((await get('route.openshift.io/v1', 'Route')).spec.host).toBe('trimtab.example.com')
  expect((await get('policy/v1', 'PodDisruptionBudget')).spec.maxUnavailable).toBe(1)
  expect((await get('v1', 'ConfigMap', 'trimtab-templates')).data).toEqual({
    'first.yaml': templates['first.yaml'],
    'second.yaml': 'title: Second',
  })
  expect((await containerOf(cluster, namespace)).env).toMatchObject({
    TRIMTAB_COOKIE_KEY: key,
    TRIMTAB_OIDC_CLIENT_SECRET: oidc.clientSecret,
    TRIMTAB_TEMPLATES: '/etc/trimtab/templates',
    TRIMTAB_OWNERS: '/etc/trimtab/owners',
  })
  expect((await get('v1', 'ConfigMap', 'trimtab-owners')).data).toEqual({ 'widget.yaml': 'format: 1' })
  const { rules } = await get('rbac.authorization.k8s.io/v1', 'ClusterRole', `trimtab-${namespace}`)
  for (const [resource, group] of [
    ['widgets', 'example.com'],
    ['clusters', 'postgresql.cnpg.io'],
  ])
    expect(rules).toContainEqual({ apiGroups: [group], resources: [resource], verbs: ['get', 'list', 'watch'] })

  await helm(cluster, namespace, 'uninstall', 'trimtab')
  await installChart(cluster, namespace, {})
  expect(await keyNow()).toBe(key)
})

test('the right to impersonate comes only with an issuer, and can be narrowed to names', async ({ cluster }) => {
  const namespace = await cluster.namespace('chart')
  async function mayActAs(resource: string, name: string) {
    const user = `system:serviceaccount:${namespace}:trimtab`
    const spec = { user, resourceAttributes: { verb: 'impersonate', resource, name } }
    return (await cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status
      .allowed
  }
  await expect(installChart(cluster, namespace, { oidc })).rejects.toThrow(/oidc.issuer needs publicUrl/)
  await installChart(cluster, namespace, {})
  expect(await mayActAs('users', 'oidc:developer')).toBe(false)

  await installChart(cluster, namespace, {
    publicUrl,
    oidc,
    impersonate: { users: ['oidc:developer'], groups: ['oidc:a'] },
  })
  await expect.poll(() => mayActAs('users', 'oidc:developer')).toBe(true)
  expect(await mayActAs('groups', 'oidc:a')).toBe(true)
  expect([await mayActAs('users', 'admin'), await mayActAs('groups', 'system:masters')]).toEqual([false, false])
  expect((await containerOf(cluster, namespace)).env.TRIMTAB_OIDC_ALLOWED_GROUPS).toBe('oidc:a')
})

test('the configuration and its tokens are mounted where Trimtab reads them', async ({ cluster }) => {
  const namespace = await cluster.namespace('chart')
  const git = [{ url: 'https://git.example.com/ops/', forge: 'gitea', tokenFile: 'secrets/ops' }]
  await installChart(cluster, namespace, { config: { git }, configSecret: 'tokens' })
  const { containers, volumes } = (await cluster.get({ ...DEPLOYMENT, namespace, name: 'trimtab' })).spec.template.spec
  const [{ env, volumeMounts }] = containers
  const mounted = (path: string) => {
    const mount = volumeMounts.find(({ mountPath }) => mountPath === path)
    return { ...mount, ...volumes.find(({ name }) => name === mount.name) }
  }
  const file = env.find(({ name }) => name === 'TRIMTAB_CONFIG').value
  const { configMap, subPath } = mounted(file)
  const { data } = await cluster.get({ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: configMap.name })
  expect(parse(data[subPath])).toEqual({ git })
  expect(mounted(join(dirname(file), 'secrets')).secret.secretName).toBe('tokens')
})

test('another cluster gets only the account and its token, and the portal mounts a kubeconfig for it', async ({
  cluster,
}) => {
  const [remote, home] = await Promise.all([cluster.namespace('chart'), cluster.namespace('chart')])
  await installChart(cluster, remote, { accountOnly: true })
  expect(await cluster.list(DEPLOYMENT, remote)).toEqual([])
  const secret = { apiVersion: 'v1', kind: 'Secret', namespace: remote, name: 'trimtab-token' }
  await expect.poll(async () => (await cluster.get(secret)).data?.token).toBeTruthy()
  await installChart(cluster, home, { kubeconfigSecret: 'others' })
  const { containers, volumes } = (await cluster.get({ ...DEPLOYMENT, namespace: home, name: 'trimtab' })).spec.template
    .spec
  const [{ env, volumeMounts }] = containers
  const file = env.find(({ name }) => name === 'TRIMTAB_KUBECONFIG').value
  const mount = volumeMounts.find(({ mountPath }) => mountPath === dirname(file))
  expect(volumes.find(({ name }) => name === mount.name).secret.secretName).toBe('others')
})
