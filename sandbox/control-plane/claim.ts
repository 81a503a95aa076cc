import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Problem } from '@/lib/core/model/problem'

const HANDOVER_MS = 3000

/** The file lists process ids, a line each: the supervisor's, then those that it started. */
function pidFile(dir: string): string {
  return join(dir, 'pids')
}

/** Takes the folder for this process, and ends whatever a killed sandbox left running in it. */
export async function claim(dir: string): Promise<void> {
  mkdirSync(dir, { recursive: true, mode: 0o700 })
  // The last supervisor may still be on its way out.
  const deadline = Date.now() + HANDOVER_MS
  for (;;) {
    try {
      return writeFileSync(pidFile(dir), `${process.pid}\n`, { flag: 'wx' })
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
    }
    const [holder, ...programs] = recordedPids(dir)
    const held = holder !== undefined && holder !== process.pid && belongsTo(dir, holder)
    const late = Date.now() > deadline
    if (held && late) {
      const message = `A sandbox is already running in ${dir} (process ${holder}). Stop it, or pass another --state-dir.`
      throw new Problem(409, 'sandbox-in-use', message)
    }
    // An empty file is a claim that is being written.
    if (held || (holder === undefined && !late)) await sleep(100)
    else reap(dir, holder, programs)
  }
}

export function record(dir: string, pid: number): void {
  appendFileSync(pidFile(dir), `${pid}\n`)
}

export function release(dir: string): void {
  rmSync(pidFile(dir), { force: true })
}

export function recordedPids(dir: string): number[] {
  return (readOrEmpty(pidFile(dir)).match(/\d+/g) ?? []).map(Number)
}

function reap(dir: string, holder: number | undefined, programs: number[]): void {
  for (const pid of programs) if (belongsTo(dir, pid)) kill(pid)
  // Another start may have taken the folder meanwhile.
  if (recordedPids(dir)[0] === holder) release(dir)
}

/** Ends a process, or with a negative id a group, that may have ended already. */
export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error
  }
}

/** Ids are reused, so one counts only while its command line is that of a sandbox process in this folder. */
export function belongsTo(dir: string, pid: number): boolean {
  const command =
    process.platform === 'linux'
      ? readOrEmpty(`/proc/${pid}/cmdline`)
      : spawnSync('ps', ['-ww', '-o', 'command=', '-p', String(pid)], { encoding: 'utf8' }).stdout
  return (
    command.includes(`=${dir}/`) &&
    /supervisor\.[jt]s|etcd|prometheus|kube-(apiserver|controller|scheduler)/.test(command)
  )
}

function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return ''
  }
}
