import { posix } from 'node:path'
import { dequal } from 'dequal'
import {
  applyChanges,
  describeKeys,
  diffValues,
  type FieldChange,
  isEmpty,
  isMade,
  type Key,
} from '@/lib/core/features/sources/field-changes'
import { type KubeObject, nameOf, type ObjectRef, refOf } from '@/lib/core/model/objects'
import { isProblem } from '@/lib/core/model/problem'
import { isSameRepository } from '@/lib/core/model/repository'
import { type Build, isWithin, type Location, objectKey, type Source } from '@/lib/core/model/source'
import type { Checkout } from './checkout'
import type { Draft, DraftFile } from './draft'
import { KUSTOMIZATION_NAMES, listFolders } from './kustomization'
import { readFolder, type Render, type Renderer, renderKey, UNCHANGED } from './render'

// What a draft does, by render: to the objects that it is meant for, and to everything else.

/** What one object of a source should become. */
export interface Goal {
  source: Source
  verb: 'patch' | 'create' | 'delete'
  object: KubeObject
  changes: FieldChange[]
}

export interface SideEffect {
  /** It holds no text from a render, which could be a secret. */
  message: string
  /** In another app than the one being changed. */
  elsewhere: boolean
  object?: ObjectRef
  /** The app whose render shows it. */
  app?: string
}

const MAX_LISTED = 12

/** Each other app's first effect leads, so that a long list never leaves staging unnamed. */
export function listEffects(effects: SideEffect[]): string[] {
  const leads = effects.filter(
    (one) => one.elsewhere && (!one.app || effects.find(({ app }) => app === one.app) === one),
  )
  const apps = leads.filter(({ object }) => object)
  const lines = [...new Set([...apps, ...leads, ...effects].map(({ message }) => message))]
  const shown = lines.slice(0, Math.max(MAX_LISTED, apps.length))
  return shown.length < lines.length ? [...shown, `and ${lines.length - shown.length} more`] : shown
}

export function isSameSource(a: Source, b: Source): boolean {
  return objectKey(a.holder) === objectKey(b.holder)
}

export function isReached({ verb, object, changes }: Goal, render: Render): boolean {
  const found = render.get(renderKey(object))
  return verb === 'delete' ? !found : Boolean(found) && changes.every((change) => isMade(found, change))
}

interface Difference extends FieldChange {
  key: string
  object: KubeObject
}

export function compareRenders(before: Render, after: Render): Difference[] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
    const [old, next] = [before.get(key), after.get(key)]
    const changes = old && next ? diffValues(old, next) : [{ keys: [], before: old, after: next }]
    // An emptied map or list means what an absent one does.
    const matters = (change: FieldChange): boolean =>
      !isEmpty([change.before, change.after]) || /^emptyDir$|selector$/i.test(String(change.keys.at(-1)))
    return changes.filter(matters).map((change) => ({ ...change, key, object: (next ?? old)! }))
  })
}

/** Drops what also differs between two renders of the same input, such as a random password or a date. */
export async function withoutNoise(
  renderer: Renderer,
  source: Source,
  differences: Difference[],
): Promise<Difference[]> {
  if (differences.length === 0) return differences
  const noise = compareRenders(await renderer.render(source), await renderer.renderAgain(source))
  const startsWith = (keys: Key[], head: Key[]): boolean => dequal(keys.slice(0, head.length), head)
  return differences.filter(
    ({ key, keys, object, before }) =>
      !noise.some((other) =>
        // An object with a random name is a new one each time.
        other.keys.length === 0
          ? other.key === key || (keys.length === 0 && !before && other.object.kind === object.kind)
          : other.key === key && startsWith(keys, other.keys),
      ),
  )
}

function describe({ object, keys, before, after }: Difference): string {
  if (keys.length === 0) return `${nameOf(object)} is ${after ? 'created' : 'deleted'}`
  const isPlain =
    object.kind !== 'Secret' &&
    [before, after].every((value) => typeof value === 'number' || typeof value === 'boolean')
  const how = isPlain
    ? `goes from ${before} to ${after}`
    : before === undefined
      ? 'is added'
      : after === undefined
        ? 'is removed'
        : 'changes'
  return `${describeKeys(keys)} of ${nameOf(object)} ${how}`
}

