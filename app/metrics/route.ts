import { collectDefaultMetrics } from 'prom-client'
import { attempt } from '@/lib/core/problem'
import { resolveCaller } from '@/lib/server/auth/caller'
import { registry } from '@/lib/server/metrics'
import { singleton } from '@/lib/server/singleton'

/** Prometheus text, for any caller. */
export async function GET({ headers, method }: Request): Promise<Response> {
  const { error } = await attempt(() => resolveCaller({ headers, method }))
  if (error) return Response.json({ error: { code: error.code, message: error.message } }, { status: error.status })
  // They keep a timer running, so they start only once somebody is looking.
  singleton('process-metrics', () => collectDefaultMetrics({ register: registry }))
  return new Response(await registry.metrics(), { headers: { 'content-type': registry.contentType } })
}
