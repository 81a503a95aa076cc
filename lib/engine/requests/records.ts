import {
  approvedChangeId,
  REQUEST_FORMAT,
  type RequestRecord,
  requestRecordSchema,
  settleRequest,
} from '@/lib/core/features/requests/request'
import { changeEvents, loadChange } from '@/lib/engine/changes/journal'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import { singleton } from '@/lib/engine/runtime/singleton'
import { type Opened, recordOpener } from '@/lib/engine/store/records'
import { openStore } from '@/lib/engine/store/store'

const KEEP_DAYS = 90

const open = singleton('requests.open', () => recordOpener(requestRecordSchema, REQUEST_FORMAT))
const recent = expiringCache<Opened<RequestRecord>[]>('requests', 1000, 1)

async function present(opened: Opened<RequestRecord>, now = Date.now()): Promise<Opened<RequestRecord>> {
  const { id, version, value } = opened
  if (!value) return opened
  const applied = value.state === 'approving' && Boolean(await loadChange(approvedChangeId(value)))
  return { id, version, value: settleRequest(value, now, applied) }
}

export async function loadRequest(id: string): Promise<Opened<RequestRecord> | undefined> {
  const stored = await openStore('requests').get(id)
  return stored && present(open(stored))
}

export async function loadRequests(): Promise<Opened<RequestRecord>[]> {
  return Promise.all((await openStore('requests').list()).map((stored) => present(open(stored))))
}

/** Every open tab asks each second for its badge, so they share one list. */
export function recentRequests(): Promise<Opened<RequestRecord>[]> {
  return recent('all', loadRequests)
}

/** Creates the record, or with a version replaces it. Resolves to its new version, unless someone else was quicker. */
export async function saveRequest(record: RequestRecord, version?: string): Promise<string | undefined> {
  const [store, text] = [openStore('requests'), JSON.stringify(record)]
  const stored = await (version ? store.replace(record.id, version, text) : store.create(record.id, text))
  recent.forget('all')
  changeEvents.emit('saved')
  return stored?.version
}

/** Drops the sealed values of requests that have ended by themselves, and removes those past their retention. */
export async function sweepRequests(now = Date.now()): Promise<void> {
  for (const opened of (await openStore('requests').list()).map(open)) {
    const { value } = await present(opened, now)
    if (!value) continue
    if (now - Date.parse(value.createdAt) > KEEP_DAYS * 86_400_000) await openStore('requests').remove(value.id)
    else if (value.state !== opened.value!.state) await saveRequest(value, opened.version)
  }
}
