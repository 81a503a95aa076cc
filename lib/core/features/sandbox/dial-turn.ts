import { z } from 'zod'
import { targetSchema } from '@/lib/core/model/target'
import { SANDBOX_VERSIONS, workloadDialsSchema } from './dials'

export const dialTurnSchema = z.union([
  z.strictObject({ target: targetSchema, dials: workloadDialsSchema }),
  z.strictObject({ version: z.enum(SANDBOX_VERSIONS) }),
])

export type DialTurn = z.infer<typeof dialTurnSchema>
