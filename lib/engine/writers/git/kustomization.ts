import { posix } from 'node:path'
import picomatch from 'picomatch/posix.js'
import { at } from '@/lib/core/features/sources/field-changes'
import { isRecord } from '@/lib/core/model/pointer'
import { type Build, refusal } from '@/lib/core/model/source'
import type { Files } from '@/lib/engine/programs/run'
import type { Checkout } from './checkout'
import { type Draft, resolvePath } from './draft'
import { readYaml } from './yaml-text'

// Which files a folder is built from. kustomize gets only those, and is not run if one of them points at the network.

export type Kustomization = Record<string, unknown>

export interface Layout {
  /** The folder's own kustomization file, if it has one. */
  root?: string
  /** Nearest first. */
  kustomizations: string[]
  manifests: string[]
  files: Files
}

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization']
const FOLDER_KEYS = /^(resources|bases|components)$/i
const PLUGIN_KEYS = /^(generators|transformers|validators)$/i
const FILE_KEYS = /^(paths?|files|envs?|crds|configurations|patchesStrategicMerge|\w*FilePath)$/i
const INLINE_KEYS = /^(paths|patchesStrategicMerge)$/i
/** These hold users' own keys and values, and never a file's name. */
const DATA_KEYS =
  /^(\w*labels|\w*annotations|metadata|\w*fieldSpecs?|fields|literals|options|generatorOptions|targets?|source|vars)$/i
const REMOTE = /:\/\/|^git@|^git::|^(github\.com|gitlab\.com|bitbucket\.org)[/:]|\?(ref|version)=/i

export function findKustomization(draft: Draft, checkout: Checkout, folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => posix.join(folder, name)).find((path) => draft.bytes(checkout, path))
}

function strings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string')
}

/** Where kustomize cannot parse an inline text, it opens it as a path. */
function checkInline(text: string): true {
  if (!/^(\/|\.\.\/)/.test(posix.normalize(text))) return true
  throw refusal('unsafe-path', 'An inline patch or transformer could be read as a path out of its folder.')
}

/** kustomize reads keys in any letter case. */
function listFileNames(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(listFileNames)
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, item]) => {
    if (/[^ -~]/.test(key)) throw refusal('bad-yaml', `A kustomization has the unknown key ${key}.`)
    if (DATA_KEYS.test(key)) return []
    if (!FILE_KEYS.test(key)) return listFileNames(item)
    if (/^files$/i.test(key)) return strings(item).map((name) => name.replace(/^[^=]*=/, ''))
    return strings(item).filter((name) => !(INLINE_KEYS.test(key) && /^\{|\n/.test(name) && checkInline(name)))
  })
}

export function listFolders(kustomization: unknown): string[] {
  return Object.entries(kustomization ?? {}).flatMap(([key, value]) => (FOLDER_KEYS.test(key) ? strings(value) : []))
}

/** `content` stands in for the folder's kustomization, as the reconciler has amended or generated it. */
export function readLayout(draft: Draft, checkout: Checkout, folder: string, content: Kustomization): Layout {
  const root = findKustomization(draft, checkout, folder)
  const layout: Layout = { root, kustomizations: [], manifests: [], files: new Map() }
  // Apart from the files, since a generator may have taken a kustomization as data.
  const visited = new Set<string>()

  function visit(file: string, kustomization: unknown): void {
    if (visited.has(file)) return
    visited.add(file)
    // As JSON, so that kustomize cannot read it otherwise than it was checked.
    layout.files.set(file, JSON.stringify(kustomization))
    if (draft.bytes(checkout, file)) layout.kustomizations.push(file)
    const resolve = (name: string): string => {
      if (REMOTE.test(name))
        throw refusal('remote-source', `${file} takes a remote base or file, which Trimtab does not fetch.`)
      if (name.startsWith('/')) throw refusal('unsafe-path', `${file} names a path outside the repository.`)
      return resolvePath(posix.dirname(file), name)
    }
    const include = (name: string): void => {
      const path = resolve(name)
      const bytes = draft.bytes(checkout, path)
      if (!bytes) throw refusal('missing-file', `${file} names ${name}, which is not in the repository.`)
      if (!layout.files.has(path)) layout.files.set(path, bytes)
    }
    const plugin = refusal('plugin', `${file} needs a kustomize plugin or --enable-helm, which Trimtab does not run.`)
    for (const [key, value] of Object.entries(kustomization ?? {})) {
      if (/^helm/i.test(key)) throw plugin
      for (const name of PLUGIN_KEYS.test(key) ? strings(value) : []) {
        const path = name.includes('\n') && checkInline(name) ? undefined : resolve(name)
        if (path && !draft.bytes(checkout, path)) throw plugin
        const configs = (path ? draft.documents(checkout, path) : readYaml(name)).filter(Boolean)
        if (configs.some((one) => at(one, ['apiVersion']) !== 'builtin' || /helm/i.test(String(at(one, ['kind'])))))
          throw plugin
        if (path) layout.files.set(path, configs.map((one) => JSON.stringify(one)).join('\n---\n'))
        listFileNames(configs).forEach(include)
      }
    }
    listFileNames(kustomization).forEach(include)
    for (const name of listFolders(kustomization)) {
      const inner = findKustomization(draft, checkout, resolve(name))
      if (inner) visit(inner, draft.documents(checkout, inner)[0])
      else {
        include(name)
        layout.manifests.push(resolve(name))
      }
    }
  }

  visit(root ?? posix.join(folder, KUSTOMIZATION_NAMES[0]!), content)
  return layout
}

