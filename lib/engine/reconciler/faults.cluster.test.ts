import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, it, onTestFinished, test } from 'vitest'
import { next } from '@/lib/core/features/changes/next'
import { createEngine } from '@/lib/engine/engine'
import { folderProblem } from '@/lib/engine/store/durable-file'
import { fileStore } from '@/lib/engine/store/file-store'
import { partsFromSettings } from '@/lib/server/engine'
import { changeSettings, scratchFolder } from '@/test/caller'
import { portalFor, targetOf } from '@/test/changes'
import { connect, deployment, eventually } from '@/test/cluster'
import { startProxy } from '@/test/proxy'

const cluster = connect()
const proxy = await startProxy(cluster.kubeconfig)
const portal = await portalFor(proxy.kubeconfig)
let ns: string
beforeAll(async () => void (ns = await cluster.namespace()))
afterAll(proxy.close)

const scale = (object, replicas, more = {}) => ({ type: 'scale', target: targetOf(object), replicas, ...more })
const writeTo =
  (name) =>
  ({ method, url, body }) =>
    method !== 'GET' && url.includes(`/${name}`) && !(url + body).includes('dryRun')
const replicasOf = async (object) => (await cluster.get(object)).spec.replicas
const app = (name) => cluster.create(deployment(ns, name, { replicas: 0 }))

function gate() {
  let open
  const opened = new Promise((resolve) => (open = resolve))
  return { open, opened }
}

/** An engine of its own, on a store that `refuses` can make fail. */
async function replica(kubeconfig = cluster.kubeconfig, { folder = scratchFolder(), refuses = () => false } = {}) {
  const store = fileStore(folder)
  const full = () => Promise.reject(folderProblem(folder, { code: 'ENOSPC' }))
  const changes = { ...store, replace: (id, version, text) => (refuses() ? full() : store.replace(id, version, text)) }
  const engine = createEngine({ ...partsFromSettings(), stores: { changes, requests: fileStore(scratchFolder()) } })
  onTestFinished(engine.close)
  return { ...(await portalFor(kubeconfig, engine)), store }
}

describe.concurrent('a write', () => {
  it.for(['scale', 'restart'])('whose reply is lost is done, and sent once: %s', async (type) => {
    const shop = await cluster.ready(await cluster.create(deployment(ns, `lost-${type}`)))
    proxy.loseReply(writeTo(`lost-${type}`))
    await portal.change(type === 'scale' ? scale(shop, 0) : { type, target: targetOf(shop) })
    expect((await cluster.get(shop)).metadata.generation).toBe(shop.metadata.generation + 1)
  })

  it('that never arrived is sent again', async () => {
    const shop = await app('dropped')
    proxy.before(writeTo('dropped'), () => Promise.reject(new Error('cut')))
    await portal.change(scale(shop, 1))
    expect(await replicasOf(shop)).toBe(1)
  })

  it('goes through when only other fields moved', async () => {
    const shop = await app('busy')
    proxy.before(writeTo('busy'), () => cluster.patch(shop, { metadata: { labels: { at: String(Math.random()) } } }), 3)
    await portal.change(scale(shop, 1))
    expect(await replicasOf(shop)).toBe(1)
  })

  it('loses to someone who changed the same field, and leaves no record', async () => {
    const shop = await app('raced')
    proxy.before(writeTo('raced'), () => cluster.patch(shop, { spec: { replicas: 2 } }))
    await expect(portal.apply(scale(shop, 1))).rejects.toMatchObject({ status: 409, code: 'review-changed' })
    expect(await replicasOf(shop)).toBe(2)
    expect((await portal.engine.listChanges(portal.caller, ({ subject }) => subject.name === 'raced')).changes).toEqual(
      [],
    )
  })

  it('never lands on another object of the same name', async () => {
    const shop = await app('reborn')
    proxy.before(writeTo('reborn'), () => cluster.delete(shop).then(() => app('reborn')))
    await expect(portal.apply(scale(shop, 1))).rejects.toMatchObject({ status: 409 })
    expect(await replicasOf(shop)).toBe(0)
  })

  it('by two people at once has one winner', async () => {
    const shop = await app('both')
    const reviewed = await Promise.all(
      [1, 2].map(async (n) => scale(shop, n, { reviewHash: (await portal.review(scale(shop, n))).reviewHash })),
    )
    const results = await Promise.allSettled(reviewed.map(portal.apply))
    const winner = results.findIndex(({ status }) => status === 'fulfilled')
    expect(results[1 - winner]).toMatchObject({ reason: { code: 'review-changed' } })
    expect(await replicasOf(shop)).toBe(winner + 1)
  })

  it('that won is not superseded by one that is in flight and then refused', async () => {
    const shop = await app('winner')
    await cluster.setDials(shop, { fault: 'crash-loop' })
    const [arrived, release] = [gate(), gate()]
    proxy.before(writeTo('winner'), () => (arrived.open(), release.opened))
    const loser = portal.apply(scale(shop, 2))
    await arrived.opened
    const won = await portal.apply(scale(shop, 1))
    const [lost] = (
      await portal.engine.listChanges(portal.caller, ({ id, subject }) => subject.name === 'winner' && id !== won.id)
    ).changes
    const record = await portal.engine.getChange(portal.caller, won.id)
    const verdict = await portal.engine.read(portal.caller, (facts) =>
      next(
        record,
        { ...facts, canWrite: false, runnerGone: true, others: () => [{ ...lost, plannedAt: Date.now() }] },
        facts.now,
      ),
    )
    expect(verdict.do).toBe('wait')
    release.open()
    await expect(loser).rejects.toMatchObject({ code: 'review-changed' })
    await cluster.setDials(shop, {})
    await portal.reaches(won)
  })

  it('that cannot be checked is interrupted, not failed, and Finish settles it', async () => {
    const shop = await cluster.ready(await app('unsure'))
    let lift
    proxy.loseReply((seen) => writeTo('unsure')(seen) && (lift = proxy.answer(/\/unsure/, { status: 503 }, Infinity)))
    const change = await portal.apply(scale(shop, 1))
    expect(change).toMatchObject({ state: 'interrupted', message: expect.stringContaining('not known whether') })
    lift()
    await portal.reaches(await portal.engine.apply(portal.caller, { finish: change.id }, {}))
    expect(proxy.requests.filter(writeTo('unsure'))).toHaveLength(1)
  })
})

