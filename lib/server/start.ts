import type { IncomingMessage } from 'node:http'
import { TERMINAL_PATH } from '@/lib/core/features/terminal/wire'
import { serve } from '@/lib/server/api/operation'
import { writeToSocket } from '@/lib/server/streams/event-stream'
import { getStream } from '@/lib/server/streams/page-stream'
import { acceptTerminal } from '@/lib/server/streams/terminal-socket'
import { directRoutes } from './direct-routes'
import { engine } from './engine'
import { Readable } from 'node:stream'
import { postReview } from './api/page-review'

function toRequest(incoming: IncomingMessage): Request {
  const { url, headers, method } = incoming
  const sent = method === 'POST' && { method, body: Readable.toWeb(incoming), duplex: 'half' }
  return new Request(`http://localhost${url}`, { headers, ...sent } as RequestInit)
}

/** Starts the work that needs no open tab, and the routes that Next does not serve. */
export function start(): void {
  engine()
  for (const route of [getStream, postReview]) {
    const handle = serve(route)
    directRoutes.requests.set(`${route.method} ${route.path}`, async (incoming, outgoing) =>
      writeToSocket(await handle(toRequest(incoming)), outgoing),
    )
  }
  directRoutes.upgrades.set(TERMINAL_PATH, (incoming, ...rest) =>
    acceptTerminal(toRequest(incoming), incoming, ...rest),
  )
}
