import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { badFile } from '@/lib/core/model/files'

const DEADLINE_MS = 20_000
const IDLE_MS = 60_000

// The parser is a Go program in WebAssembly that replaces globals, blocks while it runs and does not survive a stack
// overflow, so it gets a thread of its own. It reads a file beside itself, which keeps it out of the bundle too.
const PARSER = `
const { parentPort } = process.getBuiltinModule('node:worker_threads')
const load = process.getBuiltinModule('node:module').createRequire(process.cwd() + '/')
const { parse } = load('@cdktn/hcl2json')
parentPort.on('message', (text) =>
  parse('file', text).then(
    (value) => parentPort.postMessage({ value }),
    (error) => parentPort.postMessage({ error: error.message, fatal: !error.message.includes('file:') }),
  ),
)`

interface Reply {
  value?: Record<string, unknown>
  error?: string
  fatal?: boolean
}

let worker: Worker | undefined
let idle: NodeJS.Timeout | undefined
let queue: Promise<unknown> = Promise.resolve()

function stop(): void {
  void worker?.terminate()
  worker = undefined
}

async function ask(text: string): Promise<Reply> {
  clearTimeout(idle)
  const thread = (worker ??= new Worker(PARSER, { eval: true, execArgv: [] }))
  thread.ref()
  thread.postMessage(text)
  try {
    const [reply] = (await once(thread, 'message', { signal: AbortSignal.timeout(DEADLINE_MS) })) as [Reply]
    if (reply.fatal) stop()
    return reply
  } catch (error) {
    stop()
    if (error instanceof Error && 'code' in error && error.code === 'MODULE_NOT_FOUND') throw error
    return { error: 'It is too complex', fatal: true }
  } finally {
    thread.unref()
    idle = setTimeout(stop, IDLE_MS).unref()
  }
}

/** HCL as JSON, with nothing evaluated: blocks are lists, and `var.x` is "${var.x}". */
export async function parseHcl(text: string): Promise<Record<string, unknown>> {
  const turn = queue.then(() => ask(text))
  queue = turn.catch(() => undefined)
  const { value, error = '' } = await turn
  if (value) return value
  const [, line, reason = error] = /file:(\d+),[\d,-]+: (.*?)\.?(?: file:\d|\]?$)/s.exec(error) ?? []
  throw badFile(line ? Number(line) : undefined, `This cannot be read as Terraform. ${reason}.`)
}
