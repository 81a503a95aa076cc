import ipaddr from 'ipaddr.js'
import { addressOf, isLoopback } from '@/lib/engine/runtime/hosts'
import type { Context } from './kubeconfig'

function isExempt({ hostname, port }: URL, entry: string): boolean {
  if (entry === '*') return true
  const address = addressOf(hostname)
  if (address && ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry)
    return range[0].kind() === address.kind() && address.match(range)
  }
  const suffix = `.${entry.replace(/^\*?\./, '')}`
  return [hostname, `${hostname}:${port || 443}`].some((name) => name === entry || name.endsWith(suffix))
}

/** As kubectl chooses: the cluster's proxy-url, else HTTPS_PROXY, but for loopback and what NO_PROXY covers. */
export function proxyFor(
  cluster: Context['cluster'],
  env: Record<string, string | undefined> = process.env,
): string | undefined {
  if (cluster['proxy-url']) return cluster['proxy-url']
  const server = new URL(cluster.server)
  const proxy = server.protocol === 'https:' ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy
  const exempt = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(/[\s,]+/)
  if (!proxy || isLoopback(server.hostname) || exempt.some((entry) => entry && isExempt(server, entry)))
    return undefined
  return proxy.includes('://') ? proxy : `http://${proxy}`
}
