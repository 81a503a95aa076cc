import { LRUCache } from 'lru-cache'
import { singleton } from './singleton'

export type ExpiringCache<T> = (key: string, load: () => Promise<T>) => Promise<T>

/** Shares an answer, also while it is being fetched, until `ttl` ms after it was asked for. Keeps no failure. */
export function expiringCache<T>(name: string, ttl: number, max = 50_000): ExpiringCache<T> {
  // The wall clock, because the monotonic one stands still while a laptop sleeps.
  const answers = singleton(`cache.${name}`, () => new LRUCache<string, Promise<T>>({ max, ttl, perf: Date }))
  return (key, load) => {
    const known = answers.get(key)
    if (known) return known
    const answer = load()
    answers.set(key, answer)
    answer.catch(() => answers.peek(key) === answer && answers.delete(key))
    return answer
  }
}
