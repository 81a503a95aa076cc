import { at } from '@/lib/core/features/sources/field-changes'
import { type Build, type Location, refusal, type ValuesLayer } from '@/lib/core/model/source'
import type { Files } from '@/lib/engine/programs/run'
import type { ChartsConfig } from '@/lib/engine/runtime/config'
import type { Checkout } from '@/lib/engine/writers/git/checkout'
import { type Draft, encrypted, inSetting, isEncrypted, resolvePath } from '@/lib/engine/writers/git/draft'
import { readYaml } from '@/lib/engine/writers/git/yaml-text'
import { pullChart, readChart, withoutRemoteSchemas } from './charts'
import { openRelease, type Release } from './release'

/** One run of a renderer, in a folder that holds just these files. */
export interface Job {
  program: 'helm' | 'kustomize'
  args: string[]
  files: Files
}

export interface Layer {
  layer: ValuesLayer
  /** For a file in Git. */
  file?: { checkout: Checkout; path: string }
}

/** A chart with its values, ready to render. */
export interface ChartInput {
  options: NonNullable<Build['helm']>
  /** For a chart in Git. */
  home?: { checkout: Checkout; folder: string }
  release?: Release
  layers: Layer[]
  read(draft: Draft): Promise<Files>
}

export async function openChart(
  build: Build,
  entries: readonly ChartsConfig[],
  checkOut: (location: Location) => Promise<Checkout>,
): Promise<ChartInput> {
  const options = build.helm!
  if (build.release) {
    const release = await openRelease(build.release, entries)
    const layer: ValuesLayer = { type: 'map', at: { object: release.object, path: '/spec' }, always: true }
    return { options, release, layers: [{ layer }], read: async () => release.files }
  }
  const layers: Layer[] = []
  for (const layer of options.layers) {
    const file =
      'file' in layer && layer.file.url
        ? { checkout: await checkOut(layer.file), path: resolvePath(layer.file.path) }
        : undefined
    if (!(file && layer.type === 'file' && layer.optional && !file.checkout.files.has(file.path)))
      layers.push({ layer, file })
  }
  if (build.chart) {
    const files = withoutRemoteSchemas(await pullChart(entries, build.chart))
    return { options, layers, read: async () => files }
  }
  const home = { checkout: await checkOut(build.folder!), folder: resolvePath(build.folder!.path) }
  const known = new WeakMap<object, Promise<Files>>()
  return {
    options,
    home,
    layers,
    read(draft) {
      if (!known.has(draft.files))
        known.set(draft.files, readChart(draft, home.checkout, home.folder, entries).then(withoutRemoteSchemas))
      return known.get(draft.files)!
    },
  }
}

/** A layer as Helm is given it. */
export function readLayerText({ layer, file }: Layer, chart: Files, draft: Draft): string {
  if (file) return draft.text(file.checkout, file.path)
  if ('file' in layer) {
    const content = chart.get(resolvePath(layer.file.path)) ?? (at(layer, ['optional']) ? '' : undefined)
    if (content === undefined) throw refusal('missing-file', `The chart has no ${layer.file.path}.`)
    return String(content)
  }
  const value = inSetting(layer.at).read(draft)
  return layer.type === 'map' ? JSON.stringify(value ?? {}) : String(value ?? '')
}

/** `probe` is a last values file of markers, which no schema need accept. It outranks parameters too. */
export async function templateJob(
  input: ChartInput,
  draft: Draft,
  cluster: { kubeVersion: string; apiVersions: string[] },
  probe?: object,
): Promise<Job> {
  const { name, namespace, skipSchema } = input.options
  const chart = await input.read(draft)
  const files: Files = new Map([...chart].map(([path, content]) => [`chart/${path}`, content]))
  const args = [
    'template',
    'chart',
    `--name-template=${name.replace(/[^a-z0-9.-]/g, '-')}`,
    `--namespace=${namespace || 'default'}`,
    '--skip-tests',
  ]
  args.push(
    `--kube-version=${cluster.kubeVersion}`,
    ...cluster.apiVersions.map((version) => `--api-versions=${version}`),
  )
  if (skipSchema || probe) args.push('--skip-schema-validation')
  for (const [index, open] of input.layers.entries()) {
    const { layer } = open
    const text = readLayerText(open, chart, draft)
    // A comma would start another parameter, and --set-file reads any path or URL.
    if ('key' in layer && /[,=]/.test(layer.key))
      throw refusal('bad-yaml', `The Helm parameter ${layer.key} has a comma or an equals sign in its name.`)
    if (layer.type === 'parameter' && layer.flag !== 'set-literal') {
      if (probe && at(probe, parseKey(layer.key)) !== undefined) continue
      args.push(`--${layer.flag}=${layer.key}=${/^\{.*\}$/.test(text) ? text : text.replace(/(?<!\\),/g, '\\,')}`)
      continue
    }
    if (layer.type === 'file' && readYaml(text).some(isEncrypted)) throw encrypted(layer.file.path)
    files.set(`values-${index}`, text)
    args.push('key' in layer ? `--set-file=${layer.key}=values-${index}` : `--values=values-${index}`)
  }
  if (probe) {
    files.set('probe', JSON.stringify(probe))
    args.push('--values=probe')
  }
  return { program: 'helm', args, files }
}

/** `a.b\.c[0]` as --set reads it. */
export function parseKey(key: string): (string | number)[] {
  return [...key.matchAll(/\[(\d+)\]|((?:\\.|[^.[])+)/g)].map(
    ([, index, name]) => name?.replace(/\\(.)/g, '$1') ?? Number(index),
  )
}
