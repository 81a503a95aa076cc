import { createHash } from 'node:crypto'
import { posix } from 'node:path'
import { LRUCache } from 'lru-cache'
import { at } from '@/lib/core/features/sources/field-changes'
import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord } from '@/lib/core/model/pointer'
import {
  ARGO_NAMESPACES,
  type Build,
  type Location,
  objectKey,
  refusal,
  type Source,
  type ValuesLayer,
} from '@/lib/core/model/source'
import { type Files, MIB, runProgram, withFiles } from '@/lib/engine/programs/run'
import type { Config } from '@/lib/engine/runtime/config'
import { type ChartInput, type Job, openChart, templateJob } from '@/lib/engine/writers/helm/template'
import { type Checkout, checkOut, findRepository, type Head, readHeads } from './checkout'
import { below, Draft, inFile, inSetting, type MovedSetting, type Place, readList, resolvePath } from './draft'
import {
  amendKustomization,
  findKustomization,
  generateKustomization,
  type Kustomization,
  type Layout,
  listManifests,
  readLayout,
  substitute,
} from './kustomization'
import { readYaml } from './yaml-text'

/** A source's objects by `renderKey`. They may be Secrets. */
export type Render = Map<string, KubeObject>

export interface Capabilities {
  kubeVersion: string
  apiVersions: string[]
}

/** A build with its files at hand. */
export type OpenBuild = { build: Build } & (
  { tool: 'helm'; input: ChartInput } | { tool: 'kustomize' | 'directory'; checkout: Checkout; folder: string }
)
export type OpenFolder = Extract<OpenBuild, { folder: string }>

export const UNCHANGED = new Draft()
const MAX_RUNS = 400
/** The hash that kustomize puts after a generated name. It moves with the content, and the object stays the same one. */
const NAME_HASH = /-[2456789bcdfghkmt]{10}$/

const outputs = new LRUCache<string, string>({
  maxSize: 32 * MIB,
  ttl: 600_000,
  sizeCalculation: (text) => text.length + 1,
})
const fileHashes = new WeakMap<Buffer, string>()

export function renderKey(object: KubeObject, namespace = ''): string {
  const key = objectKey(object, namespace)
  return object.kind === 'ConfigMap' ? key.replace(NAME_HASH, '') : key
}

function hashJob({ program, args, files }: Job): string {
  const sum = (content: Buffer | string): string => createHash('sha256').update(content).digest('hex')
  const parts = [...files].map(([path, content]) => {
    if (typeof content === 'string') return [path, sum(content)]
    if (!fileHashes.has(content)) fileHashes.set(content, sum(content))
    return [path, fileHashes.get(content)]
  })
  return sum(JSON.stringify([program, args, parts]))
}

function listObjects(document: unknown): KubeObject[] {
  const items = at(document, ['items'])
  if (Array.isArray(items)) return items.flatMap(listObjects)
  const isObject = [['apiVersion'], ['kind'], ['metadata', 'name']].every(
    (path) => typeof at(document, path) === 'string',
  )
  return isObject ? [document as KubeObject] : []
}

/** One document at a time, so that those which an edit left alone are not parsed again. */
export function parseManifests(text: string, prepare = (document: string) => document): KubeObject[] {
  return text.split(/^---[ \t]*\r?$/m).flatMap((document) => readYaml(prepare(document)).flatMap(listObjects))
}

function withoutHashes(output: string): string {
  const names = [...output.matchAll(/^kind: ConfigMap\nmetadata:\n(?: .*\n)*? {2}name: (\S+)$/gm)].map(
    ([, name]) => name!,
  )
  return names.reduce((text, name) => text.replaceAll(name, name.replace(NAME_HASH, '')), output)
}

export function readFolder({ build, tool, checkout, folder }: OpenFolder, draft: Draft): Layout {
  if (tool === 'directory') {
    const manifests = listManifests(draft, checkout, folder, build.directory)
    return {
      kustomizations: [],
      manifests,
      files: new Map(manifests.map((path) => [path, draft.bytes(checkout, path)!])),
    }
  }
  const file = findKustomization(draft, checkout, folder)
  const own = file ? draft.documents(checkout, file)[0] : generateKustomization(draft, checkout, folder)
  const overrides = build.overrides && inSetting(build.overrides).read(draft)
  return readLayout(draft, checkout, folder, amendKustomization(isRecord(own) ? own : {}, overrides))
}

