import { parseCookie, stringifySetCookie } from 'cookie'

export function readCookie(headers: Headers, name: string): string | undefined {
  return parseCookie(headers.get('cookie') ?? '')[name]
}

/** A Set-Cookie line that no script can read. Zero seconds removes the cookie. */
export function setCookie(name: string, value: string, seconds: number, origin: string): string {
  const secure = origin.startsWith('https:')
  return stringifySetCookie({ name, value, maxAge: seconds, path: '/', httpOnly: true, sameSite: 'lax', secure })
}

export function redirectTo(location: string, ...cookies: string[]): Response {
  const headers = new Headers({ location, 'cache-control': 'no-store' })
  for (const cookie of cookies) headers.append('set-cookie', cookie)
  return new Response(null, { status: 303, headers })
}
