import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http'
import https from 'node:https'
import net, { type AddressInfo, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { generate } from 'selfsigned'
import { loadCredentials } from '@/lib/engine/readers/kube/credentials'
import { loadKubeconfig, resolveContext } from '@/lib/engine/readers/kube/kubeconfig'

export interface Seen {
  method: string
  /** With its query. */
  url: string
  path: string
  query: URLSearchParams
  headers: IncomingHttpHeaders
  body: string
  /** The server's own answer, once it has come. */
  status?: number
}

/** A RegExp is tried on "METHOD /path?query". */
export type Match = RegExp | ((request: Seen) => boolean)

export interface Answer {
  status: number
  /** An object is sent as JSON. */
  body?: unknown
  headers?: Record<string, string>
}

type Action = (request: Seen, response: ServerResponse, forward: (loseReply?: boolean) => void) => unknown

export type FaultProxy = Awaited<ReturnType<typeof startProxy>>

/** The name in the proxy's certificate, beside 127.0.0.1. */
export const PROXY_NAME = 'api.example.test'

export async function certificateFor(commonName: string, ip?: string) {
  const altNames = [{ type: 2 as const, value: commonName }, ...(ip ? [{ type: 7 as const, ip }] : [])]
  const made = await generate([{ name: 'commonName', value: commonName }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames },
    ],
  })
  return { cert: made.cert, key: made.private }
}

/**
 * A loopback proxy before the real API server of a kubeconfig, which passes everything on until told otherwise.
 * `prefix` serves the API under a path; `tls` changes its server's options.
 */
export async function startProxy(
  upstreamKubeconfig: string,
  options: { prefix?: string; tls?: https.ServerOptions } = {},
) {
  const context = resolveContext(loadKubeconfig([upstreamKubeconfig]))
  const { ca, cert, key } = await loadCredentials(context)
  const agent = new https.Agent({ keepAlive: true, ca, cert, key })
  const tls = { ...(await certificateFor(PROXY_NAME, '127.0.0.1')), ...options.tls }
  const prefix = options.prefix ?? ''
  const requests: Seen[] = []
  const rules = new Set<{ match: Match; times: number; act: Action }>()
  const links = new Map<Socket, Socket>()
  let frozen = false
  let connections = 0

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    const body = Buffer.concat(await incoming.toArray())
    const { method = 'GET', url = '', headers } = incoming
    const { pathname: path, searchParams: query } = new URL(url, 'https://proxy')
    const seen: Seen = { method, url, path, query, headers, body: body.toString() }
    requests.push(seen)
    const forward = (loseReply = false) => {
      const { host: _, ...passed } = incoming.headersDistinct
      const target = { agent, method, path: url.slice(prefix.length), headers: passed }
      const outgoing = https.request(context.cluster.server, target, (reply) => {
        seen.status = reply.statusCode
        reply.on('error', () => response.destroy())
        if (loseReply) return void reply.resume().on('end', () => response.destroy())
        response.writeHead(reply.statusCode!, reply.rawHeaders).write('', 'latin1')
        reply.pipe(response)
      })
      outgoing.on('error', () => response.destroy()).end(body)
      response.on('close', () => response.writableFinished || outgoing.destroy())
    }
    if (!url.startsWith(prefix)) return void response.writeHead(404).end()
    const rule = [...rules].find(({ match }) =>
      match instanceof RegExp ? match.test(`${method} ${url}`) : match(seen),
    )
    if (!rule) return forward()
    if (--rule.times <= 0) rules.delete(rule)
    await rule.act(seen, response, forward)
  }

  const inner = https.createServer({ ...tls, keepAliveTimeout: 0, maxHeaderSize: 2 ** 20 }, (incoming, response) => {
    handle(incoming, response).catch(() => response.destroy())
  })
  await once(inner.listen(0, '127.0.0.1'), 'listening')

  // Faults of the network are made on plain TCP, in front of TLS and HTTP.
  const outer = net.createServer({ noDelay: true }, (client) => {
    const server = net.connect({ port: (inner.address() as AddressInfo).port, host: '127.0.0.1', noDelay: true })
    connections++
    links.set(client, server)
    for (const socket of [client, server]) socket.on('error', () => {})
    client.on('close', () => links.delete(client) && server.destroy())
    if (!frozen) client.pipe(server).pipe(client)
  })
  await once(outer.listen(0, '127.0.0.1'), 'listening')
  const { port } = outer.address() as AddressInfo
  const url = `https://127.0.0.1:${port}${prefix}`

  const folder = mkdtempSync(join(tmpdir(), 'trimtab-proxy-'))
  const kubeconfig = join(folder, 'kubeconfig')
  const { name, namespace, userName, user } = context
  const cluster = { server: url, 'certificate-authority-data': Buffer.from(tls.cert as string).toString('base64') }
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': name,
      clusters: [{ name, cluster }],
      users: [{ name: userName, user }],
      contexts: [{ name, context: { cluster: name, user: userName, namespace } }],
    }),
  )

  function addRule(match: Match, times: number, act: Action) {
    const rule = { match, times, act }
    rules.add(rule)
    return () => void rules.delete(rule)
  }

  function drop() {
    for (const client of links.keys()) client.destroy()
  }

  function down() {
    outer.close()
    drop()
  }

  return {
    /** The upstream kubeconfig's context, pointed at this proxy. */
    kubeconfig,
    url,
    port,
    ca: tls.cert as string,
    requests,
    connections: () => connections,
    /** Cuts every open connection. */
    drop,
    /** Open and new connections go silent without closing. */
    freeze() {
      frozen = true
      for (const [client, server] of links) {
        client.unpipe(server)
        server.unpipe(client)
      }
    },
    /** New connections work again. Those that froze stay silent, as after a laptop's sleep. */
    thaw: () => void (frozen = false),
    /** Refuses connections until `up`. */
    down,
    async up() {
      frozen = false
      if (!outer.listening) await once(outer.listen(port, '127.0.0.1'), 'listening')
    },
    /** Answers in the server's place. Like the next two, it returns the way to end the rule early. */
    answer: (match: Match, { status, body = '', headers }: Answer, times = 1) =>
      addRule(match, times, (_, response) => {
        const isText = typeof body === 'string'
        response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers })
        response.end(isText ? body : JSON.stringify(body))
      }),
    /** Sends the GETs below a path to another server of the test's. */
    divert: (root: string, to: string) =>
      addRule(
        ({ path }) => path.startsWith(root),
        Infinity,
        async (seen, response) => {
          const reply = await fetch(to + seen.url.slice(root.length))
          response
            .writeHead(reply.status, { 'content-type': reply.headers.get('content-type')! })
            .end(await reply.text())
        },
      ),
    /** The server acts on the request, but its reply never arrives. */
    loseReply: (match: Match, times = 1) => addRule(match, times, (_, __, forward) => forward(true)),
    /** Holds a request back until `first` has finished; if that throws, the server never sees it. */
    before: (match: Match, first: (request: Seen) => unknown, times = 1) =>
      addRule(match, times, async (seen, _, forward) => {
        await first(seen)
        forward()
      }),
    async close() {
      down()
      inner.close().closeAllConnections()
      agent.destroy()
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
