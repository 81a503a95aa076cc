import { z } from 'zod'

export const MAX_REPLICAS = 10_000

export const countSchema = z
  .number('Give the count as a whole number.')
  .min(0, 'A count cannot be negative.')
  .max(MAX_REPLICAS, `A count can be at most ${MAX_REPLICAS.toLocaleString('en')}.`)
  .int('A count must be a whole number.')
