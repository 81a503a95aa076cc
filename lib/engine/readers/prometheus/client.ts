import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { z } from 'zod'
import { type Grid, noValues, type Source, type Values } from '@/lib/core/features/usage/usage'
import { errorMessage, isProblem, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { request } from '@/lib/engine/readers/kube/request'
import { type PrometheusConfig, readCa, readSecret } from '@/lib/engine/runtime/config'

const DEADLINE_MS = 60_000
/** Prometheus refuses more than 11,000 points a series. Shorter replies also keep it under its limit on samples. */
const POINTS_AT_ONCE = 5100
const MOST_BYTES = 32 * 2 ** 20

/** Anything that speaks Prometheus' query API. */
export interface Prometheus {
  source: Source
  /** Added to each query. */
  labels?: Record<string, string>
  get(path: string, query: Record<string, string>, timeoutMs: number): Promise<unknown>
}

const replySchema = z.object({
  data: z.object({
    result: z.array(
      z.object({ metric: z.record(z.string(), z.string()), values: z.custom<[number, string][]>(Array.isArray) }),
    ),
  }),
})

function failure({ name }: Source, why: string, cause?: unknown): Problem {
  return new Problem(503, 'prometheus-failed', `Cannot read ${name}: ${why.replace(/\.$/, '')}.`, { cause })
}

async function readJson(reply: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of reply as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MOST_BYTES) throw new Error('its answer is too large')
    chunks.push(chunk)
  }
  const isJson = /^application\/json/.test(reply.headers['content-type'] ?? '')
  const body: unknown = isJson ? JSON.parse(Buffer.concat(chunks).toString()) : undefined
  const { statusCode = 0 } = reply
  if (statusCode === 200) return body
  const said = z.object({ error: z.string() }).safeParse(body).data?.error.slice(0, 300)
  const advice = [401, 403].includes(statusCode) ? 'check its token and tenant' : 'check its url'
  throw new Error(said ?? `it answered ${statusCode}; ${advice} in the configuration`)
}

/** No redirect is followed, so the token goes nowhere else. */
export function configuredPrometheus(entry: PrometheusConfig & { synthetic?: boolean }): Prometheus {
  const base = new URL(entry.url)
  const { synthetic } = entry
  const name = synthetic ? "the sandbox's Prometheus" : `Prometheus at ${base.host}`
  return {
    source: { type: 'prometheus', name, synthetic },
    labels: entry.labels,
    async get(path, query, timeoutMs) {
      const url = new URL(base)
      url.pathname = base.pathname.replace(/(\/api\/v1|\/graph)?\/*$/, '') + path
      url.search = new URLSearchParams(query).toString()
      const token = readSecret(entry, 'token')
      const signal = AbortSignal.timeout(timeoutMs)
      const options = {
        signal,
        ca: entry.caFile && readCa(entry.caFile),
        headers: {
          'user-agent': 'trimtab',
          ...(token && { authorization: `Bearer ${token}` }),
          ...(entry.tenant && { [entry.tenantHeader ?? 'X-Scope-OrgID']: entry.tenant }),
        },
      }
      return new Promise<IncomingMessage>((resolve, reject) =>
        (url.protocol === 'https:' ? https : http).get(url, options, resolve).on('error', reject),
      )
        .then(readJson)
        .catch((error: unknown) => {
          throw signal.aborted ? new Error(`no answer came in ${timeoutMs / 1000} s`) : error
        })
    },
  }
}

/** Through the API server's proxy, with the caller's own rights. */
export function proxiedPrometheus(caller: Caller, server: { name: string; path: string }): Prometheus {
  return {
    source: { type: 'prometheus', name: server.name },
    get: async (path, query, timeoutMs) => (await request(caller, { path: server.path + path, query, timeoutMs })).body,
  }
}

/** The series of a query on a grid, by the value of its one label, or under '' if it has none. */
export async function queryRange(
  prometheus: Prometheus,
  query: string,
  grid: Grid,
  timeoutMs = DEADLINE_MS,
): Promise<Record<string, Values>> {
  const { start, step, count } = grid
  const found = new Map<string, Values>()
  for (let first = 0; first < count; first += POINTS_AT_ONCE) {
    const last = Math.min(first + POINTS_AT_ONCE, count) - 1
    const times = { start: String(start + first * step), end: String(start + last * step), step: String(step) }
    // Thanos would otherwise answer without a store that is down, and the load would seem lower.
    const body = await prometheus
      .get('/api/v1/query_range', { query, ...times, partial_response: 'false' }, timeoutMs)
      .catch((error: unknown) => {
        throw isProblem(error) && error.status === 401 ? error : failure(prometheus.source, errorMessage(error), error)
      })
    const reply = replySchema.safeParse(body)
    if (!reply.success) throw failure(prometheus.source, "its answer is not that of Prometheus' API")
    for (const { metric, values: points } of reply.data.data.result) {
      const key = metric.container ?? metric.resource ?? ''
      const values = found.get(key) ?? noValues(grid)
      found.set(key, values)
      for (const [seconds, text] of points) {
        // Some servers move the times to multiples of the step.
        const index = Math.round((seconds - start) / step)
        if (index >= 0 && index < count && Number.isFinite(Number(text))) values[index] = Number(text)
      }
    }
  }
  return Object.fromEntries(found)
}
