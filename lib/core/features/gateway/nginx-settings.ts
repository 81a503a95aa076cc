import type { Ingress } from '@/lib/core/model/entry-kinds'
import { splitList } from '@/lib/core/features/exposure/inputs'
import type { Cors } from './kinds'
import { NGINX } from './loss'

export interface CanaryRule {
  weight: number
  total: number
  header?: string
  value?: string
  pattern?: string
  cookie?: string
}

/** What an Ingress's annotations tell ingress-nginx, with its defaults. */
export interface Settings {
  useRegex: boolean
  rewrite?: string
  forwardedPrefix?: string
  appRoot?: string
  redirect?: { url: string; status: number; annotation: string }
  sslRedirect: boolean
  forceSslRedirect: boolean
  fromToWww: boolean
  aliases: string[]
  passthrough: boolean
  protocol: string
  upstreamHost?: string
  /** In seconds: the longer of the read and send timeouts, if either is set. */
  timeout?: { seconds: number; annotation: string }
  cors?: Cors
  canary?: CanaryRule
}

const CORS_METHODS = 'GET, PUT, POST, DELETE, PATCH, OPTIONS'
const CORS_HEADERS =
  'DNT,Keep-Alive,User-Agent,X-Requested-With,If-Modified-Since,Cache-Control,Content-Type,Range,Authorization'
const CORS_MAX_AGE = 1_728_000

export function annotationOf({ metadata }: Ingress, name: string): string | undefined {
  return metadata.annotations?.[NGINX + name]?.trim() || undefined
}

/** As Go's ParseBool: nginx takes `yes` or `on` for a mistake, and uses its default. */
export function flagOf(ingress: Ingress, name: string): boolean | undefined {
  const text = annotationOf(ingress, name) ?? ''
  return /^(1|t|T|true|True|TRUE)$/.test(text) ? true : /^(0|f|F|false|False|FALSE)$/.test(text) ? false : undefined
}

export function numberOf(ingress: Ingress, name: string): number | undefined {
  const text = annotationOf(ingress, name) ?? ''
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined
}

function readRedirect(ingress: Ingress): Settings['redirect'] {
  const kinds = [
    ['temporal-redirect', 302, 307],
    ['permanent-redirect', 301, 308],
  ] as const
  for (const [annotation, usual, highest] of kinds) {
    const url = annotationOf(ingress, annotation)
    const code = numberOf(ingress, `${annotation}-code`) ?? usual
    if (url) return { url, status: code >= 300 && code <= highest ? code : usual, annotation }
  }
}

function readCors(ingress: Ingress): Cors {
  const list = (name: string, usual = ''): string[] => [...new Set(splitList(annotationOf(ingress, name) ?? usual))]
  const alone = (items: string[]): string[] => (items.includes('*') ? ['*'] : items)
  const allowOrigins = alone(list('cors-allow-origin', '*'))
  const exposeHeaders = list('cors-expose-headers')
  // Browsers refuse credentials beside nginx's literal `*`. A Gateway would echo the origin, and so admit every site.
  const credentials = (flagOf(ingress, 'cors-allow-credentials') ?? true) && allowOrigins[0] !== '*'
  return {
    allowOrigins,
    allowMethods: alone([...new Set(list('cors-allow-methods', CORS_METHODS).map((method) => method.toUpperCase()))]),
    allowHeaders: alone(list('cors-allow-headers', CORS_HEADERS)),
    ...(exposeHeaders.length > 0 && { exposeHeaders }),
    ...(credentials && { allowCredentials: true }),
    maxAge: Math.max(1, numberOf(ingress, 'cors-max-age') ?? CORS_MAX_AGE),
  }
}

function readCanary(ingress: Ingress): CanaryRule {
  const total = Math.max(100, numberOf(ingress, 'canary-weight-total') ?? 100)
  return {
    weight: Math.min(total, numberOf(ingress, 'canary-weight') ?? 0),
    total,
    header: annotationOf(ingress, 'canary-by-header'),
    value: annotationOf(ingress, 'canary-by-header-value'),
    pattern: annotationOf(ingress, 'canary-by-header-pattern'),
    cookie: annotationOf(ingress, 'canary-by-cookie'),
  }
}

export function readSettings(ingress: Ingress): Settings {
  const [timeout] = ['proxy-read-timeout', 'proxy-send-timeout']
    .map((annotation) => ({ annotation, seconds: numberOf(ingress, annotation) ?? 0 }))
    .filter(({ seconds }) => seconds > 0)
    .sort((a, b) => b.seconds - a.seconds)
  return {
    useRegex: flagOf(ingress, 'use-regex') ?? false,
    rewrite: annotationOf(ingress, 'rewrite-target'),
    forwardedPrefix: annotationOf(ingress, 'x-forwarded-prefix'),
    appRoot: annotationOf(ingress, 'app-root')?.match(/^\/.*/)?.[0],
    redirect: readRedirect(ingress),
    sslRedirect: flagOf(ingress, 'ssl-redirect') ?? true,
    forceSslRedirect: flagOf(ingress, 'force-ssl-redirect') ?? false,
    fromToWww: flagOf(ingress, 'from-to-www-redirect') ?? false,
    aliases: splitList(annotationOf(ingress, 'server-alias')?.toLowerCase() ?? ''),
    passthrough: flagOf(ingress, 'ssl-passthrough') ?? false,
    protocol: annotationOf(ingress, 'backend-protocol')?.toUpperCase() ?? 'HTTP',
    upstreamHost: annotationOf(ingress, 'upstream-vhost'),
    timeout,
    cors: flagOf(ingress, 'enable-cors') ? readCors(ingress) : undefined,
    canary: flagOf(ingress, 'canary') ? readCanary(ingress) : undefined,
  }
}
