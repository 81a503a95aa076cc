/** proxy.ts puts the page's path and query in this request header. */
export const PATH_HEADER = 'x-trimtab-path'

/** Where to go after signing in: a path on this site, whatever was asked for. */
export function wayBack(asked: unknown): string {
  const base = 'http://trimtab.invalid'
  const url = typeof asked === 'string' && asked.length < 2000 ? URL.parse(asked, base) : null
  if (url?.origin !== base || !/^\/(?!\/|sign-in|auth\/)/.test(url.pathname)) return '/'
  return url.pathname + url.search
}

export function signInPath(back: unknown, problem = 'signed-out'): string {
  const query = new URLSearchParams({ next: wayBack(back), ...(problem !== 'signed-out' && { problem }) })
  return `/sign-in?${query}`
}
