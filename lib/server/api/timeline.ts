import { z } from 'zod'
import { timelineSchema } from '@/lib/core/features/timeline/entry'
import { MAX_ENTRIES } from '@/lib/core/live/topics'
import { timeSchema } from '@/lib/core/model/intent'
import { Problem } from '@/lib/core/model/problem'
import { nameSchema, namespaceSchema, targetSchema } from '@/lib/core/model/target'
import { engine } from '@/lib/server/engine'
import { operation } from './operation'

const blank = z.literal('')

export const getTimeline = operation({
  method: 'GET',
  path: '/timeline',
  summary: 'List what changed in a namespace, or in one app',
  query: {
    namespace: namespaceSchema,
    kind: targetSchema.shape.kind.or(blank).optional().describe('With `name`: the app, or any of its objects.'),
    name: nameSchema.or(blank).optional(),
    until: timeSchema.optional().describe('Only entries up to this time.'),
    limit: z.coerce.number().int().min(1).max(MAX_ENTRIES).default(500),
  },
  reply: timelineSchema,
  handle({ caller, query: { namespace, kind, name, until, limit } }) {
    if (Boolean(kind) !== Boolean(name)) {
      const field = kind ? 'name' : 'kind'
      throw new Problem(400, 'bad-input', `${field}: Give both kind and name, or neither.`, { field })
    }
    const app = kind && name ? { kind, name } : undefined
    return engine().readTimeline(caller, { namespace, app, until: until ? Date.parse(until) : undefined, count: limit })
  },
})
