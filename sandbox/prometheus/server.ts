import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Problem } from '@/lib/core/model/problem'
import type { Progress } from '@/lib/engine/programs/install'
import { cached } from '@/lib/engine/programs/locate'
import { until } from '@/sandbox/until'

const PACKAGE = { name: 'prometheus', version: '2.34.0' }

export interface PrometheusServer {
  url: string
  pid: number
  stop(): Promise<void>
}

/** A real, empty Prometheus on loopback. It scrapes nothing, and takes samples by remote write. */
export async function startPrometheus(folder: string, port: number, progress: Progress): Promise<PrometheusServer> {
  const program = join(await cached(PACKAGE, ['prometheus'], progress), 'prometheus')
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'prometheus.yml'), '')
  const flags = [
    `--config.file=${join(folder, 'prometheus.yml')}`,
    `--storage.tsdb.path=${join(folder, 'data')}`,
    `--web.listen-address=127.0.0.1:${port}`,
    '--web.enable-remote-write-receiver',
    // It refuses a sample that is older than half a block.
    '--storage.tsdb.min-block-duration=90d',
    '--storage.tsdb.max-block-duration=90d',
    '--storage.tsdb.retention.time=90d',
  ]
  const file = join(folder, 'prometheus.log')
  const log = openSync(file, 'w')
  const child = spawn(program, flags, { stdio: ['ignore', log, log] })
  closeSync(log)
  const ended = once(child, 'exit')
  const url = `http://127.0.0.1:${port}`
  const waiting = new AbortController()
  const stop = async (): Promise<void> => void (child.kill('SIGKILL') && (await ended))
  try {
    await Promise.race([
      until('Prometheus', waiting.signal, async () => (await fetch(`${url}/-/ready`)).ok),
      ended.then(() => Promise.reject(new Problem(503, 'sandbox-failed', `Prometheus stopped. See ${file}.`))),
    ])
  } catch (error) {
    waiting.abort()
    await stop()
    throw error
  }
  return { url, pid: child.pid!, stop }
}
