import { Problem } from '@/lib/core/model/problem'
import { addressOf, isLoopback } from '@/lib/engine/runtime/hosts'
import { settings } from '@/lib/engine/runtime/settings'

function originAt(authority: string): string | undefined {
  const { host, publicUrl } = settings()
  if (publicUrl && URL.parse(`${new URL(publicUrl).protocol}//${authority}`)?.origin === publicUrl) return publicUrl
  const url = URL.parse(`http://${authority}`)
  if (!url) return undefined
  const { hostname, origin } = url
  const ours = isLoopback(hostname) || hostname === host.toLowerCase() || (!isLoopback(host) && addressOf(hostname))
  return ours ? origin : undefined
}

/**
 * The origin that the browser is on, or a 403 if the Host is not Trimtab's. A page elsewhere can point a name of its
 * own at this machine, and would then count as the same origin.
 */
export function ownOrigin(headers: Headers): string {
  const { publicUrl, team } = settings()
  const host = headers.get('host') ?? ''
  const direct = originAt(host)
  // Set by an ingress, and by Next when it fetches the page that an action redirects to.
  const forwarded = originAt(headers.get('x-forwarded-host')?.split(',')[0]?.trim() ?? host)
  const own = direct || team ? (forwarded ?? direct) : undefined
  if (own) return own
  const advice = publicUrl ? `Open ${publicUrl}.` : 'Open the URL that it printed, or set --public-url.'
  throw new Problem(403, 'wrong-host', `Trimtab does not answer to the host "${host}". ${advice}`)
}

/** Browsers attach cookies to other sites' requests too, but name the true Origin on every write. */
export function checkOrigin(headers: Headers, { required }: { required: boolean }): void {
  const own = ownOrigin(headers)
  const origin = headers.get('origin')
  if (origin === own || origin === settings().publicUrl || (origin === null && !required)) return
  const from = origin === null ? 'names no Origin' : `comes from ${origin}`
  throw new Problem(403, 'wrong-origin', `This request ${from}, not ${own}. Scripts send a bearer token instead.`)
}
