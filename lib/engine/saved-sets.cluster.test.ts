import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { MAX_SETS, setRecordSchema } from '@/lib/core/features/sets/saved-set'
import { intentSchema } from '@/lib/core/registry'
import { portalFor } from '@/test/changes'
import { connect } from '@/test/cluster'
import { openRecord } from './store/records'
import { openStore } from './store/store'

const { engine, caller } = await portalFor(connect().kubeconfig)
const { sets } = engine
const person = (user) => ({ ...caller, user })
const target = (name) => ({ kind: 'Deployment', namespace: 'shop', name })
const scale = (name): any => ({ type: 'scale', target: target(name), replicas: 2, accept: ['helm'] })

test('a set gathers intents from several tabs at once, with no secret value and no consent', async () => {
  const secret: any = { type: 'configure', target: target('c'), settings: { secrets: { PASSWORD: 'hunter2' } } }
  const me = person('gatherer')
  await Promise.all([sets.add(me, 'Sale', [scale('a')]), sets.add(me, 'sale', [scale('b')])])
  const { id, items, added } = await sets.add(me, 'SALE', [secret])
  expect(items.map(({ withheld }) => withheld)).toEqual([undefined, undefined, true])
  expect(JSON.stringify(await openStore('sets').list())).not.toMatch(/hunter2|helm/)
  await sets.remove(me, id, added[0])
  expect((await sets.list(me)).sets).toMatchObject([{ items: { length: 2 } }])
})

test('a set is its maker’s alone, who can have only so many', async () => {
  const [me, other] = [person('maker'), person('other')]
  for (let count = 0; count < MAX_SETS; count++) await sets.add(me, `Set ${count}`, [scale('a')])
  await expect(sets.add(me, 'One more', [scale('a')])).rejects.toMatchObject({ code: 'too-many' })
  const { id } = await sets.add(me, 'Set 0', [scale('b')])
  expect((await sets.list(other)).sets).toEqual([])
  await expect(sets.remove(other, id)).rejects.toMatchObject({ status: 404 })
  await sets.remove(me, id)
  expect((await sets.list(me)).sets).toHaveLength(MAX_SETS - 1)
})

test('a set of format 1 opens, and its intents are still valid', () => {
  const text = readFileSync('test/formats/set-1.json', 'utf8')
  const { value } = openRecord({ schema: setRecordSchema }, { id: 'fixture', version: '1', text })
  expect(value).toEqual(JSON.parse(text))
  expect(intentSchema.parse(value!.items[0].intent)).toMatchObject({ replicas: 4 })
})
