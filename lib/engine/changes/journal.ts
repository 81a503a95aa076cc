import { EventEmitter } from 'node:events'
import { hostname } from 'node:os'
import { CHANGE_FORMAT, type ChangeRecord, changeRecordSchema } from '@/lib/core/model/change'
import { Problem } from '@/lib/core/model/problem'
import { log } from '@/lib/engine/runtime/log'
import { singleton } from '@/lib/engine/runtime/singleton'
import { type Opened, recordOpener } from '@/lib/engine/store/records'
import { openStore } from '@/lib/engine/store/store'
import { countChange } from './change-metrics'

export const HEARTBEAT_MS = 5000
const SILENCE_MS = 3 * HEARTBEAT_MS

const open = singleton('changes.open', () => recordOpener(changeRecordSchema, CHANGE_FORMAT))

/** Emits `saved` when this process writes a change. Other replicas' writes show only in the store. */
export const changeEvents = singleton('changes.events', () => new EventEmitter().setMaxListeners(0))

export async function loadChange(id: string): Promise<Opened<ChangeRecord> | undefined> {
  const stored = await openStore('changes').get(id)
  return stored && open(stored)
}

export async function loadChanges(): Promise<Opened<ChangeRecord>[]> {
  return (await openStore('changes').list()).map(open)
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

/** It should have a process at work on it, and has none. */
export function isAbandoned({ runner }: ChangeRecord): boolean {
  if (!runner) return false
  return Date.now() - runner.beat > SILENCE_MS || (runner.host === hostname() && !isAlive(runner.pid))
}

export function thisRunner(): ChangeRecord['runner'] {
  return { host: hostname(), pid: process.pid, beat: Date.now() }
}

/** One process's hold on a change's record. Every save is a compare and swap, so only one process can hold it. */
export class Journal {
  private saving: Promise<unknown> = Promise.resolve()

  constructor(
    public record: ChangeRecord,
    private version: string,
  ) {}

  static async begin(record: ChangeRecord): Promise<Journal> {
    const { version } = await openStore('changes').create(record.id, JSON.stringify(record))
    const journal = new Journal(record, version)
    journal.announce()
    return journal
  }

  /** Saves some fields, and a heartbeat. Throws `taken-over` if another process has written the record. */
  save(fields: Partial<ChangeRecord> = {}): Promise<void> {
    const saved = this.saving.then(() => this.write(fields))
    this.saving = saved.catch(() => {})
    return saved
  }

  /** For a change that turned out to write nothing. */
  async discard(): Promise<void> {
    await this.saving
    await openStore('changes').remove(this.record.id)
    changeEvents.emit('saved')
  }

  private async write(fields: Partial<ChangeRecord>): Promise<void> {
    const before = this.record
    const beatOnly = Object.keys(fields).length === 0
    const updatedAt = beatOnly ? before.updatedAt : new Date().toISOString()
    const record = { ...before, runner: before.runner && thisRunner(), updatedAt, ...fields }
    const stored = await openStore('changes').replace(record.id, this.version, JSON.stringify(record))
    if (!stored) throw new Problem(409, 'taken-over', 'Someone else has just taken this change up.')
    this.record = record
    this.version = stored.version
    if (record.state !== before.state) this.announce()
    else if (!beatOnly) changeEvents.emit('saved')
  }

  private announce(): void {
    const { id, state, intent, user, cluster, namespace } = this.record
    log.info({ change: id, type: intent.type, state, user, cluster, namespace }, 'change')
    countChange(intent.type, state)
    changeEvents.emit('saved')
  }
}
