import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import { singleton } from '@/lib/engine/runtime/singleton'

/** What is served past Next: it takes no WebSockets, and its streams cost several times what the socket does. */
interface DirectRoutes {
  requests: Map<string, (incoming: IncomingMessage, outgoing: ServerResponse) => void>
  upgrades: Map<string, (incoming: IncomingMessage, socket: Duplex, head: Buffer) => void>
}

/** By method and path, or for upgrades by path. The app fills these in as it starts, and the command's server, which is built apart, reads them. */
export const directRoutes = singleton('direct-routes', (): DirectRoutes => ({
  requests: new Map(),
  upgrades: new Map(),
}))

export function pathOf({ url = '' }: IncomingMessage): string {
  return url.split('?', 1)[0]!
}
