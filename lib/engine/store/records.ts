import type { z } from 'zod'
import { Problem } from '@/lib/core/model/problem'
import type { Stored } from './record'

/** A stored record, opened; or why it cannot be. Such a record is left untouched. */
export type Opened<T> = { id: string; version: string } & (
  { value: T; fault?: undefined } | { value?: undefined; fault: string }
)

/** Opens records of one format, each only once for as long as it is unchanged. */
export function recordOpener<T extends { id: string }>(
  schema: z.ZodType<T>,
  format: number,
): (stored: Stored) => Opened<T> {
  const opened = new WeakMap<Stored, Opened<T>>()

  function open({ id, version, text }: Stored): Opened<T> {
    try {
      const json = JSON.parse(text)
      if (json.format > format) {
        return {
          id,
          version,
          fault: `Record ${id} has format ${json.format}, from a newer Trimtab. Upgrade to open it.`,
        }
      }
      return { id, version, value: { ...schema.parse(json), id } }
    } catch {
      return { id, version, fault: `Record ${id} is damaged and cannot be opened.` }
    }
  }

  return (stored) => {
    if (!opened.has(stored)) opened.set(stored, open(stored))
    return opened.get(stored)!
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
