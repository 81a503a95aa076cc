import type { Errand } from '@/lib/core/features/changes/next-delivery'
import type { ChangeRecord } from '@/lib/core/model/change'
import type { Step } from '@/lib/core/model/plan'
import type { Caller } from '@/lib/engine/caller'
import type { Knowledge } from '@/lib/engine/readers/kube/read-facts'
import type { WatchedReads } from '@/lib/engine/readers/live/watched-reads'
import type { Clock, Loop } from '@/lib/engine/runtime/loop'
import type { Records } from '@/lib/engine/store/records'
import type { Commit } from '@/lib/engine/writers/git/file-edits'
import type { Writers } from '@/lib/engine/writers/writer'
import type { Journal } from './journal'

// What the reconciler is given, and what it holds for each change.

export interface ReconcilerParts {
  changes: Records<ChangeRecord>
  known(): Knowledge
  writers: Writers
  clock: Clock
  /** A local cluster's own user, for a change that waits there. */
  connect?(cluster: string): Caller
  /** Sends one of a record's commits. Resolves to what is to be recorded. */
  commit(caller: Caller, record: ChangeRecord, index: number, edits?: Commit[]): Promise<Partial<ChangeRecord>>
  /** A read-only engine has none. */
  errand?(errand: Errand, record: ChangeRecord, home: Caller): Promise<Partial<ChangeRecord>>
  /** Plans a due change, or its revert, and has it begun. Resolves to what remains to be recorded. A read-only engine has none. */
  due?(
    what: 'start' | 'revert',
    record: ChangeRecord,
    version: string,
    home: Caller,
  ): Promise<Partial<ChangeRecord> | undefined>
}

/** A change that is ready to be written. */
export interface Order {
  caller: Caller
  record: ChangeRecord
  /** Of the stored record that this one replaces. */
  version?: string
  /** The record's last steps, with the values that it hides. */
  steps: Step[]
  /** The files of its commits. Without them they are planned again. */
  edits?: Commit[]
  /** Runs once the record is stored, before the first write. If it throws, the record is removed. */
  recorded?(): Promise<void>
}

/** What the process that applies a change holds, and never stores. */
interface Writing extends Pick<Order, 'steps' | 'edits'> {
  /** Nobody knows of the record yet, so it goes if its first write loses a race. */
  disposable: boolean
  heartbeat: NodeJS.Timeout
}

export interface Task {
  journal: Journal
  loop: Loop
  reads: WatchedReads
  /** Whoever made the change, if they did so in this process. */
  maker?: Caller
  writing?: Writing
  /** The maker's request, until it has been answered. */
  reply?: { resolve(record: ChangeRecord): void; reject(error: unknown): void }
  /** Since when this process has seen what the record's own runner has not recorded. */
  aheadSince?: number
  /** When each type of errand last ran without moving the change on. */
  tried: Map<Errand['type'], number>
}
