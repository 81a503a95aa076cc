import { Problem } from '@/lib/core/model/problem'
import { errorResponse } from '@/lib/server/api/operation'

// A script with a mistyped path gets an error that it can parse, not a page.
export function GET(): Response {
  return errorResponse(new Problem(404, 'no-route', 'There is no such route. /api/v1/openapi.json lists them.'))
}

export const POST = GET
