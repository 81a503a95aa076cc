import ipaddr from 'ipaddr.js'

/** The address that a URL's hostname spells out, if it is one. */
export function addressOf(hostname: string): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const bare = hostname.replace(/^\[|\]$/g, '')
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined
}

export function isLoopback(hostname: string): boolean {
  return hostname.toLowerCase() === 'localhost' || addressOf(hostname)?.range() === 'loopback'
}