/** The baseline with those parts of the goals that the render has. */
function expectRender(baseline: Render, render: Render, goals: Goal[]): Render {
  const expected = new Map(baseline)
  for (const { verb, object, changes } of goals) {
    const key = renderKey(object)
    const [old, found] = [expected.get(key), render.get(key)]
    if (verb === 'delete' && !found) expected.delete(key)
    // A new object may get its app's common labels.
    if (verb === 'create' && found) expected.set(key, { ...object, metadata: found.metadata })
    if (verb === 'patch' && old)
      expected.set(
        key,
        applyChanges(
          old,
          changes.filter((change) => isMade(found, change)),
        ),
      )
  }
  return expected
}

function listLocations({ folder, helm }: Build): Location[] {
  return [
    ...(folder ? [folder] : []),
    ...(helm?.layers ?? []).flatMap((layer) => ('file' in layer ? [layer.file] : [])),
  ]
}

function normalise(...parts: string[]): string {
  return posix.join('.', ...parts).replace(/\/$/, '')
}

/** The folder that a remote base names, if it is in this very repository. */
function findOwnBase({ repository }: Checkout, address: string): string | undefined {
  const parts = address
    .replace(/^git::|\?.*$/g, '')
    .replace(/^(?=[\w-]+\.[\w.-]+\/)/, 'https://')
    .split('/')
  const end = parts.findIndex((_, index) => isSameRepository(parts.slice(0, index + 1).join('/'), repository.url))
  return end < 0 ? undefined : normalise(...parts.slice(end + 1))
}

const includers = new WeakMap<object, [string, string[]][]>()

/** Each kustomization of a repository, with the files and folders that it takes in. */
function listIncluders(checkout: Checkout): [string, string[]][] {
  if (!includers.has(checkout.files)) {
    const read = (file: string): [string, string[]][] => {
      try {
        const [content] = UNCHANGED.documents(checkout, file)
        const patches = JSON.stringify(content ?? {}).match(/(?<=")\.\.\/[^"]+/g) ?? []
        const locate = (name: string): string => findOwnBase(checkout, name) ?? normalise(posix.dirname(file), name)
        return [[file, [...listFolders(content), ...patches].map(locate)]]
      } catch {
        return []
      }
    }
    includers.set(
      checkout.files,
      [...checkout.files.keys()].filter((path) => KUSTOMIZATION_NAMES.includes(posix.basename(path))).flatMap(read),
    )
  }
  return includers.get(checkout.files)!
}

export class Prover {
  constructor(
    private readonly renderer: Renderer,
    private readonly known: Source[],
  ) {}

  /** A cheap test that spares most apps a fetch and a render. */
  private async mayUse(source: Source, draft: Draft): Promise<boolean> {
    const settings = source.builds.flatMap(({ variables = [], helm }) => [
      ...variables,
      ...(helm?.layers ?? []).flatMap((layer) => ('at' in layer ? [layer.at] : [])),
    ])
    if (
      source.reconciler === 'helm' ||
      [source.holder, ...settings.map(({ object }) => object)].some((object) => draft.object(object) !== object)
    )
      return true
    return (await this.findEdited(source, draft)).length > 0
  }

  /** The edited files on a branch that the source reads, each with the place that it reads there. */
  private async findEdited(source: Source, draft: Draft): Promise<[DraftFile, Location][]> {
    const found: [DraftFile, Location][] = []
    for (const location of source.builds.flatMap(listLocations)) {
      for (const file of draft.files.filter(({ checkout }) =>
        isSameRepository(checkout.repository.url, location.url),
      )) {
        const head = await this.renderer.findHead(location).catch(() => undefined)
        if (head?.branch === file.checkout.branch) found.push([file, location])
      }
    }
    return found
  }

