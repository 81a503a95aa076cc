import { Problem, toProblemData } from '@/lib/core/model/problem'
import { settings } from '@/lib/engine/runtime/settings'

type Handler = (request: Request) => Promise<Response>

/** For what a browser opens by itself, so a failure is plain text. */
export function plainFailure(error: unknown): Response {
  const { message, status } = toProblemData(error)
  return new Response(message, { status, headers: { 'content-type': 'text/plain; charset=utf-8' } })
}

/** A route under /auth. These make the caller, so they are the only ones that do not resolve one. */
export function authRoute(handle: Handler): Handler {
  return async (request) => {
    if (!settings().team) return plainFailure(new Problem(404, 'not-found', 'Only --team has sign-ins.'))
    return handle(request).catch(plainFailure)
  }
}
