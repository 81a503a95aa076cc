import type { Advice } from './advice'

/** For a month. */
export interface Prices {
  core: number
  gibibyte: number
}

export interface Saving {
  cores: number
  memoryBytes: number
  money?: number
  /** What savings are ranked by: money, or else CPU and memory at their usual prices. */
  worth: number
}

/** What the advice would free, on average. It is negative where an app needs more. */
export function findSaving({ current, proposed }: Pick<Advice, 'current' | 'proposed'>, prices?: Prices): Saving {
  const [cores, memoryBytes] = [current.cores - proposed.cores, current.memoryBytes - proposed.memoryBytes]
  const money = prices && cores * prices.core + (memoryBytes / 2 ** 30) * prices.gibibyte
  return { cores, memoryBytes, money, worth: money ?? current.cost - proposed.cost }
}

/** Blank is 0. A comma is refused, since 1,200 has two readings. */
export function parsePrice(typed = ''): number | undefined {
  const text = typed.replace(/[\s\p{Sc}]/gu, '')
  return /^\d{0,9}(\.\d{1,9})?$/.test(text) ? Number(text) : undefined
}