describe('the state folder', () => {
  it('refuses a change before its first write when it cannot be written', async () => {
    const shop = await app('unrecorded')
    const file = join(scratchFolder(), 'not-a-folder')
    writeFileSync(file, '')
    const restore = changeSettings({ stateDir: file })
    await expect(portal.apply(scale(shop, 1)).finally(restore)).rejects.toMatchObject({
      message: expect.stringContaining(file),
    })
    expect(await replicasOf(shop)).toBe(0)
  })

  it('names a damaged and a newer record, leaves them alone, and shows the rest', async () => {
    const stateDir = scratchFolder()
    const restore = changeSettings({ stateDir })
    const change = await portal.change(scale(await app('kept'), 1))
    const odd = { damaged: '{"format": 1, "id', newer: '{"format": 99, "id": "newer"}' }
    const fileOf = (id) => join(stateDir, 'changes', `${id}.json`)
    for (const [id, text] of Object.entries(odd)) writeFileSync(fileOf(id), text)

    const { changes, faults } = await portal.engine.listChanges(portal.caller)
    expect(changes.map(({ id }) => id)).toEqual([change.id])
    expect(faults.sort()).toEqual([
      expect.stringMatching(/damaged is damaged/),
      expect.stringMatching(/newer has format 99/),
    ])
    await expect(portal.engine.getChange(portal.caller, 'newer')).rejects.toMatchObject({ status: 409 })

    await portal.engine.prune(Date.now() + 366 * 86_400_000)
    await eventually(async () => (await portal.engine.listChanges(portal.caller)).changes.length === 0)
    for (const [id, text] of Object.entries(odd)) expect(readFileSync(fileOf(id), 'utf8')).toBe(text)
    restore()
  })
})

test('a store that fills after the write still gives the change, and catches up later', async () => {
  const shop = await app('full')
  let full = true
  const { apply, reaches, store, engine, caller } = await replica(cluster.kubeconfig, { refuses: () => full })
  const change = await apply(scale(shop, 1))
  const behind = { state: 'converging', steps: [{ state: 'done' }], message: expect.stringContaining('disk is full') }
  expect([change, await engine.getChange(caller, change.id)]).toMatchObject([behind, behind])
  full = false
  await reaches(change)
  expect(JSON.parse((await store.get(change.id))!.text).state).toBe('done')
})

test('a blocked change costs no requests while nothing moves, and goes on when something does', async () => {
  const own = await startProxy(cluster.kubeconfig)
  onTestFinished(own.close)
  const namespace = await cluster.namespace()
  const shop = await cluster.create(
    deployment(namespace, 'quiet', { replicas: 0, podSpec: { nodeSelector: { disk: 'none' } } }),
  )
  const { change, reaches, store } = await replica(own.kubeconfig)
  const blocked = await change(scale(shop, 1), 'blocked')
  const work = async () => [
    own.requests.filter(({ query }) => !query.has('watch')).length,
    (await store.get(blocked.id))!.version,
  ]
  // Longer than a heartbeat.
  await eventually(async () => {
    const before = await work()
    await sleep(6000)
    expect(await work()).toEqual(before)
  })
  await cluster.patch(shop, { spec: { template: { spec: { nodeSelector: null } } } })
  await reaches(blocked)
})

test('another replica follows a change to its end when the one that made it has gone', async () => {
  const [folder, shop] = [scratchFolder(), await app('orphan')]
  const [first, second] = [await replica(undefined, { folder }), await replica(undefined, { folder })]
  const change = await first.apply(scale(shop, 1))
  first.engine.close()
  await second.reaches(change)
})
