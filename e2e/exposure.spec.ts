import type { Locator, Page } from '@playwright/test'
import { awx, deployment, eventually, manifest, NOOBAA, service, STORAGE_CLUSTER, TOWER } from '../test/cluster'
import { CERTIFICATE, gateway, hostIn, ingress, ingressPath, KEY, leaksKey, route, tlsSecret } from '../test/exposure'
import { expectAccessible } from './support/accessible'
import { acceptReview, expectDone, openTab } from './support/pages'
import { expect, test } from './support/test'

async function open(page: Page, { kind, metadata: { namespace, name } }) {
  await page.goto(`/apps/${namespace}/${kind.toLowerCase()}/${name}?tab=exposure`)
  await expect(page.getByText('Live', { exact: true })).toBeVisible()
  return page.getByRole('region', { name: 'Exposure' })
}

const stop = (scope: Locator, name: string) => scope.getByRole('group', { name, exact: true })
const choose = (scope: Locator, name: string) => scope.getByRole('radio', { name, exact: true }).check()

/** Consents to whatever the review asks, applies it, and waits until the change is done. */
async function apply(scope: Locator, says: string | RegExp) {
  await acceptReview(scope, says)
  await expectDone(scope)
}

async function undo(scope: Locator) {
  await scope.getByRole('button', { name: 'Undo' }).click()
  await apply(scope, 'Undo:')
}

async function shop(cluster, spec = {}) {
  const ns = await cluster.namespace()
  const front = await cluster.create(service(ns, 'shop', { spec }))
  return { ns, front, app: await cluster.create(deployment(ns, 'shop')) }
}

test('flips a Service through every type, and its allow-list comes back', async ({ page, cluster }) => {
  const { app, front } = await shop(cluster, { type: 'LoadBalancer', loadBalancerSourceRanges: ['192.0.2.0/24'] })
  const section = await open(page, app)
  await expect(stop(section, 'Pods')).toContainText('1 ready')
  await choose(section, 'ClusterIP')
  await expect(section.getByRole('checkbox')).toBeVisible()
  await expect(section.getByRole('button', { name: 'Apply' })).toBeDisabled()
  await expectAccessible(page, '#exposure')
  await apply(section, 'is released')
  await expect(section).toContainText('reached only from inside the cluster')
  await choose(section, 'NodePort')
  await apply(section, 'from ClusterIP to NodePort')
  await expect(stop(section, 'Node ports')).toContainText(/3\d{4}/)
  await undo(section)

  await choose(section, 'LoadBalancer')
  const list = section.getByLabel('Allow-list', { exact: true })
  await expect(list).toHaveValue('192.0.2.0/24')
  await list.fill('192.0.2.0/24\n10.0.0.0/40')
  await expect(list).toHaveAccessibleDescription(/"10.0.0.0\/40" is not a CIDR/)
  await expect(section.getByRole('button', { name: 'Apply' })).toBeDisabled()
  await list.fill('192.0.2.0/24\n198.51.100.0/24\n')
  await apply(section, '198.51.100.0/24')
  await expect(stop(section, 'Load balancer')).toContainText('Only from 192.0.2.0/24, 198.51.100.0/24')
  await undo(section)
  expect((await cluster.get(front)).spec.type).toBe('ClusterIP')
})

test('converts a Route to each kind and undoes it, never showing its key', async ({ page, cluster }) => {
  const { ns, app } = await shop(cluster)
  await cluster.create(gateway(ns))
  const old = await cluster.create(
    route(ns, 'shop', { spec: { tls: { termination: 'edge', certificate: CERTIFICATE, key: KEY } } }),
  )
  const section = await open(page, app)
  for (const to of ['Ingress', 'HTTPRoute', 'None']) {
    await choose(stop(section, 'Route shop'), to)
    if (to === 'HTTPRoute') await section.getByLabel('Gateway', { exact: true }).selectOption(`${ns}/edge`)
    await expect(section.getByRole('form', { name: 'Review' })).toContainText('kept in Secret shop-tls')
    expect(leaksKey(await page.content())).toBe(false)
    await apply(section, to === 'None' ? 'Remove Route shop' : `with ${to} shop`)
    if (to === 'None') await expect(stop(section, 'No entry point')).toBeVisible()
    else
      await expect(stop(section, `${to} shop`).getByRole('link', { name: '://' })).toHaveAttribute(
        'href',
        `https://${hostIn(ns)}`,
      )
    await undo(section)
    expect((await cluster.get(old)).spec).toEqual(old.spec)
  }
})

