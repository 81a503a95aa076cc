import { once } from 'node:events'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'

/** A loopback load balancer with no stickiness: each request goes to the next of `targets`. */
export async function startBalancer() {
  const targets: string[] = []
  let turn = 0
  const server = createServer((incoming, response) => {
    const { method, url: path, headers } = incoming
    const target = targets[turn++ % targets.length]
    if (!target) return void response.writeHead(503).end()
    const outgoing = request(target, { method, path, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode!, reply.rawHeaders).write('', 'latin1')
      reply.on('error', () => response.destroy()).pipe(response)
    })
    incoming.pipe(outgoing).on('error', () => response.destroy())
    response.on('close', () => outgoing.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { url, targets, stop: () => server.close().closeAllConnections() }
}
