import type { IncomingMessage, ServerResponse } from 'node:http'
import { createServer } from 'node:https'
import type { Duplex } from 'node:stream'
import { errorMessage } from '@/lib/core/model/problem'
import { listen } from './control-plane/ports'
import { ApiError } from './kube/api'
import type { World } from './world'

type Handler = (url: URL, response: ServerResponse) => Promise<void>
type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void

/** Serves the API server, and nobody else, on a free loopback port. Resolves to the port. */
export function serve({ tls, signal }: World, handle: Handler, upgrade?: Upgrade): Promise<number> {
  const server = createServer({ ...tls, ca: tls.cert, requestCert: true }, async (request, response) => {
    try {
      await handle(new URL(request.url!, 'https://localhost'), response)
    } catch (error) {
      if (response.headersSent) return void response.destroy()
      response.writeHead(error instanceof ApiError ? error.status : 500, { 'content-type': 'text/plain' })
      response.end(errorMessage(error))
    }
  })
  if (upgrade) server.on('upgrade', upgrade)
  signal.addEventListener('abort', () => server.close().closeAllConnections())
  return listen(server)
}
