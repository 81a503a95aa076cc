import { createHash } from 'node:crypto'
import { createWriteStream, existsSync, statSync } from 'node:fs'
import { link, mkdir, mkdtemp, readdir, rename, rm, symlink } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { finished, pipeline } from 'node:stream/promises'
import { setImmediate as breathe } from 'node:timers/promises'
import { unzipSync } from 'fflate'
import { Decompress } from 'fzstd'
import { extract, type Header } from 'tar-stream'
import bunzip2 from 'unbzip2-stream'
import { errorMessage, Problem } from '@/lib/core/model/problem'
import { type Download } from './resolve'

export type Progress = (line: string) => void

const STAGING = '.partial-'
const ABANDONED_AFTER_MS = 3_600_000
const PROGRESS_EVERY_MS = 3000
const SLICE_BYTES = 1 << 18

/** Where an entry of a package goes below the folder, or undefined to leave it out. */
type Placement = (entry: string) => string | undefined

/** Puts a conda package's programs in `folder`, which appears whole or not at all, even if two processes race. */
export async function install(from: Download, programs: string[], folder: string, progress: Progress): Promise<void> {
  await stage(folder, async (staging) => {
    await unpack(from, (entry) => programs.find((program) => entry.endsWith(`/${program}`)), staging, progress)
    const missing = programs.find((program) => !existsSync(join(staging, program)))
    if (missing) throw new Problem(503, 'sandbox-binaries', `${basename(from.url)} holds no ${missing}.`)
  })
}

/** For a program that needs its libraries beside it: the packages' files, laid out as conda would. */
export async function installTogether(packages: Download[], folder: string, progress: Progress): Promise<void> {
  const place: Placement = (entry) =>
    /^(bin|lib|libexec|ssl)\//.test(entry) && !entry.includes('..') ? entry : undefined
  await stage(folder, async (staging) => {
    for (const from of packages) await unpack(from, place, staging, progress)
  })
}

async function stage(folder: string, fill: (staging: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(folder), { recursive: true })
  await removeAbandoned(dirname(folder))
  const staging = await mkdtemp(folder + STAGING)
  try {
    await fill(staging)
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
    const message = `Could not download ${name}: ${errorMessage(cause)}. Check the network.`
    throw new Problem(503, 'sandbox-binaries', message, { cause })
  } finally {
    clearInterval(ticker)
  }
}

async function unpack(from: Download, place: Placement, folder: string, progress: Progress): Promise<void> {
  const name = basename(from.url)
  const archive = await download(from.url, progress)
  if (createHash('sha256').update(archive).digest('hex') !== from.sha256) {
    const message = `The download of ${name} does not match its published checksum, so it was not used. Try again.`
    throw new Problem(503, 'sandbox-checksum', message)
  }
  async function write({ name: entry, type, linkname }: Header, content: Readable): Promise<void> {
    const target = type === 'directory' ? undefined : place(entry)
    if (!target) return finished(content.resume())
    const path = join(folder, target)
    await mkdir(dirname(path), { recursive: true })
    if (!linkname) return pipeline(content, createWriteStream(path, { mode: 0o755 }))
    await (type === 'link' ? link(join(folder, linkname), path) : symlink(linkname, path))
    content.resume()
  }
  const read = (bytes: Uint8Array): AsyncIterable<Uint8Array> =>
    slices(bytes, (percent) => progress(`Unpacking ${name}: ${percent}%`))
  const tar = extract()
  tar.on('entry', (header, content, next) => void write(header, Readable.from(content)).then(() => next(), next))
  if (name.endsWith('.conda')) await pipeline(Readable.from(unzstd(read(condaPayload(archive)))), tar)
  else await pipeline(Readable.from(read(archive)), bunzip2(), tar)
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
