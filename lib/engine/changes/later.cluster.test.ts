import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { intentSchema } from '@/lib/core/registry'
import { actAs } from '@/lib/engine/caller'
import { createEngine } from '@/lib/engine/engine'
import { fileStore } from '@/lib/engine/store/file-store'
import { partsFromSettings } from '@/lib/server/engine'
import { callerFor, scratchFolder } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import { testClock } from '@/test/clock'
import { connect, deployment, eventually, quota } from '@/test/cluster'

const cluster = connect()
const HOUR = 3_600_000

/** An app, and two replicas on one store and one clock. With `team`, a user of that namespace acts through the admin. */
async function scene({ onTestFinished }, { team = false } = {}) {
  const [ns, folder, clock, admin] = [
    await cluster.namespace(),
    scratchFolder(),
    testClock(),
    await callerFor(cluster.kubeconfig),
  ]
  const app = await cluster.create(deployment(ns, 'shop', { replicas: 0 }))
  const told: string[] = []
  function boot() {
    const stores = { changes: fileStore(folder), requests: fileStore(scratchFolder()) }
    const engine = createEngine({
      ...partsFromSettings(),
      stores,
      clock,
      connect: () => admin,
      notify: ({ type }) => told.push(type),
    })
    onTestFinished(engine.close)
    return engine
  }
  const engines = [boot(), boot()]
  const binding =
    team &&
    (await cluster.grant({ kind: 'Group', name: ns }, ns, [
      { apiGroups: ['apps', ''], resources: ['*'], verbs: ['*'] },
    ]))
  const caller = team ? actAs({ user: 'oidc:maker', groups: [ns] }, admin) : admin
  const portal = await portalFor(cluster.kubeconfig, engines[0])
  const scale = (replicas, more = {}) =>
    engines[0].apply(caller, {
      intent: intentSchema.parse({ type: 'scale', target: targetOf(app), replicas, ...more }),
    })
  const inHours = (hours) => new Date(clock.now() + hours * HOUR).toISOString()
  const count = async () => (await cluster.get(app)).spec.replicas
  return { ...portal, told, ns, app, clock, engines, boot, binding, caller, admin, scale, inHours, count }
}

