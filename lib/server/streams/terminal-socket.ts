import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import { type WebSocket, WebSocketServer } from 'ws'
import { z } from 'zod'
import { terminalSchema } from '@/lib/core/features/terminal/terminal'
import type { TerminalNews } from '@/lib/core/features/terminal/wire'
import { parseStoredJson } from '@/lib/core/model/annotations'
import { parseInput, Problem, toProblemData } from '@/lib/core/model/problem'
import type { Caller } from '@/lib/engine/caller'
import { onShutdown } from '@/lib/engine/runtime/shutdown'
import { CHANNEL, readEnding } from '@/lib/engine/terminal/exec'
import { checkTerminalRights, type Terminal } from '@/lib/engine/terminal/terminal'
import { limitRate, MAX_BODY_BYTES } from '@/lib/server/api/limits'
import { resolveCaller } from '@/lib/server/auth/caller'
import { engine } from '@/lib/server/engine'
import { RECHECK_MS } from './event-stream'

export const TERMINAL_LIMITS = { each: 8, all: 200, idleMs: 15 * 60_000 }

const sizeSchema = z.object({ columns: z.int().min(1).max(2000), rows: z.int().min(1).max(2000) })
const handshakes = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_BODY_BYTES })
const open = new Map<WebSocket, string>()

function tell(page: WebSocket, news: TerminalNews): void {
  page.send(JSON.stringify(news))
}

/** Reads no more from one side until the other has taken this, so that a flood queues nowhere. */
function pass(from: WebSocket, to: WebSocket, frame: Buffer): void {
  from.pause()
  to.send(frame, () => from.resume())
}

function takePlace(page: WebSocket, { user }: Caller): void {
  const { each, all } = TERMINAL_LIMITS
  if (open.size >= all || [...open.values()].filter((one) => one === user).length >= each)
    throw new Problem(429, 'too-many-terminals', `The limit is ${each} terminals for each person, and ${all} in all.`)
  open.set(page, user)
}

/** Resolves to why it ended. */
function relay(page: WebSocket, { socket: shell }: Terminal, recheck: () => Promise<void>): Promise<unknown> {
  const stops: (() => void)[] = []
  return new Promise((end) => {
    const ending = (code: string, message: string) => (): void => end(new Problem(409, code, message))
    const { idleMs } = TERMINAL_LIMITS
    const idle = setTimeout(ending('idle', `Nothing was typed for ${idleMs / 60_000} minutes.`), idleMs)
    const checks = setInterval(() => {
      // Proxies on either side close a connection that stays silent.
      for (const side of [page, shell]) side.ping()
      recheck().catch(end)
    }, RECHECK_MS)
    stops.push(() => (clearTimeout(idle), clearInterval(checks)), onShutdown(ending('ended', 'Trimtab has stopped.')))
    page.on('close', ending('closed', 'It was closed.')).on('message', (data: Buffer, isBinary) => {
      if (isBinary) idle.refresh()
      const size = isBinary ? undefined : parseStoredJson(String(data), sizeSchema)
      const resize = size && Buffer.from(JSON.stringify({ Width: size.columns, Height: size.rows }))
      if (isBinary || resize)
        pass(page, shell, Buffer.concat([Buffer.of(resize ? CHANNEL.size : CHANNEL.input), resize ?? data]))
    })
    shell.on('close', ending('ended', 'The connection to the container has ended.')).on('message', (frame: Buffer) => {
      if (frame.length < 2) return
      if (frame[0] === CHANNEL.status) end(readEnding(frame.toString('utf8', 1)))
      else pass(shell, page, frame.subarray(1))
    })
    if (page.readyState !== page.OPEN) return ending('closed', 'It was closed.')()
    tell(page, { type: 'open' })
    shell.resume()
  }).finally(() => stops.forEach((stop) => stop()))
}

async function run(page: WebSocket, { url, headers }: Request): Promise<unknown> {
  const { cluster, user: tabUser, ...query } = Object.fromEntries(new URL(url).searchParams)
  // The handshake is a GET, but it is judged as the write that it is, so a cookie needs the right Origin.
  const identify = (): Promise<Caller> => resolveCaller({ headers, method: 'POST', cluster, tabUser })
  const caller = await identify()
  limitRate(caller)
  const request = parseInput(terminalSchema, query)
  takePlace(page, caller)
  const terminal = await engine().openTerminal(caller, request)
  const why = await relay(page, terminal, async () => checkTerminalRights(await identify(), request))
  void terminal.close(toProblemData(why).message)
  return why
}

/** A browser cannot read why a handshake was refused, so every refusal is the first message instead. */
export function acceptTerminal(request: Request, incoming: IncomingMessage, socket: Duplex, head: Buffer): void {
  handshakes.handleUpgrade(incoming, socket, head, async (page) => {
    page.on('error', () => page.terminate())
    const { code, message } = toProblemData(await run(page, request).catch((error: unknown) => error))
    open.delete(page)
    tell(page, { type: 'end', code, message })
    page.removeAllListeners('message').close()
    page.resume()
  })
}
