import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Problem } from '@/lib/core/model/problem'
import type { Binaries, Program } from '@/sandbox/binaries/locate'
import { record } from './claim'
import { flagsOf, type Layout } from './flags'

/** The processes of one control plane. */
export class Programs {
  private readonly children = new Set<ChildProcess>()
  private stopping = false

  constructor(
    private readonly dir: string,
    private readonly binaries: Binaries,
    private readonly layout: Layout,
    private readonly onFailure: (problem: Problem) => void,
  ) {}

  start(program: Program): void {
    if (this.stopping) return
    const file = join(this.dir, `${program}.log`)
    const log = openSync(file, 'w')
    // The user's ETCD_* and proxy settings stay out.
    const env = { GOMEMLIMIT: process.env.GOMEMLIMIT } as unknown as NodeJS.ProcessEnv
    const child = spawn(this.binaries[program], flagsOf(program, this.layout), { stdio: ['ignore', log, log], env })
    closeSync(log)
    if (child.pid) record(this.dir, child.pid)
    this.children.add(child)
    const ended = (why: string): void => {
      this.children.delete(child)
      if (this.stopping) return
      this.onFailure(new Problem(503, 'sandbox-failed', `The sandbox's ${program} stopped: ${why} (see ${file})`))
    }
    child.on('error', (error) => ended(error.message))
    child.on('exit', (_, signal) => ended(signal ?? readFileSync(file, 'utf8').trim().split('\n').at(-1)!))
  }

  /** The data is thrown away, so there is nothing to shut down gently. */
  async stop(): Promise<void> {
    this.stopping = true
    await Promise.all([...this.children].map((child) => child.kill('SIGKILL') && once(child, 'exit')))
  }
}
