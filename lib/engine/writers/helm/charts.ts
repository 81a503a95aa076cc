import { readdir, readFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { extract } from 'tar-stream'
import { at } from '@/lib/core/features/sources/field-changes'
import { matchRepository, parseRepository } from '@/lib/core/model/repository'
import { type ChartRef, refusal } from '@/lib/core/model/source'
import { type Files, MIB, runProgram, withFiles } from '@/lib/engine/programs/run'
import { type ChartsConfig, readSecret } from '@/lib/engine/runtime/config'
import { expiringCache } from '@/lib/engine/runtime/expiring-cache'
import type { Checkout } from '@/lib/engine/writers/git/checkout'
import { type Draft, resolvePath } from '@/lib/engine/writers/git/draft'
import { readYaml } from '@/lib/engine/writers/git/yaml-text'

// Gets a chart's files, with every subchart unpacked below charts/.

export interface Dependency {
  name: string
  alias?: string
  version?: string
  repository?: string
}

const MAX_CHART_BYTES = 32 * MIB
const MAX_DEPTH = 5
const PACKED = /^((?:charts\/[^/]+\/)*)charts\/[^/]+\.tgz$/

const pulled = expiringCache<Files>('charts', 600_000, 20)
const unpacked = new WeakMap<Buffer, Promise<Files>>()

export function inflate(packed: Buffer): Promise<Buffer> {
  return promisify(gunzip)(packed, { maxOutputLength: MAX_CHART_BYTES }).catch(() => {
    throw refusal('over-limit', `A packed chart is damaged, or holds over ${MAX_CHART_BYTES / MIB} MiB.`)
  })
}

export function readChartFile(files: Files, path: string): unknown {
  return readYaml(String(files.get(path) ?? ''))[0]
}

export function listDependencies(files: Files, base = ''): Dependency[] {
  const declared = ['Chart.yaml', 'requirements.yaml'].flatMap(
    (name) => at(readChartFile(files, base + name), ['dependencies']) ?? [],
  )
  return declared as Dependency[]
}

function addSubchart(files: Files, subchart: Files, base = ''): void {
  const name = String(at(readChartFile(subchart, 'Chart.yaml'), ['name'])).replace(/[^\w-]/g, '-')
  for (const [path, content] of subchart) files.set(`${base}charts/${name}/${path}`, content)
}

async function unpackSubcharts(files: Files, depth: number): Promise<Files> {
  if (depth > MAX_DEPTH) throw refusal('over-limit', `Subcharts are nested over ${MAX_DEPTH} deep.`)
  for (const [path, content] of [...files].filter(([name]) => PACKED.test(name))) {
    files.delete(path)
    const packed = typeof content === 'string' ? Buffer.from(content) : content
    if (!unpacked.has(packed)) unpacked.set(packed, unpack(packed, depth + 1))
    addSubchart(files, await unpacked.get(packed)!, PACKED.exec(path)![1])
  }
  if ([...files.values()].reduce((sum, { length }) => sum + length, 0) <= MAX_CHART_BYTES) return files
  throw refusal('over-limit', `The chart holds over ${MAX_CHART_BYTES / MIB} MiB.`)
}

async function unpack(packed: Buffer, depth: number): Promise<Files> {
  const files: Files = new Map()
  const tar = extract()
  tar.end(await inflate(packed))
  for await (const entry of tar) {
    const content = await buffer(entry)
    if (entry.header.type === 'file') files.set(resolvePath(entry.header.name.replace(/^[^/]+\//, '')), content)
  }
  return unpackSubcharts(files, depth)
}

/** Fetches a chart, from a configured repository alone. */
export function pullChart(entries: readonly ChartsConfig[], { url: address, name, version }: ChartRef): Promise<Files> {
  const found = /^\w[\w./-]*$/.test(name) && !name.includes('..') ? matchRepository(entries, address) : undefined
  if (!found) {
    const url = parseRepository(address)
    const message = `The chart ${name} comes from ${url ? url.host + url.pathname : 'a repository'}, which is not under "charts" in Trimtab's configuration.`
    return Promise.reject(refusal('unconfigured-repository', message))
  }
  const { entry, url } = found
  return pulled(`${url} ${name} ${version}`, () => {
    const [username, password] = [entry.username, readSecret(entry, 'password')]
    const auths = password
      ? { [new URL(url).host]: { auth: Buffer.from(`${username}:${password}`).toString('base64') } }
      : {}
    // In files, since anyone on the machine can read a command line.
    const files: Files = new Map([
      ['repositories.yaml', JSON.stringify({ repositories: [{ name: 'source', url, username, password }] })],
      ['registry.json', JSON.stringify({ auths })],
    ])
    return withFiles(files, async (cwd) => {
      const inherited = Object.entries(process.env).filter(([key]) =>
        /^(https?_proxy|no_proxy|ssl_cert_\w+)$/i.test(key),
      )
      const env = {
        ...Object.fromEntries(inherited),
        HOME: cwd,
        HELM_REPOSITORY_CONFIG: 'repositories.yaml',
        HELM_REGISTRY_CONFIG: 'registry.json',
      }
      const isOci = url.startsWith('oci:')
      const pull = [
        'pull',
        `--version=${version}`,
        '--',
        isOci ? `${url.replace(/\/$/, '')}/${name}` : `source/${name}`,
      ]
      for (const args of isOci ? [pull] : [['repo', 'update'], pull]) {
        const { ok, stderr } = await runProgram('helm', args, { cwd, env, seconds: 60 })
        if (!ok)
          throw refusal(
            'chart-unavailable',
            `Cannot fetch ${name} ${version} from ${url}. ${stderr.trim().split('\n').at(-1)}`,
          )
      }
      return unpack(
        await readFile(
          join(
            cwd,
            (await readdir(cwd)).find((file) => file.endsWith('.tgz'))!,
          ),
        ),
        0,
      )
    })
  })
}

/** A chart in Git, with the dependencies that it does not hold itself. */
export async function readChart(
  draft: Draft,
  checkout: Checkout,
  folder: string,
  entries: readonly ChartsConfig[],
  depth = 0,
): Promise<Files> {
  const files: Files = new Map()
  for (const path of draft.list(checkout, folder)) {
    const name = posix.relative(folder, path)
    // A linked README or an icon is no loss.
    if (checkout.files.get(path) !== null || !/\.(md|png|jpe?g|gif)$|(^|\/)LICENSE$/i.test(name))
      files.set(name, draft.bytes(checkout, path)!)
  }
  if (!files.has('Chart.yaml')) throw refusal('missing-file', `${folder} has no Chart.yaml.`)
  await unpackSubcharts(files, depth)
  const locked = [at(readChartFile(files, 'Chart.lock'), ['dependencies']) ?? []].flat() as Dependency[]
  for (const { name, version = '', repository = '' } of listDependencies(files)) {
    const held = [...files.keys()].some(
      (path) => /^charts\/[^/]+\/Chart\.yaml$/.test(path) && at(readChartFile(files, path), ['name']) === name,
    )
    if (held) continue
    const exact = locked.find((one) => one.name === name)?.version ?? version
    const subchart = repository.startsWith('file://')
      ? readChart(draft, checkout, resolvePath(folder, repository.slice('file://'.length)), entries, depth + 1)
      : pullChart(entries, { url: repository, name, version: exact })
    addSubchart(files, await subchart)
  }
  return files
}

/** Helm fetches what a schema refers to, so such a schema is left out, and with it only that check. */
export function withoutRemoteSchemas(files: Files): Files {
  const isRemote = (content: Buffer | string): boolean => {
    let remote = false
    try {
      JSON.parse(String(content), (key, value: unknown) => {
        const isLocal =
          key === '$schema' ? /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/20(19-09|20-12)\/)?schema#?$/ : /^#/
        if (/^\$(schema|\w*ref)$/i.test(key) && typeof value === 'string' && !isLocal.test(value)) remote = true
        return value
      })
    } catch {
      return true
    }
    return remote
  }
  if ([...files.keys()].some((path) => /(^|\/)charts\/[^/]+\.tgz$/.test(path))) {
    throw refusal(
      'chart-unavailable',
      'The chart holds a packed one outside its subcharts, which Trimtab does not read.',
    )
  }
  return new Map(
    [...files].filter(([path, content]) => posix.basename(path) !== 'values.schema.json' || !isRemote(content)),
  )
}
