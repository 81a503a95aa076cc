import { spawn } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { isWithin, refusal } from '@/lib/core/model/source'
import { singleton } from '@/lib/engine/runtime/singleton'
import { locateProgram, type ProgramName } from './locate'

export interface Run {
  cwd?: string
  /** Nothing else is inherited. */
  env?: Record<string, string | undefined>
  input?: string
  seconds?: number
  maxBytes?: number
}

export interface Outcome {
  ok: boolean
  stdout: Buffer
  /** It may quote a Secret. */
  stderr: string
}

export type Files = Map<string, Buffer | string>

export const MIB = 2 ** 20
const AT_ONCE = 4
/** 1 GiB of memory, and 256 MiB a file. macOS lacks the first. */
const CAPS = 'ulimit -d 1048576 2>/dev/null; ulimit -f 524288; exec "$@"'

const turns = singleton('program-turns', () => ({ running: 0, waiting: [] as (() => void)[] }))

/** Runs git, helm or kustomize under caps on time, memory and output. Passing one is a refusal. */
export async function runProgram(name: ProgramName, args: string[], run: Run = {}): Promise<Outcome> {
  const { cwd, input, seconds = 20, maxBytes = 16 * MIB } = run
  const program = await locateProgram(name)
  if (turns.running >= AT_ONCE) await new Promise<void>((start) => turns.waiting.push(start))
  else turns.running++
  try {
    return await new Promise((resolve, reject) => {
      const env = { NODE_ENV: process.env.NODE_ENV, ...run.env, ...program.env }
      // In a group of its own, so that ssh and git's helpers end with it.
      const child = spawn('/bin/sh', ['-c', CAPS, name, program.path, ...args], { cwd, env, detached: true })
      const chunks: Buffer[] = []
      let size = 0
      let stderr = ''
      function stop(why: string): void {
        reject(refusal('over-limit', `${name} ${why}, and was stopped.`))
        child.stdout.destroy()
        try {
          process.kill(-child.pid!, 'SIGKILL')
        } catch {
          // It has just ended.
        }
      }
      const timer = setTimeout(() => stop(`took over ${seconds} s`), seconds * 1000)
      child.stdout.on('data', (chunk: Buffer) =>
        (size += chunk.length) > maxBytes ? stop(`wrote over ${maxBytes / MIB} MiB`) : chunks.push(chunk),
      )
      // A crash gives its cause first, and a failure last.
      child.stderr.on('data', (chunk: Buffer) => {
        stderr += chunk
        stderr = stderr.slice(0, 1000) + stderr.slice(1000).slice(-7000)
      })
      child.stdin.on('error', () => {}).end(input)
      child.on('error', reject).on('close', (code) => {
        clearTimeout(timer)
        resolve({ ok: code === 0, stdout: Buffer.concat(chunks), stderr })
      })
    })
  } finally {
    const next = turns.waiting.shift()
    if (next) next()
    else turns.running--
  }
}

/** Does some work in a private folder that holds just these files, and then removes it. */
export async function withFiles<T>(files: Files, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'trimtab-render-'))
  try {
    for (const [path, content] of files) {
      const file = join(folder, path)
      if (!isWithin(file, folder)) throw refusal('unsafe-path', `${path} leads out of the source.`)
      mkdirSync(dirname(file), { recursive: true })
      writeFileSync(file, content)
    }
    return await work(folder)
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
