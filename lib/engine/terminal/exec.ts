import { once } from 'node:events'
import type { IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import { z } from 'zod'
import type { TerminalRequest } from '@/lib/core/features/terminal/terminal'
import { parseStoredJson } from '@/lib/core/model/annotations'
import { isProblem, Problem } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { refusal, unreachable } from '@/lib/engine/readers/kube/failures'
import { requestOptions } from '@/lib/engine/readers/kube/send'

/** Every Kubernetes speaks this one. Each frame starts with the number of its channel. */
const PROTOCOL = 'v4.channel.k8s.io'
export const CHANNEL = { input: 0, output: 1, errors: 2, status: 3, size: 4 }

const statusSchema = z.object({ status: z.string().optional(), message: z.string().optional() })

/** Why a shell ended, from the Status that ends its stream. */
export function readEnding(json: string): Problem {
  const { status, message = '' } = parseStoredJson(json, statusSchema) ?? {}
  if (status === 'Success') return new Problem(409, 'ended', 'The shell has ended.')
  if (/executable file .*not found|no such file or directory/i.test(message))
    return new Problem(404, 'no-shell', 'This container has no such shell. Choose another, or add a debug container.')
  const exitCode = /exit (?:code|status):? (\d+)/.exec(message)?.[1]
  return new Problem(409, 'ended', exitCode ? `The shell has ended with code ${exitCode}.` : message.slice(0, 300))
}

/** Starts a command with a terminal, as the caller. The socket comes paused, so that no output is missed. */
export async function exec(
  caller: Caller,
  { namespace, pod, container }: TerminalRequest,
  command: string[],
): Promise<WebSocket> {
  const query = new URLSearchParams({ container, stdin: 'true', stdout: 'true', tty: 'true' })
  for (const word of command) query.append('command', word)
  const call = { path: `/api/v1/namespaces/${namespace}/pods/${pod}/exec?${query}` }
  const connection = caller.connection()
  const { path, ...options } = requestOptions(caller, call, await connection.credentials())
  const url = new URL(path!, connection.context.cluster.server)
  const socket = new WebSocket(url, PROTOCOL, {
    ...(options as object),
    handshakeTimeout: 20_000,
    perMessageDeflate: false,
  })
  socket.on('error', () => {}).once('open', () => socket.pause())
  socket.once('unexpected-response', async (_, reply: IncomingMessage) => {
    const said = await text(reply).catch(() => '')
    socket.emit('error', refusal(caller, reply, parseStoredJson(said, statusSchema) ?? said))
    socket.terminate()
  })
  await once(socket, 'open').catch((error: unknown) => {
    throw isProblem(error) ? error : unreachable(caller, error)
  })
  return socket
}
