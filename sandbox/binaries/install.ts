import { createHash } from 'node:crypto'
import { createWriteStream, existsSync } from 'node:fs'
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { unzipSync } from 'fflate'
import { Decompress } from 'fzstd'
import { extract } from 'tar-stream'
import bunzip2 from 'unbzip2-stream'
import { messageOf, Problem } from '@/lib/core/problem'
import { type Download, OWN_BINARIES_HINT } from './resolve'

export type Progress = (line: string) => void

/** Puts a conda package's programs in `folder`, which appears whole or not at all, even if two processes race. */
export async function install(from: Download, programs: string[], folder: string, progress: Progress): Promise<void> {
  const name = basename(from.url)
  const archive = await download(from.url, progress)
  if (createHash('sha256').update(archive).digest('hex') !== from.sha256) {
    const message = `The download of ${name} does not match its published checksum, so it was not used. Try again.`
    throw new Problem(503, 'sandbox-checksum', message)
  }
  progress(`Unpacking ${name}`)
  await mkdir(dirname(folder), { recursive: true })
  const staging = await mkdtemp(`${folder}.partial-`)
  try {
    await unpack(name, archive, programs, staging)
    await rename(staging, folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    await rm(staging, { recursive: true, force: true })
  }
}

async function download(url: string, progress: Progress): Promise<Buffer> {
  const name = basename(url)
  const chunks: Uint8Array[] = []
  let received = 0
  progress(`Downloading ${name}`)
  const ticker = setInterval(() => progress(`Downloading ${name}: ${Math.round(received / 1e6)} MB so far`), 3000)
  try {
    const response = await fetch(url)
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      chunks.push(chunk)
      received += chunk.length
    }
    return Buffer.concat(chunks)
  } catch (cause) {
    const message = `Could not download ${name}: ${messageOf(cause)}. Check the network. ${OWN_BINARIES_HINT}`
    throw new Problem(503, 'sandbox-binaries', message, { cause })
  } finally {
    clearInterval(ticker)
  }
}

async function unpack(name: string, archive: Buffer, programs: string[], folder: string): Promise<void> {
  const tar = extract()
  tar.on('entry', (header, content, next) => {
    const program = programs.find((candidate) => header.name === `bin/${candidate}`)
    if (program) pipeline(content, createWriteStream(join(folder, program), { mode: 0o755 })).then(() => next(), next)
    else content.on('end', () => next()).resume()
  })
  if (name.endsWith('.conda')) await pipeline(Readable.from(condaPayload(archive)), tar)
  else await pipeline(Readable.from(slices(archive)), bunzip2(), tar)
  const missing = programs.find((program) => !existsSync(join(folder, program)))
  if (missing) throw new Problem(503, 'sandbox-binaries', `${name} holds no ${missing}. ${OWN_BINARIES_HINT}`)
}

/** A `.conda` is a zip that holds the files as `pkg-*.tar.zst`. */
function* condaPayload(archive: Buffer): Generator<Buffer> {
  const output: Buffer[] = []
  const zstd = new Decompress((chunk) => output.push(Buffer.from(chunk)))
  for (const payload of Object.values(unzipSync(archive, { filter: (file) => file.name.startsWith('pkg-') }))) {
    for (const slice of slices(payload)) {
      zstd.push(slice)
      yield* output.splice(0)
    }
  }
}

function* slices(bytes: Uint8Array, size = 1 << 20): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size)
}
