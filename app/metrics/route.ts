import { collectDefaultMetrics } from 'prom-client'
import { attempt } from '@/lib/core/model/problem'
import { registry } from '@/lib/engine/runtime/metrics'
import { singleton } from '@/lib/engine/runtime/singleton'
import { resolveCaller } from '@/lib/server/auth/caller'

/** Prometheus text, for any caller. */
export async function GET({ headers, method }: Request): Promise<Response> {
  const { error } = await attempt(() => resolveCaller({ headers, method }))
  if (error) return Response.json({ error: { code: error.code, message: error.message } }, { status: error.status })
  // They keep a timer running, so they start only once somebody is looking.
  singleton('process-metrics', () => collectDefaultMetrics({ register: registry }))
  return new Response(await registry.metrics(), { headers: { 'content-type': registry.contentType } })
}
