import { z } from 'zod'
import { parseInput } from '@/lib/core/model/problem'
import { operation, parseJson, serve } from '@/lib/server/api/operation'
import { pageStream } from '@/lib/server/streams/page-stream'

const topicsSchema = z.array(z.unknown()).max(40)

export const GET = serve(
  operation({
    method: 'GET',
    path: '/api/stream',
    summary: 'The pages’ own stream. It is not public, and may change in any release.',
    query: { topics: z.string() },
    reply: 'text/event-stream',
    handle: ({ request, caller, query }) =>
      pageStream(request, caller, parseInput(topicsSchema, parseJson(query.topics, 'topics'))),
  }),
)
