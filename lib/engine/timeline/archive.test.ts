import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { writtenContent } from '@/lib/core/features/edit/content'
import { assembleEntries } from '@/lib/core/features/timeline/assemble'
import { findGaps, KEEP_MS, SEGMENT_BYTES, TRACKS } from '@/lib/core/features/timeline/segments'
import { sightWrite } from '@/lib/core/features/timeline/sightings'
import { KnownRecords, type Store } from '@/lib/engine/store/record'
import { deployment } from '@/test/cluster-fixtures'
import { Archive } from './archive'

function memoryStore(): Store {
  const known = new KnownRecords()
  const put = async (id, text) => known.note({ id, text, version: crypto.randomUUID() })
  return {
    create: put,
    replace: (id, _, text) => put(id, text),
    get: async (id) => known.get(id),
    list: async () => [...known.values()],
    watch: (listener) => known.listen(listener),
    remove: async (id) => known.forget(id),
  }
}

const object = { apiVersion: 'v1', kind: 'Pod', namespace: 'shop', name: 'web' }
const sighting = (type, id) => ({
  id,
  type,
  at: new Date(0).toISOString(),
  by: 'a',
  object,
  summary: 'é'.repeat(8000),
  fields: [],
})

test('a storm of warnings stays within its budget and pushes out no write, which goes after 30 days', async () => {
  const store = memoryStore()
  const archive = new Archive(store)
  const ids = async () => (await archive.read('prod')).segments.flatMap(({ entries }) => entries.map(({ id }) => id))
  await archive.append('prod', [sighting('write', 'write')], [{ from: 0, to: 1 }], 1)
  for (let round = 0; round < 10; round++)
    await archive.append(
      'prod',
      Array.from({ length: 30 }, (_, index) => sighting('warning', `${round}.${index}`)),
      [],
      2,
    )
  const stored = await store.list()
  expect(stored).toHaveLength(TRACKS.signals + 1)
  expect(Math.max(...stored.map(({ text }) => Buffer.byteLength(text)))).toBeLessThanOrEqual(SEGMENT_BYTES)
  expect(await ids()).toEqual(expect.arrayContaining(['write', '9.29']))
  expect(await ids()).not.toContain('0.0')
  await archive.append('prod', [], [], 2 * KEEP_MS)
  expect(await ids()).toEqual([])
})

test('format 1 opens, with its gaps and its revert', async () => {
  const store = memoryStore()
  await store.create('0a1b2c3d-writes-1', readFileSync('test/formats/timeline-1.json', 'utf8'))
  const [{ entries, watched }] = (await new Archive(store).read('prod')).segments
  expect([findGaps(watched, 'shop').length, findGaps(watched, 'other').length]).toEqual([3, 2])
  const [entry] = assembleEntries({ changes: [], sightings: entries, traces: [], gaps: [] })
  expect(entry.revert).toMatchObject({ type: 'revert', revision: 1, fields: entries[0].fields })
})

test.each([
  ['a variable', { container: { env: [{ name: 'A', value: 'hunter2' }] } }],
  [
    'a new container’s variable',
    { podSpec: { initContainers: [{ name: 'b', env: [{ name: 'A', value: 'hunter2' }] }] } },
  ],
  ['an argument', { container: { args: ['--password', 'hunter2'] } }],
  [
    'a probe’s header',
    { container: { livenessProbe: { httpGet: { httpHeaders: [{ name: 'X', value: 'hunter2' }] } } } },
  ],
  ['an address', { metadata: { annotations: { hook: 'https://me:hunter2@example.com' } } }],
])('a credential in %s is not stored', (_, options) => {
  const [before, after] = [deployment('shop', 'web'), deployment('shop', 'web', options)]
  const write = sightWrite({ content: writtenContent(before), managers: [] }, after, writtenContent(after), 0)
  expect(write.fields).toHaveLength(1)
  expect(JSON.stringify(write)).not.toContain('hunter2')
})
