import { describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually, manifest, service, TOWER } from '@/test/cluster'
import { consents, hostIn, ingress, route, stepFunction } from '@/test/exposure'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

const PASSWORD = 'example-password-1'

async function install() {
  const ns = await cluster.namespace()
  const spec = {
    tower_hostname: hostIn(ns),
    tower_admin_password: PASSWORD,
    tower_secret_key: PASSWORD,
    tower_postgres_pass: PASSWORD,
  }
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec }) }
  const tower = await cluster.create(manifest(TOWER, ns, 'tower', { metadata: { annotations }, spec }))
  await eventually(() => cluster.get(ingress(ns, 'tower-ingress')))

  /** Makes a change, runs `check`, and undoes it: the spec must be as it was, and no password anywhere. */
  async function thereAndBack(type, more, check) {
    const change = await portal.change({ type, target: targetOf(tower), ...more })
    await check(change)
    const views = await Promise.all(
      (['scaling', 'exposure', 'settings'] as const).map((name) => portal.view(name, tower)),
    )
    expect(JSON.stringify([change, views, await portal.undo(change)])).not.toContain(PASSWORD)
    expect((await cluster.get(tower)).spec).toEqual(spec)
  }
  return { ns, tower, thereAndBack }
}

describe.concurrent('Tower', () => {
  it('scales task through tower_task_replicas, and shows web as fixed', async () => {
    const { ns, tower, thereAndBack } = await install()
    const { components } = await portal.view('scaling', tower)
    expect(components.find(({ name }) => name === 'web')?.slider.off).toContain('fixed at 1')
    await thereAndBack('scale', { component: 'task', replicas: 2 }, async ({ steps }) => {
      expect(steps[0].fields).toEqual([{ path: '/spec/tower_task_replicas', after: '2' }])
      expect(await cluster.podsOf(deployment(ns, 'tower-tower-task'))).toHaveLength(2)
    })
  })

  it('flips tower_ingress_type in lower case, and removes the old Ingress', async () => {
    const { ns, thereAndBack } = await install()
    await thereAndBack('entry-point', { to: 'Route' }, async (change) => {
      expect(change.steps[0].fields).toEqual([{ path: '/spec/tower_ingress_type', after: 'route' }])
      expect(consents(change)).toEqual(['loses-host'])
      expect(await cluster.find(ingress(ns, 'tower-ingress'))).toBeUndefined()
    })
    expect(await cluster.find(route(ns, 'tower'))).toBeUndefined()
  })

  it('changes its Service directly, since the operator never sets the type', async () => {
    const { ns, thereAndBack } = await install()
    await thereAndBack('service-type', { to: 'NodePort' }, async (change) => {
      expect([stepFunction(change), consents(change)]).toEqual([['patch Service tower-service'], ['wider-exposure']])
      expect((await cluster.get(service(ns, 'tower-service'))).spec.type).toBe('NodePort')
    })
  })

  it('sets privilege and the data path in one patch', async () => {
    const { tower, thereAndBack } = await install()
    await thereAndBack(
      'configure',
      { settings: { taskPrivileged: true, postgresDataPath: '/srv/pg/data' } },
      async (change) => {
        expect([stepFunction(change), consents(change)]).toEqual([['patch Tower tower'], ['data-hidden', 'privileged']])
        expect(await portal.view('settings', tower)).toMatchObject({
          taskPrivileged: { value: true },
          postgresDataPath: { value: '/srv/pg/data' },
        })
      },
    )
  })
})
