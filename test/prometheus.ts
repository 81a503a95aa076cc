// A real Prometheus on loopback, for series whose right answer is known.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { freePorts } from '@/sandbox/control-plane/ports'
import { remoteWrite, type Series } from '@/sandbox/prometheus/remote-write'
import { startPrometheus } from '@/sandbox/prometheus/server'

export async function startTestPrometheus() {
  const dir = mkdtempSync(join(tmpdir(), 'trimtab-prometheus-'))
  const [port] = await freePorts(1)
  const { url, stop } = await startPrometheus(dir, port!, console.log)
  process.once('exit', stop)
  return {
    url,
    write: (...series: Series[][]) => remoteWrite(url, series.flat()),
    stop: () => stop().then(() => rmSync(dir, { recursive: true, force: true })),
  }
}
