import { mkdirSync, writeFileSync } from 'node:fs'
import manifest from '../package.json' with { type: 'json' }
import { connect, deployment } from '../test/cluster'
import { startProxy } from '../test/proxy'
import { chooseAccount } from './support/team'
import { expect, test } from './support/test'
import { runTrimtab } from './support/trimtab'

const KEY = { TRIMTAB_COOKIE_KEY: 'k'.repeat(32) }
const OIDC = ['--oidc-client-id', 'trimtab', '--oidc-issuer']

test('the command shows pods, scales by slider and reads Terraform @installed', async ({ page, cluster, trimtab }) => {
  expect(await runTrimtab(['--version'])).toEqual({ code: 0, output: `${manifest.version}\n` })
  const namespace = await cluster.namespace()
  const shop = await cluster.create(deployment(namespace, 'shop'))
  await page.goto(`/apps/${namespace}/deployment/shop`)
  const slider = page.getByRole('slider', { name: 'Replicas', exact: true })
  await expect(page.getByRole('status', { name: 'Connection' })).toHaveText('Live')
  await slider.press('ArrowRight')
  await page.getByRole('button', { name: 'Apply' }).click()
  await cluster.ready(shop, 2)
  for (const pod of await cluster.podsOf(shop)) await expect(page.getByText(pod.metadata.name).first()).toBeVisible()

  const body = `resource "kubernetes_horizontal_pod_autoscaler_v2" "shop" {
    metadata { name = "shop" }
    spec {
      max_replicas = 7
      scale_target_ref {
        kind = "Deployment"
        name = "shop"
      }
    }
  }`
  const headers = { authorization: `Bearer ${trimtab.token}` }
  const imported = await fetch(`${trimtab.url}/api/v1/autoscalers/import`, { method: 'POST', headers, body })
  expect(await imported.json()).toMatchObject({ autoscalers: [{ spec: { maxReplicas: 7 } }] })
})

test('what cannot start says why in a line, and exits with 1', async ({ trimtab, cluster }, { outputDir }) => {
  mkdirSync(outputDir, { recursive: true })
  writeFileSync(`${outputDir}/broken`, 'clusters: [')
  const real = ['--kubeconfig', cluster.kubeconfig]
  const cases: [string[], RegExp, Record<string, string>?][] = [
    [['--sandbx'], /unknown option '--sandbx'\s+\(Did you mean --sandbox\?\)/],
    [['--port', 'http'], /--port \(TRIMTAB_PORT\): "http" will not do/],
    [['--port', new URL(trimtab.url).port], /Port \d+ is already in use/],
    [['--kubeconfig', 'broken'], /broken: it is not YAML at line 1/],
    [['--kubeconfig', 'absent'], /absent: no such file/],
    [[...real, '--context', 'prod'], /no context "prod".*It has: sandbox/],
    [[...real, '--sandbox'], /The sandbox has its own/],
    [['--sandbox-version', '1.2'], /no Kubernetes 1.2\. Choose one of 1.34.3/],
    [['--sandbox', '--team', '--host', '0.0.0.0'], /stays on loopback/],
    [['--team', ...real], /TRIMTAB_COOKIE_KEY: --team needs this/],
    [['--team'], /Outside a pod, --team needs this/, { ...KEY, KUBERNETES_SERVICE_HOST: '' }],
    [['--team', ...real], /--store-namespace/, KEY],
    [['--team', ...real, ...OIDC, 'http://id.example.com'], /It must use https/, KEY],
  ]
  for (const [flags, message, env] of cases) {
    const { code, output } = await runTrimtab(flags, { env, cwd: outputDir })
    expect({ flags, code, output }).toEqual({ flags, code: 1, output: expect.stringMatching(message) })
    expect(output).not.toMatch(/\n\s+at /)
  }
})

test('with no kubeconfig it says so and starts the sandbox, which ends with it', async ({ start }) => {
  const trimtab = await start([], { env: { TRIMTAB_TOKEN: undefined } })
  expect(trimtab.output()).toMatch(/^There is no kubeconfig at .*, so Trimtab starts its sandbox\./)
  expect(trimtab.token).toHaveLength(32)
  const sandbox = connect(`${trimtab.stateDir}/sandbox/kubeconfig`)
  const headers = { authorization: `Bearer ${trimtab.token}` }
  const watch = await fetch(`${trimtab.url}/api/v1/pods?watch=true`, { headers })
  expect(watch.status).toBe(200)
  expect(await trimtab.stop()).toBe(0)
  await expect(sandbox.request('GET', '/version')).rejects.toThrow(/ECONNREFUSED/)
})

test('a relative kubeconfig with an ARN for a context works in the browser', async ({ page, cluster, start }, {
  outputDir,
}) => {
  const name = 'arn:aws:eks:eu-west-1:111122223333:cluster/demo'
  const namespace = await cluster.namespace()
  const shop = await cluster.create(deployment(namespace, 'shop'))
  const { server, ca, token } = cluster.connection
  for (const folder of ['conf/tls', 'other']) mkdirSync(`${outputDir}/${folder}`, { recursive: true })
  writeFileSync(`${outputDir}/conf/tls/root.pem`, ca)
  const config = {
    'current-context': name,
    clusters: [{ name, cluster: { server, 'certificate-authority': 'tls/root.pem' } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  }
  writeFileSync(`${outputDir}/conf/config`, JSON.stringify(config))
  const trimtab = await start(['--kubeconfig', '../conf/config'], { cwd: `${outputDir}/other` })

  await page.goto(trimtab.launchUrl)
  await page.goto(`${trimtab.url}/pods?${new URLSearchParams({ cluster: name, namespace })}`)
  await page.reload()
  await expect(page.getByText(name).first()).toBeVisible()
  await expect(page.getByText(/^shop-/).first()).toBeVisible()
  const scale = { type: 'scale', target: { kind: 'Deployment', namespace, name: 'shop' }, replicas: 2 }
  expect((await trimtab.api(`/api/v1/changes?cluster=${encodeURIComponent(name)}`, scale)).status).toBeLessThan(300)
  await cluster.ready(shop, 2)
})

test('an unreachable cluster is named, and is served once it answers', async ({ cluster, start }) => {
  const proxy = await startProxy(cluster.kubeconfig)
  proxy.down()
  const trimtab = await start(['--kubeconfig', proxy.kubeconfig])
  const statusOf = async (path: string) => (await fetch(trimtab.url + path)).status
  await expect
    .poll(trimtab.output)
    .toContain(`Cannot reach cluster "sandbox" at ${proxy.url}: the connection was refused.`)
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 503])
  expect(await trimtab.api('/api/v1/pods')).toMatchObject({ status: 503, body: { error: { code: 'unreachable' } } })
  await proxy.up()
  await expect.poll(() => statusOf('/readyz')).toBe(200)
  expect((await trimtab.api('/api/v1/pods')).status).toBe(200)
  await proxy.close()
})

test('--sandbox --team lets anyone try a role', async ({ page, start }) => {
  const trimtab = await start(['--sandbox', '--team'])
  await page.goto(trimtab.launchUrl)
  await chooseAccount(page, 'developer')
  await expect(page.getByText('oidc:developer').first()).toBeAttached()
  const podsIn = async (namespace: string) =>
    (await page.request.get(`${trimtab.url}/api/v1/pods?namespace=${namespace}`)).status()
  expect([await podsIn('shop'), await podsIn('awx')]).toEqual([200, 403])
})