/** Argo CD merges these files over an Application's source. Its Image Updater writes them. */
function listOverrideFiles({ reconciler, holder }: Source): string[] {
  if (reconciler !== 'argo-cd') return []
  const { namespace = '', name } = holder.metadata
  const isHome = ARGO_NAMESPACES.includes(namespace) || at(holder, ['status', 'controllerNamespace']) === namespace
  return ['.argocd-source.yaml', `.argocd-source-${isHome ? name : `${namespace}_${name}`}.yaml`]
}

/** Each list in the file replaces the Application's own. */
function applyOverrideFile(build: Build, checkout: Checkout, path: string): Build {
  const file = inFile(checkout, path)
  const keys = Object.entries(file.read(UNCHANGED) ?? {}).flatMap(([tool, given]) =>
    isRecord(given) ? Object.keys(given).map((key) => `${tool}.${key}`) : [tool],
  )
  const known = build.tool === 'helm' ? /^helm\.parameters$/ : /^kustomize\.(images|replicas|patches)$/
  const other = keys.find((key) => build.tool === 'directory' || !known.test(key))
  if (other) throw refusal('overridden', `${path} overrides the Application's ${other}, which Trimtab does not follow.`)
  if (keys.length === 0) return build
  const move = (place: Place): MovedSetting => ({ ...build.overrides!, place })
  if (build.tool === 'helm') {
    const parameters = readList(file, UNCHANGED, 'helm', 'parameters').map((one, index): ValuesLayer => ({
      type: 'parameter',
      key: String(at(one, ['name'])),
      flag: at(one, ['forceString']) ? 'set-string' : 'set',
      at: move(below(file, 'helm', 'parameters', index, 'value')),
    }))
    const layers = [...build.helm!.layers.filter(({ type }) => type !== 'parameter'), ...parameters]
    return { ...build, helm: { ...build.helm!, layers } }
  }
  const [lower, upper] = [inSetting(build.overrides!), below(file, 'kustomize')]
  const overrides = move({
    read: (draft) => Object.assign({}, lower.read(draft), upper.read(draft)),
    write: (draft, to, value) => (keys.includes(`kustomize.${to[0]}`) ? upper : lower).write(draft, to, value),
  })
  return { ...build, overrides }
}

/** Renders sources for one plan, which sees each branch at one commit throughout. */
export class Renderer {
  /** How many times helm or kustomize ran. */
  runs = 0
  private readonly heads = new Map<string, Promise<(ref?: string) => Head>>()
  private readonly checkouts = new Map<string, Promise<Checkout>>()
  private readonly repeats = new Map<Source, Promise<Render>>()
  private readonly opened = new Map<Build, Promise<OpenBuild>>()

  constructor(
    readonly config: Pick<Config, 'git' | 'charts'>,
    readonly capabilities: Capabilities,
  ) {}

  async findHead({ url, ref }: Location): Promise<Head> {
    const repository = findRepository(this.config.git, url)
    if (!this.heads.has(repository.url)) this.heads.set(repository.url, readHeads(repository))
    return (await this.heads.get(repository.url)!)(ref)
  }

  async checkOut(location: Location): Promise<Checkout> {
    const repository = findRepository(this.config.git, location.url)
    const head = await this.findHead(location)
    const key = `${repository.url.replace(/\.git$/, '').toLowerCase()} ${head.branch ?? head.commit}`
    if (!this.checkouts.has(key)) this.checkouts.set(key, checkOut(repository, head))
    return this.checkouts.get(key)!
  }

  async open(source: Source): Promise<OpenBuild[]> {
    if (source.obstacle) throw refusal(source.obstacle.code, source.obstacle.message)
    for (const build of source.builds)
      if (!this.opened.has(build)) this.opened.set(build, this.openBuild(source, build))
    return Promise.all(source.builds.map((build) => this.opened.get(build)!))
  }

  private async openBuild(source: Source, given: Build): Promise<OpenBuild> {
    const asChart = async (build: Build): Promise<OpenBuild> => ({
      build,
      tool: 'helm',
      input: await openChart(build, this.config.charts, (location) => this.checkOut(location)),
    })
    if (!given.folder) return asChart(given)
    const checkout = await this.checkOut(given.folder)
    const folder = resolvePath(given.folder.path)
    const has = (name: string): boolean => checkout.files.has(posix.join(folder, name))
    if (UNCHANGED.list(checkout, folder).length === 0)
      throw refusal('missing-file', `${checkout.repository.url} has no folder ${folder}.`)
    const tool =
      given.tool ??
      (findKustomization(UNCHANGED, checkout, folder) ? 'kustomize' : has('Chart.yaml') ? 'helm' : 'directory')
    const build = listOverrideFiles(source)
      .filter(has)
      .reduce<Build>((lower, name) => applyOverrideFile(lower, checkout, posix.join(folder, name)), { ...given, tool })
    return tool === 'helm' ? asChart(build) : { build, tool, checkout, folder }
  }

