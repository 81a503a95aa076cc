import { beforeAll, describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { awx, connect, DEPLOYMENT, eventually, hpa } from '@/test/cluster'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)
// That CRD has none of the later switches.
const oldCrd = process.env.TRIMTAB_TEST_AWX_CRD?.includes('2.0.0')
let ns: string
beforeAll(async () => void (ns = await cluster.namespace()))

async function install(name: string, options = {}) {
  const resource = await cluster.create(awx(ns, name, options))
  const [web, task] = ['web', 'task'].map((part) => ({ ...DEPLOYMENT, namespace: ns, name: `${name}-${part}` }))
  await Promise.all([cluster.ready(web), cluster.ready(task)])
  const scale = (component, replicas, more = {}) => ({
    type: 'scale',
    target: targetOf(resource),
    component,
    replicas,
    ...more,
  })
  const counts = async () =>
    Object.fromEntries(
      Object.entries((await cluster.get(resource)).spec).filter(([key]) => /^(web_|task_)?replicas$/.test(key)),
    )
  const pods = () => Promise.all([web, task].map(async (part) => (await cluster.podsOf(part)).length))
  return { resource, web, task, scale, counts, pods }
}

describe.concurrent('AWX', () => {
  it('its Deployment and its component give the same plan, written to the AWX resource', async () => {
    const { resource, web, scale, counts, pods } = await install('same')
    const review = await portal.review({ type: 'scale', target: web, replicas: 2 })
    expect(review).toEqual(await portal.review(scale('web', 2)))
    expect(review.steps).toEqual([
      { verb: 'patch', object: targetOf(resource), verified: true, fields: [{ path: '/spec/web_replicas', after: 2 }] },
    ])
    expect(review.owners).toMatchObject([
      { name: 'same-web', writes: false },
      { kind: 'AWX', writes: true },
    ])

    const change = await portal.change(scale('web', 2))
    expect(await pods()).toEqual([2, 1])
    const { components } = await portal.view('scaling', resource)
    expect(components.map(({ name, slider }) => [name, slider.source, slider.writesTo ?? slider.off])).toEqual([
      ['web', 'overridden', 'AWX same · spec.web_replicas'],
      ['task', 'inherited', 'AWX same · spec.task_replicas'],
      ['postgres', undefined, 'AWX same always runs one postgres pod.'],
    ])
    await portal.undo(change)
    expect(await counts()).toEqual({ replicas: 1 })
  })

  it('clears one override, and "all" clears both', async () => {
    const { scale, counts, pods } = await install('clear', { spec: { web_replicas: 2, task_replicas: 2 } })
    expect((await portal.review(scale(undefined, 3))).steps[0].fields).toEqual([
      { path: '/spec/replicas', before: 1, after: 3 },
      { path: '/spec/web_replicas', before: 2 },
      { path: '/spec/task_replicas', before: 2 },
    ])
    await portal.change(scale('task', undefined, { inherit: true }))
    expect([await counts(), await pods()]).toEqual([{ replicas: 1, web_replicas: 2 }, [2, 1]])
  })

  it('stops, and starts with the overrides that it had', async () => {
    const { resource, counts, pods } = await install('night', { spec: { task_replicas: 2 } })
    await portal.change({ type: 'stop', target: targetOf(resource) })
    expect(await pods()).toEqual([0, 0])
    expect((await portal.view('scaling', resource)).stopped).toBe(true)
    await portal.change({ type: 'start', target: targetOf(resource) })
    expect([await counts(), await pods()]).toEqual([{ replicas: 1, task_replicas: 2 }, [1, 2]])
  })

  it('an override of 0 is a real 0 on a current operator', async () => {
    const { scale, counts, pods } = await install('zero', { spec: { replicas: 2, web_replicas: 2, task_replicas: 2 } })
    await portal.change(scale('web', 0))
    expect([await counts(), await pods()]).toEqual([{ replicas: 2, web_replicas: 0, task_replicas: 2 }, [0, 2]])
  })

  it.for(['2.0.0', 'v2.4.0'])(
    'operator %s reads 0 as unset, which is said first and never called done',
    async (operator) => {
      const { resource, scale, pods } = await install(`old-${operator.at(-3)}`, { operator, spec: { replicas: 2 } })
      const change = await portal.change(scale('web', 0), 'blocked')
      expect(change.warnings).toMatchObject([
        { code: 'zero-means-unset', message: expect.stringContaining('2 web pods will keep running') },
      ])
      expect(change.message).toContain('reads 0 as unset')
      expect(await pods()).toEqual([2, 2])
      await expect(portal.review({ type: 'stop', target: targetOf(resource) })).rejects.toMatchObject({
        code: 'cannot-stop',
      })
    },
  )

  it('an accepted patch under a failing operator is blocked, not done', async () => {
    const { resource, scale } = await install('failing')
    await cluster.setDials(resource, { fault: 'operator-failure' })
    await eventually(async () => (await portal.view('scaling', resource)).failure !== undefined)
    const { message } = await portal.change(scale('web', 3), 'blocked')
    expect(message).toMatch(/operator reports a failure.*still asks for 1 pod, not 3/)
  })

  it.skipIf(oldCrd)('with web_manage_replicas off, the Deployment or its HPA has the say', async () => {
    const { resource, web, scale, counts } = await install('free', { spec: { web_manage_replicas: false } })
    const change = await portal.change(scale('web', 3))
    expect(change.steps).toMatchObject([{ object: web }])
    expect(change.warnings).toMatchObject([
      { code: 'operator-hands-off', message: expect.stringContaining('ignores web_replicas') },
    ])
    expect([await counts(), (await cluster.get(resource)).spec.web_manage_replicas]).toEqual([{ replicas: 1 }, false])
    await cluster.create(hpa(ns, 'free-web'))
    await expect(portal.review(scale('web', 2))).rejects.toMatchObject({ code: 'under-autoscaler' })
  })

  it('writes to the Deployment while auto_upgrade is off, and warns of an HPA that fights the operator', async () => {
    const { resource, task, scale } = await install('frozen')
    await cluster.create(hpa(ns, 'frozen-web'))
    expect((await portal.review(scale('web', 2))).warnings).toMatchObject([
      { code: 'autoscaler-fights', needsConsent: true },
    ])
    await cluster.patch(resource, { spec: { auto_upgrade: false } })
    expect((await portal.change(scale('task', 2))).steps).toMatchObject([{ object: task }])
  })

  it('never takes an owner that it may not read for no owner', async () => {
    const { web } = await install('hidden')
    const rules = [{ apiGroups: ['apps', 'autoscaling', ''], resources: ['*'], verbs: ['*'] }]
    const user = await portalFor((await cluster.user(ns, rules)).kubeconfig)
    const { warnings, owners } = await user.review({ type: 'scale', target: web, replicas: 2 })
    expect(warnings).toMatchObject([
      { code: 'unknown-owner', needsConsent: true, message: expect.stringContaining('AWX hidden owns') },
    ])
    expect(owners[1]).toMatchObject({ kind: 'AWX', unreadable: true })
  })
})
