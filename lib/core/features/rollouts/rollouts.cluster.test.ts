import { describe, expect, it } from 'vitest'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually, hpa } from '@/test/cluster'
import { canary, rollout } from '@/test/workloads'

const cluster = connect()
const portal = await portalFor(cluster.kubeconfig)

const [OLD, NEW] = ['registry.example.com/app:1.0', 'registry.example.com/app:2.0']
const intent = (type: string, object, more = {}) => ({ type, target: targetOf(object), ...more })
const release = (object) => intent('configure', object, { settings: { image: NEW } })
const images = async (object) => (await cluster.podsOf(object)).map(({ spec }) => spec.containers[0].image).sort()
const inPhase = (object, phase: string) => eventually(async () => (await cluster.get(object)).status?.phase === phase)

async function start(manifest, phase = 'Healthy') {
  const object = await cluster.create(manifest)
  await inPhase(object, phase)
  return object
}

async function releaseToPause(object) {
  const change = await portal.apply(release(object))
  await eventually(async () =>
    expect(await portal.engine.getChange(portal.caller, change.id)).toMatchObject({
      state: 'blocked',
      message: expect.stringContaining('paused at step 2 of 4'),
    }),
  )
  return change
}

describe.concurrent('Argo Rollouts', () => {
  it('a release is done only once it is promoted through its pauses', async () => {
    const player = await start(rollout(await cluster.namespace(), 'player'))
    const released = await releaseToPause(player)
    expect((await portal.view('rollout', player)).rollout).toMatchObject({
      traffic: { percent: 50, routed: false },
      steps: [{ state: 'done' }, { label: 'Pause', state: 'current' }, { label: '100%' }, { state: 'ahead' }],
    })
    await portal.change(intent('promote', player))
    await eventually(async () =>
      expect((await cluster.get(player)).status).toMatchObject({ phase: 'Paused', currentStepIndex: 3 }),
    )
    await portal.change(intent('promote', player, { full: true }))
    await portal.reaches(released)
    expect(await images(player)).toEqual([NEW, NEW])
    await expect(portal.review(intent('abort', player))).rejects.toMatchObject({ code: 'no-release' })
  })

  it('an abort is done once the stable version is back, and its undo tries again', async () => {
    const player = await start(rollout(await cluster.namespace(), 'player'))
    await releaseToPause(player)
    const aborted = await portal.change(intent('abort', player))
    expect(await images(player)).toEqual([OLD, OLD])
    await expect(portal.review(intent('promote', player))).rejects.toMatchObject({ code: 'aborted' })
    await portal.undo(aborted)
    await eventually(async () => expect(await images(player)).toEqual([OLD, NEW]))
  })

  it('a restart replaces the pods without a release, and an autoscaler aims at the Rollout', async () => {
    const player = await start(rollout(await cluster.namespace(), 'player'))
    const before = await cluster.podsOf(player)
    // Argo compares whole seconds.
    await eventually(() => before.every(({ metadata }) => Date.now() > Date.parse(metadata.creationTimestamp) + 1000))
    await portal.change(intent('restart', player))
    const kept = new Set(before.map(({ metadata }) => metadata.uid))
    expect((await cluster.podsOf(player)).map(({ metadata }) => kept.has(metadata.uid))).toEqual([false, false])
    expect((await cluster.get(player)).spec.template).toEqual(player.spec.template)

    const { steps } = await portal.change(intent('autoscale', player, { spec: { minReplicas: 3, maxReplicas: 3 } }))
    expect((await cluster.get(steps[0].object)).spec.scaleTargetRef.kind).toBe('Rollout')
    await eventually(async () => expect(await images(player)).toHaveLength(3))
  })

  it('through workloadRef, the count is the Rollout’s and the template the Deployment’s', async () => {
    const ns = await cluster.namespace()
    const lender = await cluster.create(deployment(ns, 'player', { replicas: 0 }))
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'player' }
    const player = await start(
      rollout(ns, 'player', { replicas: 1, template: undefined, workloadRef, strategy: { canary: {} } }),
    )
    const scaled = await portal.change(intent('scale', lender, { replicas: 2 }))
    expect(scaled).toMatchObject({ warnings: [], steps: [{ object: targetOf(player) }] })
    expect((await portal.change(release(player))).steps).toMatchObject([{ object: targetOf(lender) }])
    expect(await images(player)).toEqual([NEW, NEW])
  })
})

describe.concurrent('Flagger', () => {
  it('the count goes to the primary, and outlasts a release', async () => {
    const ns = await cluster.namespace()
    const [target, primary] = [await cluster.create(deployment(ns, 'search')), deployment(ns, 'search-primary')]
    await start(canary(ns, 'search'), 'Initialized')
    const scaled = await portal.change(intent('scale', target, { replicas: 2 }))
    expect(scaled).toMatchObject({ warnings: [], steps: [{ object: targetOf(primary) }] })
    await portal.change(release(primary))
    expect(await images(primary)).toEqual([NEW, NEW])
    expect((await portal.view('rollout', target)).canary).toMatchObject({ name: 'search', phase: 'Succeeded' })
  })

  it('a bound goes to the primary’s autoscaler, and to the one that a promotion copies', async () => {
    const ns = await cluster.namespace()
    const target = await cluster.create(deployment(ns, 'search'))
    await cluster.create(hpa(ns, 'search'))
    const autoscalerRef = { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', name: 'search' }
    await start(canary(ns, 'search', { autoscalerRef }), 'Initialized')
    await portal.change(intent('scale', target, { replicas: 2, autoscaler: 'min' }))
    for (const name of ['search', 'search-primary']) expect((await cluster.get(hpa(ns, name))).spec.minReplicas).toBe(2)
    await cluster.ready(deployment(ns, 'search-primary'), 2)
  })
})
