import { createHash } from 'node:crypto'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { zipSync } from 'fflate'
import { pack } from 'tar-stream'
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest'
import { listen } from '@/sandbox/control-plane/ports'
import { install } from './install'
import { locateBinaries } from '@/sandbox/binaries/locate'

/** A zstd frame of one uncompressed block. */
function zstd(content: Buffer) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0])
  header.writeUIntLE((content.length << 3) | 1, 6, 3)
  return Buffer.concat([header, content])
}

const tar = pack()
tar.entry({ name: 'info/about.json' }, '{}')
tar.entry({ name: 'bin/tool' }, 'the program')
tar.finalize()
const archive = zipSync({ 'pkg-tool.tar.zst': zstd(await buffer(tar as any)) })
const server = createServer(({ url }, response) => response.writeHead(url === '/tool.conda' ? 200 : 404).end(archive))
const origin = `http://127.0.0.1:${await listen(server)}`
const good = { url: `${origin}/tool.conda`, sha256: createHash('sha256').update(archive).digest('hex') }
const quiet = () => {}

let cache: string
beforeEach(() => void (cache = mkdtempSync(join(tmpdir(), 'trimtab-cache-'))))
afterEach(() => rmSync(cache, { recursive: true }))
afterAll(() => void server.close())

test('two installs at once leave one whole folder', async () => {
  const folder = join(cache, 'tool')
  await Promise.all([install(good, ['tool'], folder, quiet), install(good, ['tool'], folder, quiet)])
  expect(readdirSync(cache, { recursive: true })).toEqual(['tool', join('tool', 'tool')])
  expect(readFileSync(join(folder, 'tool'), 'utf8')).toBe('the program')
})

test.each([
  ['a wrong checksum', { ...good, sha256: '0'.repeat(64) }, 'tool', /does not match its published checksum/],
  ['a failed download', { ...good, url: `${origin}/gone.conda` }, 'tool', /Could not download gone.conda: HTTP 404/],
  ['a package without the program', good, 'other', /holds no other/],
])('%s is refused and leaves nothing', async (_, from, program, message) => {
  await expect(install(from, [program], join(cache, 'tool'), quiet)).rejects.toThrow(message)
  expect(readdirSync(cache)).toEqual([])
})

test('an abandoned staging folder is removed, and one in use is not', async () => {
  for (const name of ['a.partial-old', 'a.partial-new']) mkdirSync(join(cache, name))
  utimesSync(join(cache, 'a.partial-old'), 0, 0)
  await install(good, ['tool'], join(cache, 'tool'), quiet)
  expect(readdirSync(cache)).toEqual(['a.partial-new', 'tool'])
})

test('a folder of binaries that lacks one names it', async () => {
  vi.stubEnv('TRIMTAB_SANDBOX_BINARIES', cache)
  await expect(locateBinaries('1.34.3', quiet)).rejects.toThrow(`needs ${join(cache, 'etcd')}`)
})