describe.concurrent('a change with a time', () => {
  test('waits, is made once by two replicas in its maker’s name, and is undone after its while', async (context) => {
    const { scale, inHours, clock, count, reaches, app, engine, admin } = await scene(context, { team: true })
    const at = inHours(1)
    const change = await scale(2, { at, for: ' 1H 30m', reason: 'The sale.' })
    const revertAt = new Date(Date.parse(at) + 1.5 * HOUR).toISOString()
    expect([change, await count()]).toMatchObject([{ state: 'scheduled', at, revertAt, reason: 'The sale.' }, 0])
    clock.advance(HOUR)
    await reaches(change)
    expect(await count()).toBe(2)
    clock.advance(2 * HOUR)
    await eventually(async () => !(await engine.getChange(admin, change.id)).revertAt)
    await reaches({ id: `${change.id}-u` })
    expect(await cluster.get(app)).toMatchObject({ metadata: { generation: 3 }, spec: { replicas: 0 } })
    expect((await engine.listChanges(admin)).changes).toMatchObject([{ user: 'oidc:maker' }, { user: 'oidc:maker' }])
  })

  test.for([
    [
      'its field has been changed',
      ({ app }) => cluster.patch(app, { spec: { replicas: 1 } }),
      /spec.replicas .* has been changed/,
    ],
    [
      'it needs a new consent',
      ({ app }) => cluster.patch(app, { metadata: { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } } }),
      /consent that was not given/,
    ],
    [
      'its maker has lost the right',
      ({ binding }) => cluster.delete(binding).then(() => sleep(500)),
      /may not|forbidden/,
    ],
  ] as const)('stops when %s', async ([, meanwhile, why], context) => {
    const given = await scene(context, { team: true })
    const change = await given.scale(2, { at: given.inHours(1), accept: ['flux'] })
    await meanwhile(given)
    given.clock.advance(HOUR)
    expect((await given.reaches(change, 'failed')).message).toMatch(why)
    expect(await given.count()).not.toBe(2)
    await eventually(() => expect(given.told).toEqual(['change.failed']))
  })

  test('is not undone over someone else’s change, until a person finishes the undo', async (context) => {
    const { scale, clock, count, reaches, app, engine, admin } = await scene(context)
    const change = await reaches(await scale(1, { for: '1h' }))
    await cluster.patch(app, { spec: { replicas: 2 } })
    clock.advance(HOUR)
    const undo = await reaches({ id: `${change.id}-u` }, 'failed')
    expect([undo.message, await count()]).toEqual([expect.stringContaining('changed since'), 2])
    await reaches(await engine.apply(admin, { finish: undo.id }, { accept: ['changed-since'] }))
    expect(await count()).toBe(0)
  })

  test('can be cancelled, run now, extended and made lasting, but not by a viewer', async (context) => {
    const { ns, scale, inHours, clock, count, reaches, engine, admin, caller } = await scene(context, { team: true })
    const [dropped, kept] = [await scale(3, { at: inHours(1) }), await scale(1, { at: inHours(5), for: '1h' })]
    await cluster.grant({ kind: 'User', name: ns }, ns, [{ apiGroups: ['apps'], resources: ['*'], verbs: ['get'] }])
    await expect(engine.cancelChange(actAs({ user: ns }, admin), dropped.id)).rejects.toMatchObject({ status: 403 })
    expect((await engine.cancelChange(caller, dropped.id)).state).toBe('cancelled')
    const moved = await engine.rescheduleChange(caller, kept.id, { at: inHours(-1) })
    expect(Date.parse(moved.revertAt!) - Date.parse(moved.at!)).toBe(HOUR)
    expect((await engine.awaitChange(caller, kept.id, 60_000)).state).toBe('done')
    const revertAt = inHours(3)
    expect(await engine.rescheduleChange(caller, kept.id, { revertAt })).toMatchObject({ revertAt })
    expect(await engine.cancelChange(caller, kept.id)).toMatchObject({ state: 'done', revertAt: undefined })
    clock.advance(9 * HOUR)
    await reaches(dropped, 'cancelled')
    await expect(engine.cancelChange(caller, kept.id)).rejects.toMatchObject({ code: 'nothing-waits' })
    expect(await count()).toBe(1)
  })

  test('is made after an outage, unless its whole time has passed', async (context) => {
    const { scale, inHours, clock, count, engines, boot } = await scene(context)
    const [missed, late] = [await scale(3, { at: inHours(1), for: '1h' }), await scale(1, { at: inHours(2) })]
    for (const engine of engines) engine.close()
    clock.advance(3 * HOUR)
    const again = boot()
    await eventually(async () => expect(await count()).toBe(1))
    const { reaches } = await portalFor(cluster.kubeconfig, again)
    await Promise.all([reaches(late), reaches(missed, 'cancelled')])
  })
})

describe.concurrent('a set', () => {
  test('has one quota forecast, one entry and one undo', async (context) => {
    const { ns, app, review, change, undo, count } = await scene(context)
    const other = await cluster.create(deployment(ns, 'other', { replicas: 0 }))
    const limit = await cluster.create(quota(ns, { pods: '4' }))
    await eventually(async () => Boolean((await cluster.get(limit)).status?.used))
    const set = (replicas) => ({
      type: 'set',
      name: 'Sale',
      intents: [app, other].map((one) => ({ type: 'scale', target: targetOf(one), replicas })),
    })
    expect((await review(set(3))).warnings).toMatchObject([
      { code: 'quota', message: expect.stringContaining('1 more pod') },
    ])
    const made = await change(set(2))
    expect(made).toMatchObject({ summary: 'Sale: 2 changes.', apps: [{ name: 'shop' }, { name: 'other' }] })
    const undone = await undo(made)
    expect([await count(), (await cluster.get(other)).spec.replicas]).toEqual([0, 0])
    await undo(undone)
    expect(await count()).toBe(2)
  })

  test('writes nothing if one intent is refused, or two write the same field', async (context) => {
    const { app, apply, count } = await scene(context)
    const scale = { type: 'scale', target: targetOf(app), replicas: 1 }
    const set = (second) => apply({ type: 'set', name: 'Sale', intents: [scale, second] })
    await expect(set({ ...scale, target: { ...scale.target, name: 'absent' } })).rejects.toMatchObject({
      status: 404,
      field: 'intents.1',
    })
    await expect(set({ ...scale, replicas: 2 })).rejects.toMatchObject({ code: 'set-overlaps' })
    expect(await count()).toBe(0)
  })
})
