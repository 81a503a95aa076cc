import { createHash, randomUUID } from 'node:crypto'
import http from 'node:http'
import https from 'node:https'
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent'
import { SocksProxyAgent } from 'socks-proxy-agent'
import { singleton } from '@/lib/engine/runtime/singleton'
import { type Credentials, loadCredentials } from './credentials'
import { brokenKubeconfig, type Context } from './kubeconfig'
import { proxyFor } from './proxy-choice'

/** Below the idle limits of common load balancers, so that a write seldom meets a dead socket. */
const IDLE_MS = 30_000

/** One context's pool of sockets and its credentials. */
export interface Connection {
  /** The same for the same server and credentials. */
  key: string
  /** The same for the same server and user's name, also after a new login. */
  target: string
  context: Context
  agent: http.Agent
  proxyHost?: string
  credentials(): Promise<Credentials>
  /** Call when the server has refused them, so that the next are loaded anew. */
  discard(refused: Credentials): void
}

/** Short, stable and safe to log. */
export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32)
}

function agentFor({ name, cluster }: Context, proxy?: string): http.Agent {
  const options = { keepAlive: true, timeout: IDLE_MS }
  const secure = cluster.server.toLowerCase().startsWith('https:')
  if (!proxy) return secure ? new https.Agent(options) : new http.Agent(options)
  const protocol = URL.parse(proxy)?.protocol ?? ''
  // Like kubectl, let a SOCKS proxy resolve the name.
  if (/^socks5h?:$/.test(protocol))
    return new SocksProxyAgent(proxy.replace(/^socks5:/i, 'socks5h:'), { keepAlive: true })
  if (!/^https?:$/.test(protocol)) {
    throw brokenKubeconfig(`The proxy of "${name}" must start with http://, https:// or socks5://.`)
  }
  return secure ? new HttpsProxyAgent({ ...options, proxy }) : new HttpProxyAgent({ ...options, proxy })
}

export function connect(context: Context): Connection {
  let loaded: Credentials | undefined
  let loading: Promise<Credentials> | undefined
  const proxy = proxyFor(context.cluster)
  return {
    key: digest(singleton('key-salt', randomUUID), context),
    target: digest(context.name, context.cluster.server, context.userName, context.user['as-groups']),
    context,
    agent: agentFor(context, proxy),
    proxyHost: proxy && new URL(proxy).host,
    async credentials() {
      if (loaded && loaded.expires > Date.now()) return loaded
      loading ??= loadCredentials(context).finally(() => (loading = undefined))
      return (loaded = await loading)
    },
    discard(refused) {
      if (loaded === refused) loaded = undefined
    },
  }
}
