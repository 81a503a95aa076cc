import { Problem } from '@/lib/core/model/problem'

export type Collection = 'changes' | 'requests' | 'sign-ins'

export interface Stored {
  id: string
  version: string
  /** Empty if the record is there but cannot be read. */
  text: string
}

export interface Store {
  /** A 409 if the id is taken. */
  create(id: string, text: string): Promise<Stored>
  get(id: string): Promise<Stored | undefined>
  /** In no order. A record that has not changed is the same object as before. */
  list(): Promise<Stored[]>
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
  return new Problem(409, 'conflict', `There is already a record ${id}.`)
}
