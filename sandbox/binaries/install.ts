import { createHash } from 'node:crypto'
import { createWriteStream, existsSync, statSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setImmediate as breathe } from 'node:timers/promises'
import { unzipSync } from 'fflate'
import { Decompress } from 'fzstd'
import { extract } from 'tar-stream'
import bunzip2 from 'unbzip2-stream'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import { type Download, OWN_BINARIES_HINT } from './resolve'

export type Progress = (line: string) => void

const STAGING = '.partial-'
const ABANDONED_AFTER_MS = 3_600_000
const PROGRESS_EVERY_MS = 3000
const SLICE_BYTES = 1 << 18

/** Puts a conda package's programs in `folder`, which appears whole or not at all, even if two processes race. */
export async function install(from: Download, programs: string[], folder: string, progress: Progress): Promise<void> {
  const name = basename(from.url)
  const archive = await download(from.url, progress)
  if (createHash('sha256').update(archive).digest('hex') !== from.sha256) {
    const message = `The download of ${name} does not match its published checksum, so it was not used. Try again.`
    throw new Problem(503, 'sandbox-checksum', message)
  }
  await mkdir(dirname(folder), { recursive: true })
  await removeAbandoned(dirname(folder))
  const staging = await mkdtemp(folder + STAGING)
  try {
    await unpack(name, archive, programs, staging, progress)
    await rename(staging, folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    await rm(staging, { recursive: true, force: true })
  }
}

/** A process that is killed while it unpacks leaves its staging folder behind. */
async function removeAbandoned(cache: string): Promise<void> {
  for (const name of (await readdir(cache)).filter((one) => one.includes(STAGING))) {
    const touched = statSync(join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity
    if (Date.now() - touched > ABANDONED_AFTER_MS) await rm(join(cache, name), { recursive: true, force: true })
  }
}

async function download(url: string, progress: Progress): Promise<Buffer> {
  const name = basename(url)
  const chunks: Uint8Array[] = []
  let received = 0
  progress(`Downloading ${name}`)
  const ticker = setInterval(
    () => progress(`Downloading ${name}: ${Math.round(received / 1e6)} MB so far`),
    PROGRESS_EVERY_MS,
  )
  try {
    const response = await fetch(url)
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      chunks.push(chunk)
      received += chunk.length
    }
    return Buffer.concat(chunks)
  } catch (cause) {
    const message = `Could not download ${name}: ${errorMessage(cause)}. Check the network. ${OWN_BINARIES_HINT}`
    throw new Problem(503, 'sandbox-binaries', message, { cause })
  } finally {
    clearInterval(ticker)
  }
}

async function unpack(
  name: string,
  archive: Buffer,
  programs: string[],
  folder: string,
  progress: Progress,
): Promise<void> {
  const read = (bytes: Uint8Array): AsyncIterable<Uint8Array> =>
    slices(bytes, (percent) => progress(`Unpacking ${name}: ${percent}%`))
  const tar = extract()
  tar.on('entry', (header, content, next) => {
    const program = programs.find((candidate) => header.name.endsWith(`/${candidate}`))
    if (program) pipeline(content, createWriteStream(join(folder, program), { mode: 0o755 })).then(() => next(), next)
    else content.on('end', () => next()).resume()
  })
  if (name.endsWith('.conda')) await pipeline(Readable.from(unzstd(read(condaPayload(archive)))), tar)
  else await pipeline(Readable.from(read(archive)), bunzip2(), tar)
  const missing = programs.find((program) => !existsSync(join(folder, program)))
  if (missing) throw new Problem(503, 'sandbox-binaries', `${name} holds no ${missing}. ${OWN_BINARIES_HINT}`)
}

/** A `.conda` is a zip that holds the files as `pkg-*.tar.zst`. */
function condaPayload(archive: Buffer): Uint8Array {
  const [payload] = Object.values(unzipSync(archive, { filter: (file) => file.name.startsWith('pkg-') }))
  return payload ?? new Uint8Array()
}

async function* unzstd(input: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const output: Buffer[] = []
  const zstd = new Decompress((chunk) => output.push(Buffer.from(chunk)))
  for await (const slice of input) {
    zstd.push(slice)
    yield* output.splice(0)
  }
}

/** Decompression is synchronous, so it gets a little at a time: the process must still notice that its parent died. */
async function* slices(bytes: Uint8Array, onProgress: (percent: number) => void): AsyncGenerator<Uint8Array> {
  for (let start = 0, told = 0; start < bytes.length; start += SLICE_BYTES) {
    if (Date.now() - told > PROGRESS_EVERY_MS) {
      onProgress(Math.round((100 * start) / bytes.length))
      told = Date.now()
    }
    yield bytes.subarray(start, start + SLICE_BYTES)
    await breathe()
  }
}
