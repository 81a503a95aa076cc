import type { IncomingMessage } from 'node:http'
import { pipeline, type Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { createGunzip } from 'node:zlib'
import { isProblem, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { settings } from '@/lib/engine/runtime/settings'
import { refusal, retryAfterOf, unreachable } from './failures'
import { type Decoder, decodeReply, PROTOBUF, STATUS } from './protobuf'
import { type KubeCall, send } from './send'

export { httpStatusOf, retryAfterOf } from '@/lib/engine/readers/kube/failures'

const DEADLINE_MS = 20_000
const BUSY_RETRIES = 3
const REVIEW = /^\/apis\/(authorization|authentication)\.k8s\.io\/v1\w*\/\w+reviews$/

function isRead({ method = 'GET', path }: KubeCall): boolean {
  return method === 'GET' || (method === 'POST' && REVIEW.test(path))
}

function isDryRun({ method, query, body }: KubeCall): boolean {
  // A DELETE's body replaces its query.
  if (method !== 'DELETE' || body === undefined) return query?.dryRun === 'All'
  return (body as { dryRun?: string[] }).dryRun?.[0] === 'All'
}

function decoded(reply: IncomingMessage): Readable {
  // A failure on either side reaches the reader as the gunzip stream's error.
  return reply.headers['content-encoding'] === 'gzip'
    ? pipeline(reply, createGunzip({ chunkSize: 256 * 1024 }), () => {})
    : reply
}

async function readReply(reply: IncomingMessage, protobuf = STATUS as Decoder): Promise<unknown> {
  const [bytes, type = ''] = [Buffer.concat(await decoded(reply).toArray()), reply.headers['content-type']]
  if (type.startsWith(PROTOBUF)) return decodeReply(bytes, protobuf)
  const text = bytes.toString()
  return text && type.startsWith('application/json') ? JSON.parse(text) : text
}

function warningsOf(reply: IncomingMessage): string[] {
  const quoted = reply.headersDistinct.warning?.flatMap((line) => [...line.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)])
  return (quoted ?? []).map(([, text]) => Buffer.from(text!.replace(/\\(.)/g, '$1'), 'latin1').toString())
}

function dropIdleSockets(caller: Caller): void {
  for (const socket of Object.values(caller.connection().agent.freeSockets).flat()) socket?.destroy()
}

/** Tries again only where the server cannot have acted: a 401, a 429, or a read on a socket that had gone stale. */
async function successfulReply(
  caller: Caller,
  call: KubeCall,
  signal: AbortSignal,
  end: number,
): Promise<IncomingMessage> {
  const tried = { socket: false, credentials: false, busy: 0 }
  for (;;) {
    const connection = caller.connection()
    const credentials = await connection.credentials()
    signal.throwIfAborted()
    const reply = await send(caller, call, credentials, signal).catch((error: { reusedSocket?: boolean }) => {
      if (signal.aborted || !error.reusedSocket) throw error
      dropIdleSockets(caller)
      if (tried.socket || !isRead(call)) throw error
      tried.socket = true
    })
    if (!reply) continue
    if (reply.statusCode! < 300) return reply
    const problem = refusal(caller, reply, await readReply(reply).catch(() => ''))
    const wait = (retryAfterOf(problem) ?? 1) * 1000
    if (reply.statusCode === 401 && !caller.token && !tried.credentials) {
      tried.credentials = true
      connection.discard(credentials)
    } else if (reply.statusCode === 429 && tried.busy++ < BUSY_RETRIES && Date.now() + wait < end) {
      await sleep(wait, undefined, { signal })
    } else throw problem
  }
}

async function exchange<T>(caller: Caller, call: KubeCall, read: (reply: IncomingMessage) => Promise<T>): Promise<T> {
  if (settings().readOnly && !isRead(call) && !isDryRun(call) && !caller.keepsRecords) {
    throw new Problem(403, 'read-only', 'Trimtab was started with --read-only, so it changes nothing.')
  }
  const { timeoutMs = DEADLINE_MS, signal: given } = call
  // Not AbortSignal.any, which on Node 20 leaks for as long as the given signal lives.
  const ending = new AbortController()
  const abort = (): void => ending.abort(given?.reason)
  const release = (): void => given?.removeEventListener('abort', abort)
  if (given?.aborted) abort()
  given?.addEventListener('abort', abort)
  const timer = setTimeout(() => ending.abort(new Error(`no answer came in ${timeoutMs / 1000} s`)), timeoutMs)
  // A credential plugin or a proxy's handshake does not heed the signal.
  const ended = new Promise<never>((_, reject) => ending.signal.addEventListener('abort', reject))
  try {
    const work = successfulReply(caller, call, ending.signal, Date.now() + timeoutMs)
    return await Promise.race([work.then((reply) => read(reply.once('close', release))), ended])
  } catch (error) {
    release()
    if (isProblem(error)) throw error
    // When one socket has frozen, so have those that wait beside it.
    if (ending.signal.aborted && !given?.aborted) dropIdleSockets(caller)
    throw unreachable(caller, ending.signal.aborted ? ending.signal.reason : error)
  } finally {
    clearTimeout(timer)
  }
}

/** Calls the API server as the caller. A reply that is not JSON comes as text. */
export function request<T>(caller: Caller, call: KubeCall): Promise<{ body: T; warnings: string[] }> {
  return exchange(caller, call, async (reply) => ({
    body: (await readReply(reply, call.protobuf)) as T,
    warnings: warningsOf(reply),
  }))
}

/** The body of a watch or a log, as it comes. End it with the call's signal, or by destroying it. */
export function stream(caller: Caller, call: KubeCall): Promise<Readable> {
  return exchange(caller, call, async (reply) => decoded(reply))
}
