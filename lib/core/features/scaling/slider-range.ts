import { z } from 'zod'

export const MAX_REPLICAS = 10_000

export const countSchema = z
  .number('Give the count as a whole number.')
  .min(0, 'A count cannot be negative.')
  .max(MAX_REPLICAS, `A count can be at most ${MAX_REPLICAS.toLocaleString('en')}.`)
  .int('A count must be a whole number.')

const ENDS = [5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]

/** The end of a slider's track: room to double the count, and to show an autoscaler's band or a near quota. */
export function trackEnd({
  count,
  band,
  ceiling,
}: {
  count: number
  band?: { max: number }
  ceiling?: number
}): number {
  const wanted = Math.max(2 * count, count + 3, band?.max ?? 0)
  const near = ceiling !== undefined && ceiling <= 2 * wanted ? ceiling + 1 : 0
  return ENDS.find((end) => end >= Math.max(wanted, near)) ?? Math.max(count, ENDS.at(-1)!)
}