  /** `fresh` runs it even if the same input has been rendered before. */
  async run(job: Job, fresh = false): Promise<string> {
    const key = hashJob(job)
    const known = fresh ? undefined : outputs.get(key)
    if (known !== undefined) return known
    if (++this.runs > MAX_RUNS)
      throw refusal('over-limit', `Finding the lines took over ${MAX_RUNS} renders. Change fewer things at once.`)
    // With no PATH it finds no git and no plugin, and with no kubeconfig no cluster.
    const { ok, stdout, stderr } = await withFiles(job.files, (cwd) =>
      runProgram(job.program, job.args, {
        cwd,
        env: { HOME: posix.join(cwd, '.home'), PATH: '/dev/null', KUBECONFIG: '/dev/null' },
      }),
    )
    if (!ok) {
      if (/^fatal error: .*(out of|cannot allocate) memory/m.test(stderr))
        throw refusal('over-limit', `${job.program} needed over 1 GiB of memory, and was stopped.`)
      // The rest of the message may quote values.
      const where = /[\w./-]+\/templates\/[\w./-]+(:\d+)?/.exec(stderr)?.[0]
      const why = /specifications of the schema/.test(stderr)
        ? ": the values do not meet the chart's schema"
        : where
          ? ` at ${where}`
          : ''
      throw refusal('render-failed', `${job.program} cannot render the source${why}.`)
    }
    if (!fresh) outputs.set(key, String(stdout))
    return String(stdout)
  }

  private async toJob(open: OpenBuild, draft: Draft): Promise<Job> {
    if (open.tool === 'helm') return templateJob(open.input, draft, this.capabilities)
    const args = ['build', `./${open.folder}`, '--load-restrictor=LoadRestrictionsNone']
    return { program: 'kustomize', args, files: readFolder(open, draft).files }
  }

  /** The same for two drafts that give a source the same input. */
  async fingerprint(source: Source, draft: Draft): Promise<string> {
    const jobs = await Promise.all((await this.open(source)).map((open) => this.toJob(open, draft)))
    const settings = source.builds.flatMap(({ variables = [], helm }) => [...variables, ...(helm?.postRenderers ?? [])])
    return JSON.stringify([jobs.map(hashJob), settings.map((setting) => inSetting(setting).read(draft))])
  }

  private async renderBuild(open: OpenBuild, draft: Draft, fresh: boolean): Promise<KubeObject[]> {
    if (open.tool === 'directory') {
      return readFolder(open, draft).manifests.flatMap((path) =>
        draft.documents(open.checkout, path).flatMap(listObjects),
      )
    }
    let output = await this.run(await this.toJob(open, draft), fresh && open.tool === 'helm')
    for (const setting of open.build.helm?.postRenderers ?? []) {
      const given = inSetting(setting).read(draft)
      const patches = [at(given, ['patches']) ?? []]
        .flat()
        .map((one) => ({ patch: at(one, ['patch']), target: at(one, ['target']) }))
      const kustomization: Kustomization = { resources: ['all.yaml'], patches, images: at(given, ['images']) }
      const files: Files = new Map([
        ['all.yaml', output],
        ['kustomization.yaml', JSON.stringify(kustomization)],
      ])
      output = await this.run({ program: 'kustomize', args: ['build', '.'], files })
    }
    if (open.tool === 'helm') return parseManifests(output)
    const variables: Kustomization = Object.assign(
      {},
      ...(open.build.variables ?? []).map((setting) => inSetting(setting).read(draft)),
    )
    return parseManifests(withoutHashes(output), (text) =>
      Object.keys(variables).length > 0 ? substitute(text, variables) : text,
    )
  }

  /** Where two builds give one object, the later wins. */
  async render(source: Source, draft = UNCHANGED, fresh = false): Promise<Render> {
    const built = await Promise.all((await this.open(source)).map((open) => this.renderBuild(open, draft, fresh)))
    return new Map(built.flat().map((object) => [renderKey(object, source.namespace), object]))
  }

  /** A second baseline, to tell noise by. */
  renderAgain(source: Source): Promise<Render> {
    if (!this.repeats.has(source)) this.repeats.set(source, this.render(source, UNCHANGED, true))
    return this.repeats.get(source)!
  }
}
