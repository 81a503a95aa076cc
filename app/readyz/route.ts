import { isReady } from '@/lib/server/readiness'

export const dynamic = 'force-dynamic'

/** Needs no token, so it leaves the cause to the log. */
export async function GET(): Promise<Response> {
  if (await isReady()) return Response.json({ status: 'ok' })
  return Response.json({ error: { code: 'unreachable', message: 'The cluster is not answering.' } }, { status: 503 })
}
