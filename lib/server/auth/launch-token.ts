import { timingSafeEqual } from 'node:crypto'
import { parseCookie } from 'cookie'
import { digest } from '@/lib/server/kube/connection'
import { settings } from '@/lib/server/settings'

export function isLaunchToken(given: string | undefined): boolean {
  const { token } = settings()
  return !!token && !!given && timingSafeEqual(Buffer.from(digest(given.trim())), Buffer.from(digest(token)))
}

/** Browsers share cookies among a host's ports, so two Trimtabs need two names. */
export function launchCookieName(headers: Headers): string {
  return `trimtab-${URL.parse(`http://${headers.get('host')}`)?.port || 'token'}`
}

export function cookieOf(headers: Headers, name: string): string | undefined {
  return parseCookie(headers.get('cookie') ?? '')[name]
}
