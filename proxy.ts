import { randomBytes } from 'node:crypto'
import { type NextRequest, NextResponse } from 'next/server'
import { attempt } from '@/lib/core/model/problem'
import { settings } from '@/lib/engine/runtime/settings'
import { plainFailure } from '@/lib/server/auth/auth-route'
import { resolveCaller } from '@/lib/server/auth/caller'
import { redirectTo } from '@/lib/server/auth/cookies'
import { isLaunchToken, launchCookie } from '@/lib/server/auth/launch-token'
import { ownOrigin } from '@/lib/server/auth/origin'
import { PATH_HEADER, signInPath } from '@/lib/server/auth/way-back'

// Pages only: Next buffers the body of whatever passes through here. Routes and actions check their own callers.
export const config = {
  matcher: [
    {
      source: '/((?!api/|auth/|_next/|__nextjs|healthz$|readyz$|metrics$|[^/]+\\.(?:svg|ico|png)$).*)',
      missing: [{ type: 'header', key: 'next-action' }],
    },
  ],
}

function contentPolicy(nonce: string): string {
  const forReload = process.env.NODE_ENV === 'development' ? " 'unsafe-eval'" : ''
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}' 'strict-dynamic'${forReload}`,
    // Sliders, virtual rows and popovers are placed by inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ')
}

async function admit({ headers, url }: NextRequest): Promise<Response> {
  const origin = ownOrigin(headers)
  const page = new URL(url)
  const given = page.searchParams.get('token')
  // People paste the whole printed URL into the sign-in page.
  const token = URL.parse(given ?? '')?.searchParams.get('token') ?? given
  if (token !== null) page.searchParams.delete('token')
  const path = page.pathname + page.search
  if (token !== null && settings().team) return redirectTo(origin + path)
  if (token !== null && isLaunchToken(token)) return redirectTo(origin + path, launchCookie(headers, token))

  // Each page checks again. Here it is early enough for a true redirect, before any of the page has been sent.
  const { error } = page.pathname === '/sign-in' ? {} : await attempt(() => resolveCaller({ headers, method: 'GET' }))
  if (error?.status === 401) return redirectTo(origin + signInPath(path, token === null ? error.code : 'wrong-token'))
  if (error?.status === 403) return new Response(error.message, { status: 403 })
  if (token !== null) return redirectTo(origin + path)

  const nonce = randomBytes(16).toString('base64')
  const policy = { 'content-security-policy': contentPolicy(nonce) }
  const passed = new Headers(headers)
  for (const entry of Object.entries({ ...policy, 'x-nonce': nonce, [PATH_HEADER]: path })) passed.set(...entry)
  const response = NextResponse.next({ request: { headers: passed }, headers: policy })
  if (origin.startsWith('https:')) response.headers.set('strict-transport-security', 'max-age=31536000')
  return response
}

export function proxy(request: NextRequest): Promise<Response> {
  return admit(request).catch(plainFailure)
}
