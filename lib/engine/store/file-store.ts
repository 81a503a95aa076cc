import { hash } from 'node:crypto'
import { existsSync, type FSWatcher, readFileSync, statSync, watch } from 'node:fs'
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate as breathe } from 'node:timers/promises'
import { folderProblem, removeDrafts, writeDurably } from './durable-file'
import { checkNewId, idTaken, isRecordId, KnownRecords, type Store, type Stored } from './record'

/** A larger folder is searched for other programs' edits only now and then. New and removed files show at once. */
const SMALL = 250
const RESCAN_MS = 5000
/** Linux queues 16,384 events and drops the rest unannounced, so a watch is trusted for fewer than that. */
const TRUSTED_EVENTS = 10_000

/** A JSON file per record. A record's version is the hash of its text. */
export function fileStore(folder: string): Store {
  const known = new KnownRecords()
  const stamps = new WeakMap<Stored, string>()
  let watcher: FSWatcher | undefined
  let scanned = 0
  let eventsSinceScan = 0
  const fileOf = (id: string): string => join(folder, `${id}.json`)
  const toRecord = (id: string, text: string): Stored => ({ id, version: hash('sha1', text), text })

  /** Other processes' writes. A folder that is not there yet is tried again after the next list or write. */
  function watchFolder(): void {
    if (watcher || known.listeners.size === 0) return
    try {
      watcher = watch(folder, { persistent: false }, (_, name) => {
        eventsSinceScan++
        const id = name?.endsWith('.json') && name.slice(0, -'.json'.length)
        if (id && isRecordId(id)) read(id, { trustStamp: true })
      }).on('error', () => (watcher = undefined))
    } catch {
      // Lists then read the folder each time.
    }
  }

  function read(id: string, { trustStamp = false } = {}): Stored | undefined {
    try {
      const { ino, ctimeMs, size } = statSync(fileOf(id))
      const stamp = `${ino} ${ctimeMs} ${size}`
      const old = known.get(id)
      if (trustStamp && old && stamps.get(old) === stamp) return old
      const record = known.note(toRecord(id, new TextDecoder().decode(readFileSync(fileOf(id)))))
      stamps.set(record, stamp)
      return record
    } catch (error) {
      const gone = ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')
      if (!gone) return known.note(toRecord(id, ''))
      known.forget(id)
      return undefined
    }
  }

  async function write(id: string, text: string, stillWanted: () => boolean): Promise<Stored | undefined> {
    if (!(await writeDurably(fileOf(id), text, stillWanted))) return undefined
    watchFolder()
    const now = read(id)
    return now?.text === text ? now : toRecord(id, text)
  }

  return {
    async create(id, text) {
      checkNewId(id)
      const record = await write(id, text, () => !existsSync(fileOf(id)))
      if (!record) throw idTaken(id)
      return record
    },
    get: async (id) => (isRecordId(id) ? read(id) : undefined),
    watch(listener) {
      const stop = known.listen(listener)
      return () => {
        stop()
        if (known.listeners.size > 0) return
        watcher?.close()
        watcher = undefined
        scanned = 0
      }
    },
    async list({ watched } = {}) {
      const inDoubt = eventsSinceScan > TRUSTED_EVENTS
      if (watched && watcher && scanned && !inDoubt) return [...known.values()]
      if (inDoubt) scanned = eventsSinceScan = 0
      watchFolder()
      const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT') return []
        throw folderProblem(folder, error)
      })
      const rescan = names.length <= SMALL || Date.now() - scanned > RESCAN_MS
      await removeDrafts(folder, names)
      const records: Stored[] = []
      let reads = 0
      for (const name of names) {
        const id = name.slice(0, -'.json'.length)
        let record = rescan ? undefined : known.get(id)
        if (!name.endsWith('.json') || (!record && !isRecordId(id))) continue
        if (!record && ++reads % SMALL === 0) await breathe()
        record ??= read(id, { trustStamp: true })
        if (record) records.push(record)
      }
      if (rescan && known.size > records.length) {
        const present = new Set(names)
        for (const id of known.keys()) if (!present.has(`${id}.json`)) read(id)
      }
      if (rescan) scanned = Date.now()
      return records
    },
    replace: async (id, version, text) =>
      isRecordId(id) ? write(id, text, () => read(id)?.version === version) : undefined,
    async remove(id) {
      if (!isRecordId(id)) return
      await rm(fileOf(id), { force: true }).catch((error: unknown) => Promise.reject(folderProblem(folder, error)))
      known.forget(id)
    },
  }
}
