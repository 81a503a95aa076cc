import { PbfWriter } from 'pbf'
import snappy from 'snappyjs'

export interface Series {
  /** `__name__` is the metric. */
  labels: Record<string, string>
  /** In order of time. */
  samples: [seconds: number, value: number][]
}

const SAMPLES_AT_ONCE = 100_000

function writeLabel([name, value]: [string, string], out: PbfWriter): void {
  out.writeStringField(1, name)
  out.writeStringField(2, value)
}

function writeSample([seconds, value]: Series['samples'][number], out: PbfWriter): void {
  out.writeDoubleField(1, value)
  out.writeVarintField(2, Math.round(seconds * 1000))
}

function writeSeries({ labels, samples }: Series, out: PbfWriter): void {
  const sorted = Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1))
  for (const label of sorted) out.writeMessage(1, writeLabel, label)
  for (const sample of samples) out.writeMessage(2, writeSample, sample)
}

async function send(url: string, batch: Series[]): Promise<void> {
  const out = new PbfWriter()
  for (const series of batch) out.writeMessage(1, writeSeries, series)
  const reply = await fetch(`${url}/api/v1/write`, {
    method: 'POST',
    headers: { 'content-type': 'application/x-protobuf', 'content-encoding': 'snappy' },
    body: snappy.compress(Buffer.from(out.finish())),
  })
  if (!reply.ok) throw new Error(`Prometheus refused samples: ${await reply.text()}`)
}

/** Stores series by Prometheus' remote write protocol. */
export async function remoteWrite(url: string, all: Series[]): Promise<void> {
  let batch: Series[] = []
  let size = 0
  for (const series of all) {
    batch.push(series)
    size += series.samples.length
    if (size < SAMPLES_AT_ONCE) continue
    await send(url, batch)
    batch = []
    size = 0
  }
  if (size > 0) await send(url, batch)
}
