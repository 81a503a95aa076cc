import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import type { Imported } from '@/lib/core/features/autoscaling/formats/checked'
import { badFile, checkFileSize } from '@/lib/core/model/files'
import { Problem, type Result } from '@/lib/core/model/problem'
import { singleton } from '@/lib/engine/runtime/singleton'

// Users' files are parsed in a process of their own. A thread's limits would not cover WebAssembly.

const DEADLINE_MS = 20_000
const IDLE_MS = 60_000
const MEMORY_MIB = 256
const WASM_PAGES_PER_MIB = 16
const MAX_WAITING = 16
const MAX_WAITING_EACH = 4

const parser = singleton('import-parser', () => ({
  child: undefined as ChildProcess | undefined,
  idle: undefined as NodeJS.Timeout | undefined,
  queue: Promise.resolve() as Promise<unknown>,
  /** Whose files are being read or wait. */
  senders: [] as string[],
}))

function stop(): void {
  parser.child?.kill('SIGKILL')
  parser.child = undefined
}

/** Undefined if the process ends, or takes too long. */
async function nextMessage(child: ChildProcess): Promise<unknown> {
  const done = new AbortController()
  const deadline = setTimeout(stop, DEADLINE_MS)
  try {
    return await Promise.race([
      once(child, 'message', done).then(([message]) => message),
      once(child, 'exit', done).then(() => undefined),
    ])
  } finally {
    clearTimeout(deadline)
    done.abort()
  }
}

async function start(): Promise<ChildProcess> {
  // Not imported, or Next would try to bundle the program. The paths are from the server's folder: dist, or the clone.
  const { spawn } = process.getBuiltinModule('node:child_process')
  const program =
    process.env.NODE_ENV === 'production'
      ? ['cli/import-process.js']
      : ['--import', 'tsx', 'lib/server/autoscaling/import-process.ts']
  const limits = [`--max-old-space-size=${MEMORY_MIB}`, `--wasm-max-mem-pages=${MEMORY_MIB * WASM_PAGES_PER_MIB}`]
  const child = (parser.child = spawn(process.execPath, [...limits, ...program], {
    // It has no use for the server's secrets.
    env: { NODE_ENV: process.env.NODE_ENV },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  }))
  child.unref()
  child.channel?.unref()
  if (await nextMessage(child)) return child
  throw new Problem(503, 'unavailable', 'The program that reads files did not start. Try again shortly.')
}

async function parse(bytes: Uint8Array): Promise<Imported> {
  clearTimeout(parser.idle)
  try {
    const child = parser.child?.connected ? parser.child : await start()
    child.send(bytes)
    const result = (await nextMessage(child)) as Result<Imported> | undefined
    if (!result) {
      stop()
      const limits = `${DEADLINE_MS / 1000} s or ${MEMORY_MIB} MiB`
      throw badFile(undefined, `The file is too complex to read within ${limits}. Keep only the part that you need.`)
    }
    const { value, error } = result
    if (error) throw new Problem(error.status, error.code, error.message, { field: error.field })
    return value
  } finally {
    parser.idle = setTimeout(stop, IDLE_MS).unref()
  }
}

/** The autoscalers in a file. `sender` is a caller's key: nobody can take all the places in the queue. */
export async function importFile(bytes: Uint8Array, sender = ''): Promise<Imported> {
  checkFileSize(bytes.length)
  const { senders } = parser
  if (senders.length >= MAX_WAITING || senders.filter((other) => other === sender).length >= MAX_WAITING_EACH)
    throw new Problem(429, 'too-many-imports', 'Too many files are waiting to be read. Try again shortly.')
  senders.push(sender)
  const turn = parser.queue.then(() => parse(bytes)).finally(() => senders.shift())
  parser.queue = turn.catch(() => undefined)
  return turn
}
