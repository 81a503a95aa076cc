import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import { createRequire } from 'node:module'
import { type AddressInfo, isIPv6 } from 'node:net'
import { join } from 'node:path'
import type Next from 'next'
import { errorMessage } from '@/lib/core/model/problem'
import { settingProblem } from '@/lib/engine/runtime/settings'
import { directRoutes, pathOf } from '@/lib/server/direct-routes'
import { withStaticFiles } from './static-files'

/** The built app in dist, or with `dev` the source. */
export interface App {
  dir: string
  dev: boolean
}

export interface WebServer {
  /** Where this machine reaches it. */
  origin: string
  serve(app: App): Promise<void>
}

/** Longer than a load balancer's usual minute, so that it never sends on a socket that has just closed. */
const KEEP_ALIVE_MS = 75_000

function listenProblem(error: NodeJS.ErrnoException, host: string, port: number): Error {
  if (error.code === 'EADDRINUSE') {
    return settingProblem('port', `Port ${port} is already in use. Stop what is using it, or choose another.`)
  }
  if (error.code === 'EACCES')
    return settingProblem('port', `This user may not use port ${port}. Choose one above 1023.`)
  return settingProblem('host', `Cannot listen on "${host}": ${errorMessage(error)}. Give an address of this machine.`)
}

/** Takes the port at once, so that a busy one is known before the slow steps. It answers 503 until `serve`. */
export async function listen(host: string, wantedPort: number): Promise<WebServer> {
  let handle: RequestListener = (_, response) =>
    response.writeHead(503, { 'retry-after': '2' }).end('Trimtab is starting.\n')
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const direct = directRoutes.requests.get(`${request.method} ${pathOf(request)}`)
    ;(direct ?? handle)(request, response)
  })
  // Next closes any upgrade that it hears of but its own, so it listens to this in place of the server.
  const forNext = createServer()
  server.on('upgrade', (request, socket, head) => {
    const direct = directRoutes.upgrades.get(pathOf(request))
    if (direct) direct(request, socket, head)
    else if (!forNext.emit('upgrade', request, socket, head)) socket.destroy()
  })
  await once(server.listen(wantedPort, host), 'listening').catch((error) => {
    throw listenProblem(error, host, wantedPort)
  })
  const { port } = server.address() as AddressInfo
  const hostname = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host
  const origin = `http://${isIPv6(hostname) ? `[${hostname}]` : hostname}:${port}`

  async function serve({ dir, dev }: App): Promise<void> {
    const built = dev ? undefined : readFileSync(join(dir, '.next', 'required-server-files.json'), 'utf8')
    // What Next's own standalone server.js sets. That file cannot report a busy port, or the one that it got.
    Object.assign(process.env, {
      NODE_ENV: dev ? 'development' : 'production',
      NEXT_TELEMETRY_DISABLED: '1',
      __NEXT_PRIVATE_ORIGIN: origin,
      ...(built && { __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(JSON.parse(built).config) }),
    })
    process.chdir(dir)
    const next = createRequire(join(dir, 'package.json'))('next') as typeof Next
    const app = next({ dir, dev, hostname, port, httpServer: forNext })
    const print = console.log
    // Next would report how long its own settings took to load.
    if (!dev) console.log = () => {}
    await app.prepare().finally(() => (console.log = print))
    handle = dev ? app.getRequestHandler() : withStaticFiles(join(dir, '.next', 'static'), app.getRequestHandler())
  }

  return { origin, serve }
}
