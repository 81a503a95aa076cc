import { LRUCache } from 'lru-cache'
import { singleton } from './singleton'

export interface ExpiringCache<T> {
  (key: string, load: () => Promise<T>): Promise<T>
  forget(key: string): void
}

/** Shares an answer, also while it is being fetched, until `ttl` ms after it was asked for. Keeps no failure. */
export function expiringCache<T>(name: string, ttl: number, max = 50_000): ExpiringCache<T> {
  // The wall clock, because the monotonic one stands still while a laptop sleeps.
  const answers = singleton(
    `cache.${name}`,
    () => new LRUCache<string, Promise<T>>({ max, ttl, perf: { now: () => Date.now() }, ttlResolution: 0 }),
  )
  function get(key: string, load: () => Promise<T>): Promise<T> {
    const known = answers.get(key)
    if (known) return known
    const answer = load()
    answers.set(key, answer)
    answer.catch(() => answers.peek(key) === answer && answers.delete(key))
    return answer
  }
  return Object.assign(get, { forget: (key: string) => void answers.delete(key) })
}