test('gives an app a Service and an entry point, with each fault named at its field', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const section = await open(page, await cluster.create(deployment(ns, 'shop')))
  await section.getByRole('button', { name: 'Add a Service' }).click()
  await section.getByLabel('Port of its pods').fill('80800')
  await expect(section.getByLabel('Port of its pods')).toHaveAccessibleDescription(/1 to 65535/)
  await section.getByLabel('Port of its pods').fill('8080')
  await apply(section, 'on port 8080')

  const path = stop(section, 'Path to shop')
  await choose(path, 'Ingress')
  for (const [label, bad, cause, good] of [
    ['Host', 'https://shop', /no scheme/, hostIn(ns)],
    ['Path', 'cart', /starts with \//, '/cart'],
  ] as const) {
    const field = path.getByLabel(label, { exact: true })
    await field.fill(bad)
    await expect(field).toHaveAccessibleDescription(cause)
    await field.fill(good)
  }
  await apply(path, `at ${hostIn(ns)}`)
  await expect(stop(path, 'Ingress shop').getByRole('link', { name: '://' })).toHaveText(`http://${hostIn(ns)}/cart`)
  await undo(path)
  await expect(stop(path, 'No entry point')).toBeVisible()
})

test('flags what is wrong with a path, and lists what would be lost', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const metadata = { annotations: { 'sandbox.trimtab.dev/frozen': 'true' } }
  await cluster.create(service(ns, 'shop', { metadata, spec: { type: 'LoadBalancer' } }))
  await cluster.create(ingress(ns, 'shop', { paths: [ingressPath(), ingressPath('/health', 'Exact')] }))
  await cluster.create(ingress(ns, 'certs', { spec: { rules: [{ host: '*.apps.example.com' }] } }))
  const section = await open(page, await cluster.create(deployment(ns, 'shop', { replicas: 0 })))
  await expect(stop(section, 'Pods')).toContainText('No endpoints')
  await expect(stop(section, 'Load balancer')).toContainText('Pending')
  await expect(section.getByRole('listitem').filter({ hasText: 'Ingress certs' })).toContainText('*.apps.example.com')
  await choose(section, 'Route')
  await apply(section, '/health is left out: a Route has no Exact paths')
  await undo(section)
  await expect(stop(section, 'Ingress shop')).toContainText('exact path')
})

test('changes AWX through its resource, and clears up a Route left behind', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  await cluster.create(tlsSecret(ns, 'shop-tls'))
  const spec = { ingress_type: 'Route', route_host: hostIn(ns), route_tls_secret: 'shop-tls' }
  const resource = await cluster.create(awx(ns, 'awx', { spec }))
  const path = stop(await open(page, resource), 'Path to awx-service')
  await expect(path).toContainText('AWX awx · spec.service_type')
  await choose(path, 'LoadBalancer')
  await apply(path, 'spec.service_type')
  await undo(path)
  await choose(path, 'Ingress')
  await apply(path, 'in place of Route awx')
  await expect(stop(path, 'Ingress awx-ingress')).toContainText('Secret shop-tls')
  await undo(path)

  await cluster.patch(resource, { spec: { ingress_type: 'none' } })
  await expect(stop(path, 'Route awx')).toContainText('Left behind')
  await path.getByRole('button', { name: 'Remove' }).click()
  await apply(path, 'Remove Route awx')
  await expect(stop(path, 'No entry point')).toBeVisible()
})

