import { z } from 'zod'
import { isProblem, parseInput, Problem, toProblemData } from '@/lib/core/model/problem'
import { namespaceSchema } from '@/lib/core/model/target'
import type { Caller } from '@/lib/engine/caller'
import { log } from '@/lib/engine/runtime/log'
import { resolveCaller } from '@/lib/server/auth/caller'
import { limitNesting, limitRate, readBody } from './limits'
import { ALL } from '@/lib/core/live/wire'

/** As a body's schema: the file's bytes, unparsed. */
export const BYTES = z.custom<Uint8Array>((value) => value instanceof Uint8Array)

export const flagSchema = z.stringbool({ truthy: ['true'], falsy: ['false'], error: 'Use true or false.' }).optional()

export const namespaceFilter = z
  .union([z.literal(''), namespaceSchema])
  .optional()
  .describe('Default: all that you may see.')

export interface Call<Query, Body> {
  caller: Caller
  query: Query
  body: Body
  /** The `{id}` in the path, if it has one. */
  id: string
  request: Request
  /** `cluster` was `*`. The caller is then on the default one. */
  all: boolean
}

/** A route: its schemas validate the input and make its entry in the OpenAPI document. */
export interface Operation<Query extends z.ZodRawShape = z.ZodRawShape, Body extends z.ZodType = z.ZodType> {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE'
  /** Below /api/v1, such as `/changes/{id}`. */
  path: string
  summary: string
  /** It takes `cluster=*`. */
  takesAll?: true
  query?: Query
  body?: Body
  /** The JSON reply's schema, or the media type of another. */
  reply: z.ZodType | string
  /** Returns a Response, or a value to send as JSON. */
  handle(call: Call<z.output<z.ZodObject<Query>>, z.output<Body>>): unknown
}

export function operation<Query extends z.ZodRawShape, Body extends z.ZodType>(
  spec: Operation<Query, Body>,
): Operation {
  return spec as Operation
}

export function buildQuerySchema({ query, takesAll }: Operation): z.ZodObject {
  return z.strictObject({
    cluster: z
      .string()
      .optional()
      .describe(`A context${takesAll ? ', or * for all' : ''}. Default: the current one.`),
    ...query,
  })
}

function queryOf(search: URLSearchParams): Record<string, string> {
  const repeated = [...search.keys()].find((name) => search.getAll(name).length > 1)
  if (repeated) throw new Problem(400, 'bad-input', `${repeated}: Give this only once.`, { field: repeated })
  return Object.fromEntries(search)
}

export function parseJson(text: string, what: string): unknown {
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const where = /at position \d+/.exec(String(error))?.[0]
    throw new Problem(400, 'bad-json', `${what} is not valid JSON${where ? ` (${where})` : ''}.`)
  }
  limitNesting(value)
  return value
}

async function parseBody(request: Request, schema: z.ZodType | undefined): Promise<unknown> {
  if (request.method === 'GET') return undefined
  const bytes = await readBody(request)
  if (schema === BYTES) return bytes
  const text = new TextDecoder().decode(bytes).trim()
  return parseInput(schema ?? z.strictObject({}), text ? parseJson(text, 'The body') : {})
}

export function errorResponse(error: unknown): Response {
  if (!isProblem(error)) log.error({ err: error }, 'request failed')
  const { status, ...rest } = toProblemData(error)
  const headers = {
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    ...(status === 429 && { 'retry-after': '1' }),
  }
  return Response.json({ error: rest }, { status, headers })
}

export type Handler = (request: Request, context?: { params: Promise<{ id?: string }> }) => Promise<Response>

/** The route handler: `export const GET = serve(listPods)`. */
export function serve(spec: Operation): Handler {
  const querySchema = buildQuerySchema(spec)
  return async (request, context) => {
    try {
      const { searchParams } = new URL(request.url)
      const { headers, method } = request
      const cluster = searchParams.get('cluster') || undefined
      const all = Boolean(spec.takesAll) && cluster === ALL
      const caller = await resolveCaller({ headers, method, cluster: all ? undefined : cluster })
      limitRate(caller)
      const query = parseInput(querySchema, queryOf(searchParams))
      const body = await parseBody(request, spec.body)
      const reply = await spec.handle({ caller, query, body, request, all, id: (await context?.params)?.id ?? '' })
      return reply instanceof Response ? reply : Response.json(reply, { headers: { 'cache-control': 'no-store' } })
    } catch (error) {
      return errorResponse(error)
    }
  }
}
