import type { LiveStatus } from '@/lib/core/live/wire'
import { lease, type Shareable } from './lease'

/** A topic's present value. Nothing queues: a reader is woken, and reads when it is ready to send. */
export interface Feed<Value = unknown> {
  /** Undefined while there is nothing to show yet. Throws a Problem if there will not be. */
  read(): Value | undefined
  status(): LiveStatus
  close(): void
}

/** The outcome of an access check. A stream repeats the check, and opens the feed anew when `key` changes. */
export interface Grant<Value = unknown> {
  key: string
  open(wake: () => void): Feed<Value>
}

/** Work that all viewers of the same thing share. */
export abstract class SharedState implements Shareable {
  readonly viewers = new Set<() => void>()
  abstract readonly lingerMs: number
  abstract status(): LiveStatus
  abstract close(): void

  protected wake(): void {
    for (const wake of this.viewers) wake()
  }
}

export function sharedGrant<State extends SharedState, Value>(
  key: string,
  make: () => State,
  read: (state: State) => Value | undefined,
): Grant<Value> {
  return {
    key,
    open(wake) {
      const { shared, release } = lease(key, make)
      // Two feeds of one stream have the same `wake`, and must leave separately.
      const viewer = (): void => wake()
      shared.viewers.add(viewer)
      return {
        read: () => read(shared),
        status: () => shared.status(),
        close() {
          shared.viewers.delete(viewer)
          release()
        },
      }
    },
  }
}

/** The window that a topic asks for, moved back if the list has shrunk beneath it. */
export function cutWindow<Row>(
  rows: readonly Row[],
  { from: wanted = 0, count, descending }: { from?: number; count: number; descending?: boolean },
): { rows: Row[]; from: number; total: number } {
  const total = rows.length
  const from = wanted < total ? wanted : Math.max(0, total - count)
  const cut = descending
    ? rows.slice(Math.max(0, total - from - count), total - from).reverse()
    : rows.slice(from, from + count)
  return { rows: cut, from, total }
}
