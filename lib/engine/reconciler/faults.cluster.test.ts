import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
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

describe.concurrent('a write', () => {
  it.for(['scale', 'restart'])('whose reply is lost is done, and sent once: %s', async (type) => {
    const shop = await cluster.ready(await app(`lost-${type}`))
    proxy.loseReply(writeTo(`lost-${type}`))
    await portal.change(type === 'scale' ? scale(shop, 1) : { type, target: targetOf(shop) })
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
