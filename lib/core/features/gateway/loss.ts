import { consent, type Warning } from '@/lib/core/model/plan'

/** One way in which the Gateway will differ from nginx. */
export interface Loss {
  /** The code to consent to. */
  code: string
  message: string
  annotation?: string
  /** It takes a protection away, which makes the move blocked rather than lossy. */
  guard?: boolean
  snippet?: string
}

export const NGINX = 'nginx.ingress.kubernetes.io/'

/** `annotation` is one of nginx's, without its prefix. */
export function lost(topic: string, message: string, annotation?: string): Loss {
  return { code: `loses-${topic}`, message, ...(annotation && { annotation: NGINX + annotation }) }
}

export function distinct(losses: Loss[]): Loss[] {
  return [...new Map(losses.map((loss) => [`${loss.code} ${loss.annotation} ${loss.message}`, loss])).values()]
}

export function toWarning({ code, message, snippet }: Loss): Warning {
  return consent(code, message, snippet)
}