/** What Flux builds from a folder with no kustomization: every YAML file, and each folder that has one. */
export function generateKustomization(draft: Draft, checkout: Checkout, folder: string): Kustomization {
  const paths = draft.list(checkout, folder).map((path) => posix.relative(folder, path))
  const built = paths.filter((path) => KUSTOMIZATION_NAMES.includes(posix.basename(path))).map(posix.dirname)
  const isLoose = (path: string): boolean => !built.some((other) => path.startsWith(`${other}/`))
  const isManifest = (path: string): boolean =>
    /\.ya?ml$/.test(path) &&
    !path.endsWith('.sops.yaml') &&
    draft.documents(checkout, posix.join(folder, path)).some((one) => at(one, ['kind']))
  return { resources: [...built.filter(isLoose), ...paths.filter(isLoose).filter(isManifest)] }
}

/** The files that Argo CD takes from a plain folder. */
export function listManifests(
  draft: Draft,
  checkout: Checkout,
  folder: string,
  options: Build['directory'] = {},
): string[] {
  const { recurse, include, exclude } = options
  const matches = (path: string, glob: string): boolean => picomatch.isMatch(path, glob, { bash: true, dot: true })
  return draft.list(checkout, folder).filter((path) => {
    const name = posix.relative(folder, path)
    if (!/\.(ya?ml|json|jsonnet)$/.test(name) || (!recurse && name.includes('/'))) return false
    if ((include && !matches(name, include)) || (exclude && matches(name, exclude))) return false
    if (name.endsWith('.jsonnet')) throw refusal('jsonnet', `${path} is Jsonnet, which Trimtab does not evaluate.`)
    return !draft.text(checkout, path).includes('+argocd:skip-file-rendering')
  })
}

export interface Image {
  name: string
  newName?: string
  newTag?: string
  digest?: string
}

export function parseImage(text: string): Image {
  const [, name = text, newTag, digest] = /^(.+?)(?::([^:/@]+))?(?:@(.+))?$/.exec(text) ?? []
  return { name, newTag, digest }
}

/** The kustomization once an Application's or a Flux Kustomization's own settings are put into it. */
export function amendKustomization(own: Kustomization, overrides: unknown): Kustomization {
  const given = isRecord(overrides) ? overrides : {}
  const list = (from: Kustomization, key: string): unknown[] => (Array.isArray(from[key]) ? from[key] : [])
  const byName = (key: string, added: unknown[]): unknown[] => [
    ...list(own, key).filter((old) => !added.some((item) => at(item, ['name']) === at(old, ['name']))),
    ...added,
  ]
  const images = list(given, 'images').map((image) => {
    if (typeof image !== 'string') return image
    const [old = '', next] = image.split('=')
    const { name, ...version } = parseImage(next ?? old)
    return next ? { name: old, newName: name, ...version } : { name, ...version }
  })
  const replicas = list(given, 'replicas').map((one) => ({
    name: at(one, ['name']),
    count: Number(at(one, ['count'])),
  }))
  const labels = given.commonLabels && {
    pairs: given.commonLabels,
    includeSelectors: !given.labelWithoutSelector,
    includeTemplates: Boolean(given.labelIncludeTemplates),
  }
  return {
    ...own,
    namespace: given.targetNamespace ?? given.namespace ?? own.namespace,
    namePrefix: given.namePrefix ?? own.namePrefix,
    nameSuffix: given.nameSuffix ?? own.nameSuffix,
    commonAnnotations: Object.assign(
      {},
      own.commonAnnotations,
      given.commonAnnotations,
      at(given, ['commonMetadata', 'annotations']),
    ),
    labels: [
      ...list(own, 'labels'),
      ...[labels, { pairs: at(given, ['commonMetadata', 'labels']) }].filter((one) => at(one, ['pairs'])),
    ],
    images: byName('images', images),
    replicas: byName('replicas', replicas),
    patches: [...list(own, 'patches'), ...list(given, 'patches')],
    components: [...list(own, 'components'), ...list(given, 'components')],
  }
}

export const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::?[=-]([^}]*))?\}/g

/** Flux's `${name}` and `${name:=default}`. */
export function substitute(text: string, variables: Record<string, unknown>): string {
  if (/kustomize\.toolkit\.fluxcd\.io\/substitute: disabled/.test(text)) return text
  return text.replace(VARIABLE, (whole, escaped: string, name: string, fallback = '') =>
    escaped ? whole.slice(1) : String(at(variables, [name]) ?? '').replaceAll('\n', '') || fallback,
  )
}
