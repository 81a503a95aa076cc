import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { callerFor, changeSettings, scratchFolder } from '@/test/caller'
import { connect } from '@/test/cluster'
import { startProxy } from '@/test/proxy'
import { configMapStore } from './config-map-store'
import { fileStore } from './file-store'
import type { Store } from './record'
import { seal, unseal } from './seal'

const cluster = connect()
const textsIn = async (store: Store) => Object.fromEntries((await store.list()).map(({ id, text }) => [id, text]))

/** Each gives two stores on the same records, as two processes have. */
const PAIRS: Record<string, () => Promise<Store[]>> = {
  async files() {
    const folder = join(scratchFolder(), 'changes')
    return [fileStore(folder), fileStore(folder)]
  },
  async ConfigMaps() {
    const [caller, namespace] = await Promise.all([callerFor(cluster.kubeconfig), cluster.namespace()])
    return [configMapStore(caller, namespace, 'changes'), configMapStore(caller, namespace, 'changes')]
  },
}

describe.each(Object.keys(PAIRS))('in %s', (kind) => {
  test('a record is made once, read, replaced and removed', async () => {
    const [one, other] = await PAIRS[kind]()
    expect(await other.list()).toEqual([])
    const made = await one.create('a-1', '"é"')
    await expect(other.create('a-1', '2')).rejects.toMatchObject({ status: 409 })
    expect(await other.get('a-1')).toEqual(made)
    const [listed] = await other.list()
    expect((await other.list())[0]).toBe(listed)
    await one.replace('a-1', made.version, '3')
    expect(await textsIn(other)).toEqual({ 'a-1': '3' })
    await one.remove('a-1')
    await one.remove('a-1')
    expect([await other.list(), await other.get('a-1'), await other.replace('a-1', made.version, '4')]).toEqual([
      [],
      undefined,
      undefined,
    ])
  })

  test('of many who replace one version, exactly one wins', async () => {
    const stores = await PAIRS[kind]()
    const { version } = await stores[0].create('raced', 'start')
    const results = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => stores[n % 2].replace('raced', version, `by ${n}`)))
    expect(results.filter(Boolean)).toEqual([await stores[1].get('raced')])
    expect(await stores[0].replace('raced', '', 'unguarded')).toBeUndefined()
  })

  test('what is not an id is not found', async () => {
    const [store] = await PAIRS[kind]()
    await store.create('a', '1')
    for (const id of ['', 'A', '../changes/a', 'a?x', 'a/', 'a'.repeat(300)]) {
      expect(await store.get(id)).toBeUndefined()
      await store.remove(id)
      await expect(store.create(id, '2')).rejects.toMatchObject({ status: 400 })
    }
    expect(await textsIn(store)).toEqual({ a: '1' })
  })
})

test('files are private, and one that cannot be read hides no others', async () => {
  const folder = join(scratchFolder(), 'changes')
  const store = fileStore(folder)
  await store.create('good', '1')
  expect(readdirSync(folder)).toEqual(['good.json'])
  expect([folder, join(folder, 'good.json')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
  mkdirSync(join(folder, 'bad.json'))
  writeFileSync(join(folder, 'notes.txt'), 'not a record')
  expect(await textsIn(store)).toEqual({ good: '1', bad: '' })
})

test('a history restored under a running watch is seen whole', async () => {
  const folder = scratchFolder()
  const store = fileStore(folder)
  onTestFinished(store.watch(() => {}))
  await store.list({ watched: true })
  // With no pause to read them, these are more events than Linux queues.
  for (let n = 0; n < 9000; n++) writeFileSync(join(folder, `r${n}.json`), '1')
  await expect.poll(async () => (await store.list({ watched: true })).length).toBe(9000)
})

test('drafts that a killed process left are removed, and those of a live one are not', async () => {
  const folder = scratchFolder()
  const [dead, live] = [`.${spawnSync('true').pid}.a.tmp`, `.${process.pid}.b.tmp`]
  for (const name of [dead, live, '.0f8fad5b-d9cb.tmp']) writeFileSync(join(folder, name), '{')
  await fileStore(folder).list()
  expect(readdirSync(folder)).toEqual([live])
})

test('a folder that cannot be written is named', async () => {
  const folder = join(scratchFolder(), 'changes')
  writeFileSync(folder, '')
  const failure = { status: 503, message: expect.stringContaining(`${folder}: a file is in its place`) }
  await expect(fileStore(folder).create('a', '1')).rejects.toMatchObject(failure)
})

test('many ConfigMaps are listed once and then watched, and listed again after a drop', async () => {
  const proxy = await startProxy(cluster.kubeconfig)
  onTestFinished(proxy.close)
  const namespace = await cluster.namespace()
  const writer = configMapStore(await callerFor(cluster.kubeconfig), namespace, 'changes')
  const reader = configMapStore(await callerFor(proxy.kubeconfig), namespace, 'changes')
  const [first] = await Promise.all(Array.from({ length: 110 }, (_, n) => writer.create(`r${n}`, 'old')))
  const heard = new Set()
  onTestFinished(reader.watch((id) => heard.add(id)))
  await expect.poll(() => proxy.requests.some(({ query }) => query.has('watch'))).toBe(true)
  expect(heard.size).toBe(110)

  await Promise.all([writer.replace('r0', first.version, 'new'), writer.remove('r1'), writer.create('added', 'new')])
  await expect.poll(() => textsIn(reader)).toEqual(await textsIn(writer))
  expect(proxy.requests.filter(({ path, query }) => path.endsWith('/configmaps') && !query.has('watch'))).toHaveLength(
    1,
  )

  proxy.down()
  await expect.poll(() => reader.list().catch((error) => error.code)).toBe('store-unavailable')
  await writer.remove('r2')
  await proxy.up()
  expect(await reader.list()).toHaveLength(109)
})

test('sealed text opens only unaltered, with its key and for its purpose', async () => {
  const [sealed, atOnce] = await Promise.all([seal('pässword'), seal('other')])
  expect([await unseal(sealed), await unseal(atOnce)]).toEqual(['pässword', 'other'])
  expect([await unseal(sealed, 'message'), await unseal(`${sealed}A`), await unseal('')]).toEqual([
    undefined,
    undefined,
    undefined,
  ])
  onTestFinished(changeSettings({ team: true, cookieKey: 'k'.repeat(32) }))
  expect(await unseal(sealed)).toBeUndefined()
})
