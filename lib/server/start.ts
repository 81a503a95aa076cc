import type { IncomingMessage } from 'node:http'
import { TERMINAL_PATH } from '@/lib/core/features/terminal/wire'
import { serve } from '@/lib/server/api/operation'
import { writeToSocket } from '@/lib/server/streams/event-stream'
import { getStream } from '@/lib/server/streams/page-stream'
import { acceptTerminal } from '@/lib/server/streams/terminal-socket'
import { directRoutes } from './direct-routes'
import { engine } from './engine'

function toRequest({ url, headers }: IncomingMessage): Request {
  return new Request(`http://localhost${url}`, { headers: headers as Record<string, string> })
}

/** Starts the work that needs no open tab, and the routes that Next does not serve. */
export function start(): void {
  engine()
  const stream = serve(getStream)
  directRoutes.gets.set(getStream.path, async (incoming, outgoing) =>
    writeToSocket(await stream(toRequest(incoming)), outgoing),
  )
  directRoutes.upgrades.set(TERMINAL_PATH, (incoming, ...rest) =>
    acceptTerminal(toRequest(incoming), incoming, ...rest),
  )
}
