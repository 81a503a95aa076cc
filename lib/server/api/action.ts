import { z } from 'zod'
import { attempt, parseInput, type Result } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { actionCaller } from '@/lib/server/auth/page-caller'
import { limitNesting, limitRate } from './limits'

/** What every server action does first. Anyone can call an action with any input, whatever its types say. */
export function runAction<Schema extends z.ZodType, Value>(
  tab: { user: string; cluster: string },
  schema: Schema,
  input: unknown,
  work: (caller: Caller, input: z.output<Schema>) => Promise<Value>,
): Promise<Result<Value>> {
  return attempt(async () => {
    const { user, cluster } = parseInput(z.object({ user: z.string(), cluster: z.string() }), tab)
    const caller = await actionCaller(cluster, user)
    limitRate(caller)
    limitNesting(input)
    return work(caller, parseInput(schema, input))
  })
}