  private async compare(source: Source, draft: Draft, goals: Goal[]): Promise<SideEffect[]> {
    const { renderer } = this
    if ((await renderer.fingerprint(source, draft)) === (await renderer.fingerprint(source, UNCHANGED))) return []
    const [baseline, render] = [await renderer.render(source), await renderer.render(source, draft)]
    const differences = await withoutNoise(
      renderer,
      source,
      compareRenders(expectRender(baseline, render, goals), render),
    )
    return differences.map((difference) => {
      const object = refOf(difference.object)
      const namespace = object.namespace || source.namespace
      const elsewhere = goals.length === 0
      return {
        message: describe(difference) + (elsewhere ? ` in ${source.name}` : ''),
        elsewhere,
        object: { ...object, namespace },
        app: objectKey(source.holder),
      }
    })
  }

  /** Overlays and values files that no app of this cluster builds. Another cluster may. */
  private async findUnseenUsers(draft: Draft, sources: Source[]): Promise<SideEffect[]> {
    const seen = new Set<string>()
    const messages: string[] = []
    const charts: { checkout: Checkout; folder: string }[] = []
    for (const source of sources) {
      for (const open of await this.renderer.open(source).catch(() => [])) {
        if (open.tool !== 'helm') {
          try {
            readFolder(open, UNCHANGED).kustomizations.forEach((file) => seen.add(file))
          } catch {
            // It stays unseen, and is named below.
          }
          continue
        }
        open.input.layers.forEach(({ file }) => file && seen.add(file.path))
        if (open.input.home) charts.push(open.input.home)
      }
    }
    for (const { checkout, path } of draft.files) {
      const reached = new Set([path])
      for (const inner of reached) {
        const names = KUSTOMIZATION_NAMES.includes(posix.basename(inner)) ? [inner, posix.dirname(inner)] : [inner]
        for (const [file, taken] of listIncluders(checkout))
          if (taken.some((name) => names.includes(name))) reached.add(file)
      }
      const users = [...reached].filter((file) => file !== path && !seen.has(file))
      for (const { folder } of charts.filter((chart) => chart.checkout === checkout)) {
        if (path !== posix.join(folder, 'values.yaml') && !isWithin(path, posix.join(folder, 'templates'))) continue
        const isVariant = (file: string): boolean =>
          /^(values[-._/].+|[^/]+[-._]values)\.ya?ml$/.test(posix.relative(folder, file))
        users.push(...UNCHANGED.list(checkout, folder).filter((file) => isVariant(file) && !seen.has(file)))
      }
      messages.push(...users.map((file) => `${file} builds on ${path} too, and may serve another cluster`))
    }
    return [...new Set(messages)].map((message) => ({ message, elsewhere: true }))
  }

  /** All that the draft changes beyond the goals, in their sources and in every other known one. */
  async findSideEffects(draft: Draft, goals: Goal[]): Promise<SideEffect[]> {
    const all = [...goals.map(({ source }) => source), ...this.known]
    const sources: Source[] = []
    const effects: SideEffect[] = []
    for (const source of all) {
      if (!sources.some((other) => isSameSource(source, other)) && (await this.mayUse(source, draft)))
        sources.push(source)
    }
    for (const source of sources) {
      const own = goals.filter((goal) => isSameSource(goal.source, source))
      try {
        effects.push(...(await this.compare(source, draft, own)))
      } catch (error) {
        if (own.length > 0 || !isProblem(error)) throw error
        const worked = await this.renderer.render(source).then(
          () => true,
          () => false,
        )
        const reads = ([{ path }, location]: [DraftFile, Location]): boolean =>
          normalise(location.path) === '.' || isWithin(path, normalise(location.path))
        if (!worked && !(await this.findEdited(source, draft)).some(reads)) continue
        const message = worked
          ? `${source.name} can no longer be rendered`
          : `${source.name} reads an edited file, and cannot be rendered to check it`
        effects.push({
          message,
          elsewhere: true,
          object: { ...refOf(source.holder), namespace: source.namespace || refOf(source.holder).namespace },
        })
      }
    }
    return [...effects, ...(await this.findUnseenUsers(draft, sources))]
  }
}
