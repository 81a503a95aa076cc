import type { z } from 'zod'
import { Problem } from '@/lib/core/model/problem'
import type { ListOptions, Store, Stored } from './record'

/** A stored record, opened; or why it cannot be. Such a record is left untouched. */
export type Opened<T> = { id: string; version: string } & (
  { value: T; fault?: undefined } | { value?: undefined; fault: string }
)

export interface Format<T> {
  /** The present format. */
  schema: z.ZodType<T>
  /** The first takes a record of format 1 to format 2, and so on. It is stored anew only when it next changes. */
  migrations?: ((record: Record<string, unknown>) => object)[]
}

export function openRecord<T>({ schema, migrations = [] }: Format<T>, { id, version, text }: Stored): Opened<T> {
  try {
    let json = JSON.parse(text)
    if (json.format > migrations.length + 1) {
      return { id, version, fault: `Record ${id} has format ${json.format}, from a newer Trimtab. Upgrade to open it.` }
    }
    while (migrations[json.format - 1]) json = { ...migrations[json.format - 1]!(json), format: json.format + 1 }
    return { id, version, value: { ...schema.parse(json), id } }
  } catch {
    return { id, version, fault: `Record ${id} is damaged and cannot be opened.` }
  }
}

/** A store's records, opened and kept in memory. */
export class Records<T extends { id: string }> {
  /** All that is known so far, with no waiting. */
  readonly known = new Map<string, Opened<T>>()
  readonly close: () => void
  private readonly listeners = new Set<(id: string, before?: T, after?: T) => void>()
  private loading?: Promise<unknown>

  constructor(
    readonly store: Store,
    private readonly format: Format<T>,
    /** Hears of this process's own saves. Only one process wins each, so what it does happens once. */
    private readonly saved?: (before: T | undefined, after: T) => void,
  ) {
    this.close = store.watch((id, stored) => {
      const before = this.known.get(id)?.value
      if (stored) this.known.set(id, openRecord(format, stored))
      else this.known.delete(id)
      for (const listener of this.listeners) listener(id, before, this.known.get(id)?.value)
    })
  }

  readonly subscribe = (listener: (id: string, before?: T, after?: T) => void): (() => void) => {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  async get(id: string): Promise<Opened<T> | undefined> {
    const stored = await this.store.get(id)
    return stored && this.open(stored)
  }

  async list(options?: ListOptions): Promise<Opened<T>[]> {
    return (await this.store.list(options)).map((stored) => this.open(stored))
  }

  /** Resolves once `known` has been filled for the first time. */
  async loaded(): Promise<void> {
    await (this.loading ??= this.store.list({ watched: true })).catch((error: unknown) => {
      this.loading = undefined
      throw error
    })
  }

  /** Creates the record, or with a version replaces it. Resolves to its new version, unless someone else was quicker. */
  async save(record: T, version?: string): Promise<string | undefined> {
    const text = JSON.stringify(record)
    const before = this.known.get(record.id)?.value
    const stored = await (version ? this.store.replace(record.id, version, text) : this.store.create(record.id, text))
    if (stored) this.saved?.(before, record)
    return stored?.version
  }

  private open(stored: Stored): Opened<T> {
    const known = this.known.get(stored.id)
    return known?.version === stored.version ? known : openRecord(this.format, stored)
  }
}

export function requireValue<T>({ value, fault }: Opened<T>): T {
  if (fault !== undefined) throw new Problem(409, 'unreadable-record', fault)
  return value
}

/** Sorts by time, and is safe as a file's or a ConfigMap's name. */
export function newRecordId(): string {
  return `${Date.now().toString(36)}-${crypto.randomUUID().slice(0, 8)}`
}
