import { timingSafeEqual } from 'node:crypto'
import { digest } from '@/lib/engine/readers/kube/connection'
import { settings } from '@/lib/engine/runtime/settings'
import { setCookie } from './cookies'
import { ownOrigin } from './origin'

const COOKIE_SECONDS = 30 * 24 * 3600

export function isLaunchToken(given: string | undefined): boolean {
  const { token } = settings()
  return !!token && !!given && timingSafeEqual(Buffer.from(digest(given.trim())), Buffer.from(digest(token)))
}

/** Browsers share cookies among a host's ports, so two Trimtabs need two names. */
export function launchCookieName(headers: Headers): string {
  return `trimtab-${new URL(ownOrigin(headers)).port || 'token'}`
}

/** The Set-Cookie line for a browser that has shown the token. */
export function launchCookie(headers: Headers, token: string): string {
  return setCookie(launchCookieName(headers), token.trim(), COOKIE_SECONDS, ownOrigin(headers))
}
