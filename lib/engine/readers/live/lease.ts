import { singleton } from '@/lib/engine/runtime/singleton'

export interface Shareable {
  close(): void
  /** How long to stay open after the last viewer has left. */
  readonly lingerMs: number
}

export interface Lease<T> {
  shared: T
  release(): void
}

const open = singleton(
  'leases',
  () => new Map<string, { shared: Shareable; holders: number; timer?: NodeJS.Timeout }>(),
)

/** One instance for all who ask with the same key. */
export function lease<T extends Shareable>(key: string, make: () => T): Lease<T> {
  const entry = open.get(key) ?? { shared: make(), holders: 0 }
  open.set(key, entry)
  clearTimeout(entry.timer)
  entry.holders++
  let held = true
  return {
    shared: entry.shared as T,
    release() {
      if (!held) return
      held = false
      if (--entry.holders > 0) return
      entry.timer = setTimeout(() => {
        open.delete(key)
        entry.shared.close()
      }, entry.shared.lingerMs).unref()
    },
  }
}

export function peek<T extends Shareable>(key: string): T | undefined {
  return open.get(key)?.shared as T | undefined
}
