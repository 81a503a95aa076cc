// Each fixture must open with nothing dropped. formats.cluster.test.ts puts the older ones to work.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { scheduleRecordSchema, sleeperSchema } from '@/lib/core/features/schedules/schedule'
import { CHANGE_MIGRATIONS, changeRecordSchema } from '@/lib/core/model/change'
import { personSchema } from '@/lib/engine/people'
import { scratchFolder } from '@/test/caller'
import { fileStore } from './file-store'
import { Records } from './records'

test.for([
  ['changes-2.jsonl', { schema: changeRecordSchema, migrations: CHANGE_MIGRATIONS }],
  ['schedules-1.jsonl', { schema: scheduleRecordSchema }],
  ['sleepers-1.jsonl', { schema: sleeperSchema }],
  ['people-1.jsonl', { schema: personSchema }],
] as const)('%s opens whole', async ([name, collection], { onTestFinished }) => {
  const records = new Records(fileStore(scratchFolder()), collection)
  onTestFinished(() => records.close())
  for (const line of readFileSync(`test/formats/${name}`, 'utf8').trim().split('\n')) {
    const { format, ...stored } = JSON.parse(line)
    await records.store.create(stored.id, line)
    expect((await records.get(stored.id))?.value).toMatchObject(stored)
  }
})
