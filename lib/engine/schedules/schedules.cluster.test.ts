import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { actAs } from '@/lib/engine/caller'
import { awx, connect, deployment, eventually, hpa, manifest, SCALED_OBJECT, statefulSet } from '@/test/cluster'
import { HOUR, nightScene } from '@/test/nights'

const cluster = connect()
const DEVELOPER = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]
const counts = (...apps) => Promise.all(apps.map(async (app) => (await cluster.get(app)).spec.replicas))
const expectCounts = (apps, wanted, note?: string) =>
  eventually(async () => expect(await counts(...apps), note).toEqual(wanted), 90_000)

describe.concurrent('a schedule', () => {
  test('sleeps and wakes once on two replicas, and minds what people did meanwhile', async (context) => {
    const { ns, boot, save, goTo, reaches, admin, engine } = await nightScene(context)
    boot()
    const [web, db, off, started] = await Promise.all(
      [
        deployment(ns, 'web', { replicas: 2 }),
        statefulSet(ns, 'db'),
        deployment(ns, 'off', { replicas: 0 }),
        deployment(ns, 'started', { replicas: 2 }),
      ].map((app) => cluster.create(app)),
    )
    const schedule = await save()
    expect(schedule).toMatchObject({ state: 'awake', savesWeekly: { podHours: 5 * 11 * 7, cpuHours: 38.5 } })
    goTo(21)
    await reaches(schedule, 'asleep')
    expect(await counts(web, db, off, started)).toEqual([0, 0, 0, 0])
    await cluster.patch(started, { spec: { replicas: 1 } })
    const late = await cluster.create(deployment(ns, 'late', { replicas: 2 }))
    await expectCounts([late, started], [0, 1])
    goTo(8)
    await reaches(schedule, 'awake')
    expect(await counts(web, db, off, started, late)).toEqual([2, 1, 0, 1, 2])
    const { changes } = await engine().listChanges(admin)
    const ofWeb = changes.filter(({ subject, state }) => subject.name === 'web' && state !== 'failed')
    expect(ofWeb.map(({ intent }) => intent.type)).toEqual(['start', 'stop'])
  })

  test.for([undefined, 1])('goes through AWX, an HPA, KEDA and a CronJob, down to %s', async (replicas, context) => {
    const { ns, save, goTo, reaches } = await nightScene(context)
    const triggers = [{ type: 'cpu', metricType: 'Utilization', metadata: { value: '80' } }]
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'job', image: 'job' }] } }
    const workloads = [deployment(ns, 'scaled', { replicas: 2 }), deployment(ns, 'queue', { replicas: 2 })]
    for (const workload of workloads) await cluster.create(workload)
    const owners = await Promise.all(
      [
        awx(ns, 'awx', { spec: { web_replicas: 2 } }),
        hpa(ns, 'scaled', { spec: { minReplicas: 2, maxReplicas: 3 } }),
        manifest(SCALED_OBJECT, ns, 'queue', {
          spec: { scaleTargetRef: { name: 'queue' }, minReplicaCount: 2, maxReplicaCount: 3, triggers },
        }),
        manifest({ apiVersion: 'batch/v1', kind: 'CronJob' }, ns, 'report', {
          spec: { schedule: '0 0 1 1 *', jobTemplate: { spec: { template } } },
        }),
      ].map((owner) => cluster.create(owner)),
    )
    workloads.push(deployment(ns, 'awx-web'))
    await eventually(async () => (await cluster.list(hpa(ns, ''), ns)).length === 2)
    await Promise.all([...workloads, deployment(ns, 'awx-task')].map((workload) => cluster.ready(workload)))
    const schedule = await save({ replicas })
    goTo(21)
    await reaches(schedule, 'asleep')
    await expectCounts(workloads, Array(3).fill(replicas ?? 0))
    expect((await cluster.get(owners[3])).spec.suspend).toBe(!replicas)
    goTo(8)
    await reaches(schedule, 'awake')
    await expectCounts(workloads, [2, 2, 2])
    for (const owner of owners) expect((await cluster.get(owner)).spec).toEqual(owner.spec)
  })

  test('that overlaps another gives the lowest count, wakes for a while, and wakes when deleted', async (context) => {
    const { ns, save, goTo, reaches, engine, admin } = await nightScene(context)
    const app = await cluster.create(deployment(ns, 'web', { replicas: 3 }))
    const [evening, night] = [await save({ replicas: 1 }), await save({ sleep: '0 23 * * *', wake: '0 5 * * *' })]
    for (const [hour, count] of [
      [21, 1],
      [0, 0],
      [6, 1],
      [8, 3],
      [23.5, 0],
    ] as const) {
      goTo(hour)
      await expectCounts([app], [count])
    }
    await reaches(night, 'asleep')
    await engine().schedules.wake(admin, night.id, HOUR)
    await expectCounts([app], [1])
    goTo(1)
    await expectCounts([app], [0])
    for (const { id } of [night, evening]) await engine().schedules.remove(admin, id)
    await expectCounts([app], [3])
    await eventually(async () => (await engine().schedules.list(admin)).schedules.length === 0)
  })

  test.for(['binding', 'group', 'silence'])(
    'stops visibly when its maker loses the right, by %s',
    async (how, context) => {
      const { ns, save, goTo, reaches, engine, admin, clock, told } = await nightScene(context)
      const app = await cluster.create(deployment(ns, 'web'))
      const binding = await cluster.grant({ kind: 'Group', name: ns }, ns, DEVELOPER)
      const schedule = await save({}, actAs({ user: `oidc:${ns}`, groups: [ns] }, admin))
      if (how === 'binding') {
        await cluster.delete(binding)
        const spec = { groups: [ns], resourceAttributes: { namespace: ns, verb: 'get', resource: 'pods' } }
        await eventually(
          async () =>
            !(await cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status
              .allowed,
        )
      }
      if (how === 'silence') clock.advance(31 * 24 * HOUR)
      if (how === 'group') {
        clock.advance(HOUR)
        await engine().notePerson(actAs({ user: `oidc:${ns}`, groups: [] }, admin))
      }
      goTo(21)
      expect((await reaches(schedule, 'blocked')).message).toContain(`oidc:${ns} may no longer`)
      expect(await counts(app)).toEqual([1])
      await eventually(() => told.includes('schedule.blocked'))
      await save({}, admin, schedule.id)
      await reaches(schedule, 'asleep')
      expect(await counts(app)).toEqual([0])
    },
  )

  test('of a ServiceAccount runs in its name', async (context) => {
    const { ns, save, goTo, reaches, engine, admin } = await nightScene(context)
    await cluster.create(deployment(ns, 'web'))
    const { username: user } = await cluster.user(ns, DEVELOPER)
    const schedule = await save({}, actAs({ user, groups: ['system:serviceaccounts', 'system:authenticated'] }, admin))
    goTo(21)
    await reaches(schedule, 'asleep')
    expect((await engine().listChanges(admin)).changes).toMatchObject([{ user }])
  })

  test('never deletes data, and says so', async (context) => {
    const { ns, save, goTo, reaches } = await nightScene(context)
    const claim = {
      metadata: { name: 'data' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    }
    const spec = { volumeClaimTemplates: [claim], persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' } }
    const app = await cluster.create(statefulSet(ns, 'db', { spec }))
    await expect(save({ targets: [{ kind: 'StatefulSet', name: 'db' }], accept: ['data-loss'] })).rejects.toMatchObject(
      { code: 'cannot-sleep' },
    )
    const schedule = await save({ accept: ['data-loss'] })
    goTo(21)
    expect([(await reaches(schedule, 'asleep')).apps, await counts(app)]).toMatchObject([[{ state: 'left' }], [1]])
  })

  test('leaves no app asleep and loses no count, whatever the outages and manual changes', async (context) => {
    const event = fc.oneof(
      {
        weight: 3,
        arbitrary: fc.record({ hour: fc.constantFrom(21, 3, 8, 12), ms: fc.constantFrom(0, 15, 40, 80, 300) }),
      },
      fc.record({ up: fc.boolean() }),
      fc.record({ count: fc.integer({ min: 1, max: 3 }) }),
    )
    // Each run has its own namespace and engines, so they go side by side.
    const runs = fc.sample(fc.array(event, { minLength: 10, maxLength: 14 }), { seed: 15, numRuns: 6 })
    await Promise.all(
      runs.map(async (events) => {
        const { ns, save, goTo, reaches, boot, crash, clock } = await nightScene(context)
        // No pod of it is ever made, which keeps the runs quick.
        const app = await cluster.create(
          deployment(ns, 'web', { replicas: 2, podSpec: { serviceAccountName: 'none' } }),
        )
        const schedule = await save()
        let wanted = 2
        for (const next of events) {
          if ('count' in next) await cluster.patch(app, { spec: { replicas: (wanted = next.count) } })
          else if ('hour' in next) await (goTo(next.hour), new Promise((done) => setTimeout(done, next.ms)))
          else if ((crash(), next.up)) boot()
        }
        crash()
        goTo(10)
        boot()
        clock.advance(HOUR)
        await reaches(schedule, 'awake')
        await expectCounts([app], [wanted], JSON.stringify(events))
      }),
    )
  })
})