for (const type of [NOOBAA, STORAGE_CLUSTER]) {
  test(`takes NooBaa off its load balancers through the ${type.kind}`, async ({ page, cluster }) => {
    const ns = await cluster.namespace()
    await cluster.create(manifest(type, ns, 'noobaa', { spec: {} }))
    const noobaa = manifest(NOOBAA, ns, 'noobaa')
    await eventually(async () => (await cluster.get(noobaa)).status?.phase === 'Ready')
    const section = await open(page, noobaa)
    const path = stop(section, 'Path to s3')
    await expect(stop(section, 'S3 addresses')).toContainText('Node ports')
    await expect(path.getByRole('radio', { name: 'NodePort' })).toBeDisabled()
    await expect(path).toContainText(`${type.kind} noobaa · spec.`)
    await choose(path, 'ClusterIP')
    await apply(path, 'Services iam, s3, sts and vectors')
    await expect(stop(section, 'S3 addresses')).not.toContainText('Node ports')
    await expect(path).toContainText('open to the outside through Route s3')
    await undo(path)
    await expect(stop(path, 'Load balancer')).toBeVisible()
  })
}

test('changes Tower’s entry point and settings, never showing its passwords', async ({ page, cluster }) => {
  const ns = await cluster.namespace()
  const spec = { tower_hostname: hostIn(ns), tower_admin_password: 'example-password-1' }
  const tower = await cluster.create(manifest(TOWER, ns, 'tower', { spec }))
  const path = stop(await open(page, tower), 'Path to tower-service')
  await expect(stop(path, 'Ingress tower-ingress')).toBeVisible()
  await choose(path, 'Route')
  await apply(path, 'spec.tower_ingress_type')
  await undo(path)

  await openTab(page, 'Settings')
  const settings = page.getByRole('region', { name: 'Settings' })
  await choose(settings, 'On')
  await apply(settings, `oc adm policy add-scc-to-user privileged -z tower -n ${ns}`)
  await undo(settings)
  await settings.getByRole('button', { name: 'Dismiss' }).click()
  const field = settings.getByRole('textbox', { name: 'Postgres data path' })
  await field.fill('srv/pg')
  await expect(field).toHaveAccessibleDescription(/absolute/)
  await field.fill('/srv/pg/data')
  await expect(
    settings
      .getByRole('definition')
      .filter({ hasText: /^(\/srv\/pg(\/data)?|pg)$/ })
      .first(),
  ).toBeVisible()
  await apply(settings, 'hides the existing data')
  await undo(settings)
  expect((await cluster.get(tower)).spec).toEqual(spec)
  expect(await page.content()).not.toContain(spec.tower_admin_password)
})

test('edits one host of a shared Ingress, and a cleared path is written', async ({ page, cluster }) => {
  const { ns, app } = await shop(cluster)
  const hosts = ['a', 'b'].map((name) => hostIn(ns, name))
  const rules = hosts.map((host) => ({ host, http: { paths: [ingressPath('/cart')] } }))
  const tls = hosts.map((host, index) => ({ hosts: [host], secretName: `tls-${index}` }))
  const shared = await cluster.create(ingress(ns, 'shop', { spec: { rules, tls } }))
  const section = await open(page, app)
  await expect(stop(section, 'Ingress shop')).toContainText('Secret tls-1')
  await section.getByRole('button', { name: 'Edit Ingress shop' }).click()
  await section.getByLabel('Applies to').selectOption(hosts[1])
  await expect(section.getByLabel('TLS Secret')).toHaveValue('tls-1')
  await section.getByLabel('Path', { exact: true }).fill('')
  await apply(section, 'widens to everything under /')
  const { spec } = await cluster.get(shared)
  expect([spec.rules.map(({ http }) => http.paths[0].path), spec.tls]).toEqual([['/cart', '/'], tls])
})
