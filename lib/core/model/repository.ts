const SCP_LIKE = /^([\w.-]+@)?([\w.-]+):(?!\/\/)\/?(.*)$/
const PROTOCOLS = ['https:', 'http:', 'ssh:', 'oci:', 'file:']

/** A repository's address, with `git@host:path` read as ssh. Undefined for what git could take as anything else. */
export function parseRepository(address: string): URL | undefined {
  const text = address.trim()
  if (/^-|::|[\s\\?#]|%2[ef]|%5c|(^|[/:])\.\.?(\/|$)/i.test(text.replace(/\[[\da-f:]+\]/i, ''))) return undefined
  const url = URL.parse(text.replace(SCP_LIKE, 'ssh://$1$2/$3'))
  return url && PROTOCOLS.includes(url.protocol) && !url.hostname.startsWith('-') ? url : undefined
}

/** The path without `.git` or stray slashes. */
export function repositoryPath(url: URL): string {
  return url.pathname.replace(/\/+/g, '/').replace(/(\.git)?\/?$/i, '')
}

/** One text for every spelling of a repository. The port is left out, since ssh and https use different ones. */
export function repositoryKey(address: string): string | undefined {
  const url = parseRepository(address)
  if (!url) return undefined
  return url.protocol === 'file:' ? repositoryPath(url) : (url.hostname + repositoryPath(url)).toLowerCase()
}

export function isSameRepository(a: string, b: string): boolean {
  const key = repositoryKey(a)
  return key !== undefined && key === repositoryKey(b)
}

/**
 * The narrowest entry that names this repository, and the address to dial. That address is built from the entry's
 * own, so that no object in the cluster chooses the host, port or protocol that gets a credential.
 */
export function matchRepository<Entry extends { url: string }>(
  entries: readonly Entry[],
  address: string,
): { entry: Entry; url: string } | undefined {
  const key = repositoryKey(address)
  if (key === undefined) return undefined
  for (const entry of entries.toSorted((a, b) => repositoryKey(b.url)!.length - repositoryKey(a.url)!.length)) {
    const own = repositoryKey(entry.url)!
    if (own === key) return { entry, url: entry.url }
    if (!entry.url.endsWith('/') || !key.startsWith(`${own}/`)) continue
    const path = parseRepository(address)!.pathname.replace(/\/+/g, '/').replace(/\/$/, '')
    return { entry, url: entry.url + path.slice(repositoryPath(parseRepository(entry.url)!).length + 1) }
  }
  return undefined
}
