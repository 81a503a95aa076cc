export const dynamic = 'force-dynamic'

/** The process is serving. Needs no token. */
export function GET(): Response {
  return Response.json({ status: 'ok' })
}
