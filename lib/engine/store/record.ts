import { Problem } from '@/lib/core/model/problem'

export type Collection =
  'changes' | 'requests' | 'owners' | 'sets' | 'sign-ins' | 'schedules' | 'sleepers' | 'people' | 'timeline'

export interface Stored {
  id: string
  version: string
  /** Empty if the record is there but cannot be read. */
  text: string
}

export interface ListOptions {
  /** What a working watch knows will do, though it may lack another process's last write. */
  watched?: boolean
}

export type StoreListener = (id: string, stored: Stored | undefined) => void

/** A store's memory of its records. */
export class KnownRecords extends Map<string, Stored> {
  readonly listeners = new Set<StoreListener>()

  /** Returns the known object if the version is the same. */
  note(stored: Stored): Stored {
    const old = this.get(stored.id)
    if (old?.version === stored.version) return old
    this.set(stored.id, stored)
    for (const listener of this.listeners) listener(stored.id, stored)
    return stored
  }

  forget(id: string): void {
    if (this.delete(id)) for (const listener of this.listeners) listener(id, undefined)
  }

  listen(listener: StoreListener): () => void {
    this.listeners.add(listener)
    for (const [id, stored] of this) listener(id, stored)
    return () => this.listeners.delete(listener)
  }
}

export interface Store {
  /** A 409 if the id is taken. */
  create(id: string, text: string): Promise<Stored>
  get(id: string): Promise<Stored | undefined>
  /** In no order. A record that has not changed is the same object as before. */
  list(options?: ListOptions): Promise<Stored[]>
  /** Tells of each record as it becomes known, changes or goes, whichever process wrote it. Returns the way to stop. */
  watch(listener: StoreListener): () => void
  /** Compare and swap: undefined if the record has moved on from `version`, or is gone. */
  replace(id: string, version: string, text: string): Promise<Stored | undefined>
  remove(id: string): Promise<void>
}

/** Safe as a file's name and as the end of a ConfigMap's. */
export function isRecordId(id: string): boolean {
  return /^[a-z0-9-]{0,199}[a-z0-9]$/.test(id)
}

export function checkNewId(id: string): void {
  if (!isRecordId(id)) throw new Problem(400, 'bad-input', `"${id}" cannot be a record's id.`)
}

export function idTaken(id: string): Problem {
  return new Problem(409, 'record-exists', `There is already a record ${id}.`)
}
