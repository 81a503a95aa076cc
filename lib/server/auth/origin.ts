import ipaddr from 'ipaddr.js'
import { Problem } from '@/lib/core/problem'
import { settings } from '@/lib/server/settings'

function addressOf(hostname: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const bare = hostname.replace(/^\[|\]$/g, '')
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined
}

export function isLoopback(hostname: string): boolean {
  return hostname.toLowerCase() === 'localhost' || addressOf(hostname)?.range() === 'loopback'
}

/**
 * The origin that the browser is on, or a 403 if the Host is not Trimtab's. A page elsewhere can point a name of its
 * own at this machine, and would then count as the same origin.
 */
export function ownOrigin(headers: Headers): string {
  const { host, publicUrl, team } = settings()
  const given = headers.get('host') ?? ''
  if (publicUrl) {
    const { protocol } = new URL(publicUrl)
    const forwarded = team ? headers.get('x-forwarded-host')?.split(',')[0]?.trim() : undefined
    if ([given, forwarded].some((name) => URL.parse(`${protocol}//${name}`)?.origin === publicUrl)) return publicUrl
  }
  const url = URL.parse(`http://${given}`)
  if (url && !(team && publicUrl)) {
    const { hostname } = url
    if (isLoopback(hostname) || hostname === host.toLowerCase()) return url.origin
    if (!isLoopback(host) && addressOf(hostname)) return url.origin
  }
  const advice = publicUrl ? `Open ${publicUrl}.` : 'Open the URL that it printed, or set --public-url.'
  throw new Problem(403, 'wrong-host', `Trimtab does not answer to the host "${given}". ${advice}`)
}

/** Browsers attach cookies to other sites' requests too, but name the true Origin on every write. */
export function checkOrigin(headers: Headers, { required }: { required: boolean }): void {
  const own = ownOrigin(headers)
  const origin = headers.get('origin')
  if (origin === own || (origin === null && !required)) return
  const from = origin === null ? 'names no Origin' : `comes from ${origin}`
  throw new Problem(403, 'wrong-origin', `This request ${from}, not ${own}. Scripts send a bearer token instead.`)
}
