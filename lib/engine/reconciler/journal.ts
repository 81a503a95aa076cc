import { Counter } from 'prom-client'
import type { ChangeRecord } from '@/lib/core/model/change'
import { Problem } from '@/lib/core/model/problem'
import { log } from '@/lib/engine/runtime/log'
import { registry } from '@/lib/engine/runtime/metrics'
import { singleton } from '@/lib/engine/runtime/singleton'
import { Records } from '@/lib/engine/store/records'

const entered = singleton(
  'metrics.changes',
  () =>
    new Counter({
      name: 'trimtab_change_states_total',
      help: 'Changes that entered each state.',
      labelNames: ['type', 'state'],
      registers: [registry],
    }),
)

/** One process's copy of a change's record. Every save is a compare and swap, so no process overwrites another. */
export class Journal {
  /** Why the store is behind `record`, while it is. */
  failure?: unknown
  private saved?: ChangeRecord
  /** Saves that failed, any of which may have landed all the same. */
  private readonly unsure = new Set<string>()
  private saving: Promise<unknown> = Promise.resolve()

  /** Without a version, the first save creates the record. */
  constructor(
    private readonly changes: Records<ChangeRecord>,
    public record: ChangeRecord,
    public version?: string,
  ) {
    this.saved = version ? changes.known.get(record.id)?.value : undefined
  }

  get isSaved(): boolean {
    return this.saved === this.record
  }

  update(fields: Partial<ChangeRecord>): void {
    this.record = { ...this.record, ...fields }
  }

  /** Throws `taken-over` if another process has written the record. */
  save(): Promise<void> {
    const saved = this.saving.then(() => this.write())
    this.saving = saved.catch(() => {})
    return saved
  }

  /** For a change that turned out to write nothing. */
  async discard(): Promise<void> {
    await this.saving
    await this.changes.store.remove(this.record.id)
  }

  private async write(): Promise<void> {
    const { record, changes } = this
    if (record === this.saved) return
    let version: string | undefined
    try {
      const stored = this.unsure.size > 0 ? await changes.store.get(record.id) : undefined
      if (stored && this.unsure.has(stored.text)) this.version = stored.version
      this.unsure.clear()
      version = await changes.save(record, this.version).catch((error: unknown) => {
        this.unsure.add(JSON.stringify(record))
        throw error
      })
    } catch (error) {
      throw (this.failure = error)
    }
    if (!version) throw new Problem(409, 'taken-over', 'Someone else has just taken this change up.')
    const { id, state, intent, user, cluster, namespace } = record
    if (state !== this.saved?.state) {
      log.info({ change: id, type: intent.type, state, user, cluster, namespace }, 'change')
      entered.inc({ type: intent.type, state })
    }
    ;[this.saved, this.version, this.failure] = [record, version, undefined]
  }
}
