import { posix } from 'node:path'
import { dequal } from 'dequal'
import {
  applyChanges,
  at,
  diffValues,
  type FieldChange,
  isEmpty,
  isMade,
  type Key,
  type Path,
  put,
  readField,
  toWrite,
} from '@/lib/core/features/sources/field-changes'
import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord } from '@/lib/core/model/pointer'
import { isProblem } from '@/lib/core/model/problem'
import { refusal } from '@/lib/core/model/source'
import { formatYaml } from '@/lib/core/model/yaml'
import type { Files } from '@/lib/engine/programs/run'
import { type Candidate, type Draft, inFile, inSetting, inText, type Place } from '@/lib/engine/writers/git/draft'
import { manifestFileName } from '@/lib/engine/writers/git/folder-candidates'
import { parseImage } from '@/lib/engine/writers/git/kustomization'
import { readYaml } from '@/lib/engine/writers/git/yaml-text'
import { listDependencies, readChartFile } from './charts'
import { type ChartInput, type Layer, parseKey, readLayerText } from './template'

// Finds the value behind a field without understanding the chart: put a marker in each likely value, render, and see
// which one arrives. Where no marker can tell, the likeliest values are tried one by one.

/** A change to the chart's values. */
type Assignment = Pick<FieldChange, 'keys' | 'after'>

/** The object as the chart renders it with these values on top. */
export type Probe = (values: object) => Promise<KubeObject | undefined>

const MAX_MARKERS = 150
const MAX_GUESSES = 5
const EXTRA_OBJECTS = /^extra(Objects|Deploy|Manifests|Resources)$/
/** Defaults that a chart starts to apply once a Service is of another type. */
const TYPE_DEFAULTS = ['nodePort', 'externalTrafficPolicy']
/** What charts call a field, where not by its own name. */
const ALIASES: Record<string, RegExp> = {
  replicas: /replica/i,
  env: /env(Vars)?$/i,
  averageUtilization: /utili[sz]ation/i,
  host: /^host(name)?s?$/i,
  ingressClassName: /className$/i,
}
const SWITCHES: Record<string, RegExp> = {
  HorizontalPodAutoscaler: /autoscal|hpa/i,
  PodDisruptionBudget: /pdb|disruption/i,
  HTTPRoute: /route|gateway/i,
}

function merge(lower: unknown, upper: unknown): unknown {
  if (!isRecord(lower) || !isRecord(upper)) return upper === undefined ? lower : upper
  return Object.fromEntries(Object.keys({ ...lower, ...upper }).map((key) => [key, merge(lower[key], upper[key])]))
}

/** A chart's defaults with its subcharts', and as null the values that only its templates mention. */
function readDefaults(files: Files, base = ''): unknown {
  let values: unknown = {}
  for (const [path, content] of files) {
    if (!path.startsWith(`${base}templates/`)) continue
    for (const [, key] of String(content).matchAll(/\.Values\.([\w.]*\w)/g)) {
      if (at(values, key!.split('.')) === undefined) values = put(values, key!.split('.'), null)
    }
  }
  for (const path of files.keys()) {
    const folder = path.startsWith(base) && /^(charts\/[^/]+\/)Chart\.yaml$/.exec(path.slice(base.length))?.[1]
    if (!folder) continue
    const name = String(at(readChartFile(files, path), ['name']))
    const uses = listDependencies(files, base).filter((one) => one.name === name)
    for (const { alias = name } of uses.length > 0 ? uses : [{ alias: name }])
      values = merge(values, { [alias]: readDefaults(files, base + folder) })
  }
  return merge(values, readChartFile(files, `${base}values.yaml`) ?? {})
}

function listNodes(value: unknown, path: Path = []): [Path, unknown][] {
  const children = typeof value === 'object' && value ? Object.entries(value) : []
  return children.flatMap(([key, item]): [Path, unknown][] => {
    const inner = [...path, Array.isArray(value) ? Number(key) : key]
    return [[inner, item], ...listNodes(item, inner)]
  })
}

function words(...texts: unknown[]): string[] {
  return texts.flatMap(
    (text) =>
      String(text)
        .replace(/([a-z])([A-Z])/g, '$1 $2')
        .toLowerCase()
        .match(/[a-z]+/g) ?? [],
  )
}

function escapeRegExp(text: string): string {
  return text.replace(/[^\w]/g, '\\$&')
}

/** Helm merges maps and replaces lists, so a change inside a list is a write of the whole list. */
function upToList(keys: Key[]): string[] {
  const list = keys.findIndex((key) => typeof key !== 'string')
  return (list < 0 ? keys : keys.slice(0, list)) as string[]
}

export class ValueSearch {
  private readonly defaults: unknown
  private readonly nodes: [Path, unknown][]

  constructor(
    private readonly input: ChartInput,
    private readonly chart: Files,
    private readonly draft: Draft,
  ) {
    this.defaults = readDefaults(chart)
    this.nodes = listNodes(this.merged(draft))
  }

  private readLayer(open: Layer, draft: Draft): unknown {
    const text = readLayerText(open, this.chart, draft)
    if (!('key' in open.layer)) return readYaml(text)[0] ?? {}
    return put({}, parseKey(open.layer.key), /^\d+$/.test(text) ? Number(text) : text)
  }

  /** The values that reach the chart from the first `count` layers. */
  private merged(draft: Draft, count?: number): unknown {
    return this.input.layers
      .slice(0, count)
      .reduce((values, open) => merge(values, this.readLayer(open, draft)), this.defaults)
  }

  private writeTo(index: number, assignment: Assignment, draft: Draft): Draft {
    const { home, layers } = this.input
    const open = layers[index]
    const layer = open?.layer
    if (layer?.type === 'parameter') {
      const value = at(applyChanges(this.merged(draft), [assignment]), parseKey(layer.key))
      return inSetting(layer.at).write(draft, [], String(value ?? null))
    }
    let place: Place
    if (open?.file) place = inFile(open.file.checkout, open.file.path)
    else if (layer && 'at' in layer) place = layer.type === 'text' ? inText(inSetting(layer.at)) : inSetting(layer.at)
    else if (home && !layer) place = inFile(home.checkout, posix.join(home.folder, 'values.yaml'))
    else throw refusal('fixed-value', 'The value is set inside a packed chart.')
    const path = upToList(assignment.keys)
    const lower = index < 0 ? undefined : at(this.merged(draft, index), path)
    if (path.length < assignment.keys.length) {
      const list = at(applyChanges(this.merged(draft, index + 1), [assignment]), path)
      return place.write(draft, path, list)
    }
    // Only null takes away what a lower layer sets.
    return place.write(draft, path, assignment.after ?? (isEmpty(lower) ? undefined : null))
  }

  /** The layers to try, by index, narrowest first. -1 is the chart's own values.yaml. */
  private rankLayers({ keys }: Assignment): number[] {
    const { layers, home } = this.input
    const path = upToList(keys)
    const holding = layers.findLastIndex((open) => at(this.readLayer(open, this.draft), path) !== undefined)
    const lastFile = layers.findLastIndex(({ layer, file }) => file && layer.type === 'file')
    const inline = [...layers.entries()].reverse().flatMap(([index, open]) => {
      if (index <= holding || !['map', 'text'].includes(open.layer.type)) return []
      const used = !isEmpty(this.readLayer(open, this.draft))
      return used || at(open.layer, ['always']) ? [{ index, used }] : []
    })
    const order = [
      ...(holding >= 0 && holding >= lastFile ? [holding] : []),
      ...(lastFile > holding ? [lastFile] : []),
      ...inline.sort((a, b) => Number(b.used) - Number(a.used)).map(({ index }) => index),
      ...(holding >= 0 || home ? [holding] : []),
    ]
    return [...new Set(order)]
  }

  /** The nth candidate writes each value to its nth layer. */
  private toCandidates(assignments: Assignment[]): Candidate[] {
    const ranks = assignments.map((assignment) => this.rankLayers(assignment))
    if (ranks.some(({ length }) => length === 0)) return []
    return Array.from({ length: Math.max(0, ...ranks.map(({ length }) => length)) }, (_, turn) => {
      const write: Candidate = (draft) =>
        assignments.reduce(
          (edited, assignment, index) => this.writeTo(ranks[index]![turn] ?? ranks[index]!.at(-1)!, assignment, edited),
          draft,
        )
      return Object.assign(write, { alike: assignments })
    })
  }

  /** Higher for a value whose path shares words with the object, and lower for each word that it does not. */
  private score(path: Key[], object: KubeObject, keys: Key[]): number {
    const { kind, metadata } = object
    const known = new Set(words(kind, metadata.name, ...keys.map((key) => (typeof key === 'object' ? key.is : key))))
    return words(...path.filter((key) => typeof key === 'string')).reduce(
      (sum, word) => sum + (known.has(word) ? 1 : -0.6),
      0,
    )
  }

  /** The values that may be behind a field, the likeliest first. */
  private guess(object: KubeObject, change: FieldChange): Assignment[] {
    const { keys, after } = change
    const current = readField(object, keys)
    const last = keys.at(-1)
    const found: (Assignment & { score: number })[] = []
    for (const [path, value] of this.nodes) {
      const name = String(path.at(-1))
      const add = (rest: Key[], bonus: number, wanted = after): void =>
        void found.push({ keys: [...path, ...rest], after: wanted, score: bonus + this.score(path, object, keys) })
      for (const [depth, key] of keys.entries()) {
        if (typeof key !== 'string' || !(ALIASES[key]?.test(name) || name.toLowerCase().endsWith(key.toLowerCase())))
          continue
        const rest = keys.slice(depth + 1)
        const [next] = rest
        // A change to one container must not add a second of that name to `extraContainers`.
        if (typeof next === 'object' && rest.length > 1 && key !== 'env' && readField(value, [next]) === undefined)
          continue
        const same = dequal(value, readField(object, keys.slice(0, depth + 1))) ? 4 : 2
        if (next === undefined) {
          if (value === null || typeof value === typeof (after ?? current) || same === 4) add([], same)
        } else if (key === 'env' && isRecord(value) && typeof next === 'object') {
          add([String(next.is)], 2, rest.length > 1 ? after : at(after, ['value']))
        } else if (value === null || (typeof next === 'string' ? isRecord(value) : Array.isArray(value)))
          add(rest, same)
      }
      if (typeof value === 'object' || typeof current === 'object' || current === undefined) {
        if (last === 'image' && value === null && /tag$/i.test(name)) add([], 0)
      } else if (String(value) === String(current)) add([], 0)
      else if (typeof value === 'string' && typeof current === 'string') {
        if (
          value.length > 0
            ? current.includes(value) && (value.length > 3 || /tag/i.test(name))
            : last === 'image' && /tag$/i.test(name)
        )
          add([], 0)
      }
    }
    const ranked = found.sort((a, b) => b.score - a.score)
    return ranked.filter((one, index) => ranked.findIndex(({ keys: other }) => dequal(other, one.keys)) === index)
  }

  /** Reads off which markers reached a field, and what each must be for the field to be as wanted. */
  private solve(
    markers: Map<string, Assignment>,
    object: KubeObject,
    marked: KubeObject,
    change: FieldChange,
  ): Assignment[] {
    const text = String(readField(marked, change.keys))
    const whole = markers.get(text)
    if (whole) return [{ keys: whole.keys, after: change.after }]
    const parts = text.split(/(7\d\d\.70\.7)/)
    const used = parts.filter((_, index) => index % 2 === 1).map((marker) => markers.get(marker))
    if (used.length === 0 || used.includes(undefined) || typeof change.after !== 'string') return []
    const pattern = parts.map((part, index) =>
      index % 2 === 0 ? escapeRegExp(part) : parts[index - 1]!.endsWith(':') ? '([^/]+?)' : '(.+?)',
    )
    const [old, wanted] = [readField(object, change.keys), change.after].map((value) =>
      new RegExp(`^${pattern.join('')}$`).exec(String(value)),
    )
    if (!wanted) return []
    return used.flatMap((one, index) =>
      old?.[index + 1] === wanted[index + 1] ? [] : [{ keys: one!.keys, after: wanted[index + 1] }],
    )
  }

  /** For each change, the values to set, by one render if the markers do not break the chart. */
  private async trace(
    object: KubeObject,
    changes: FieldChange[],
    guesses: Assignment[],
    probe: Probe,
  ): Promise<Assignment[][]> {
    const markers = new Map<string, Assignment>()
    let values = this.merged(this.draft)
    let overlay = {}
    for (const guess of guesses) {
      const old = readField(values, guess.keys)
      const isScalar = [old, guess.after].every((value) => ['string', 'number', 'undefined'].includes(typeof value))
      if (!isScalar || [...markers.values()].some(({ keys }) => dequal(keys, guess.keys))) continue
      // Shaped like a version, since charts compare their image's tag with one.
      const marker = typeof (old ?? guess.after) === 'number' ? 700 + markers.size : `${700 + markers.size}.70.7`
      markers.set(String(marker), guess)
      const write = toWrite(values, { keys: guess.keys, after: marker })!
      values = put(values, write.path, write.value)
      overlay = put(overlay, upToList(guess.keys), at(values, upToList(guess.keys)))
    }
    const marked =
      markers.size === 0
        ? undefined
        : await probe(overlay).catch((error: unknown) => (isProblem(error) ? undefined : Promise.reject(error)))
    if (marked) return changes.map((change) => this.solve(markers, object, marked, change))
    // One of the markers broke the chart. The likelier half may do without it.
    return guesses.length > 1 && markers.size > 1
      ? this.trace(object, changes, guesses.slice(0, guesses.length >> 1), probe)
      : changes.map(() => [])
  }

  /** A new tag where markers cannot tell: the chart checks its version, or pins a digest that must go with it. */
  private guessImage(object: KubeObject, { keys, after }: FieldChange): Assignment[][] {
    if (keys.at(-1) !== 'image' || typeof after !== 'string') return []
    const [old, wanted] = [parseImage(String(readField(object, keys))), parseImage(after)]
    if (old.name !== wanted.name) return []
    const values = this.merged(this.draft)
    return this.nodes
      .filter(([path, value]) => path.at(-1) === 'tag' && (!value || String(value) === old.newTag))
      .map(([path, value]) => ({ path, score: this.score(path, object, keys) + (value ? 4 : 0) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, 2)
      .map(({ path }) => {
        const digest = [...path.slice(0, -1), 'digest']
        const moves = old.digest !== wanted.digest && (old.digest ?? '') === (at(values, digest) ?? '')
        return [{ keys: path, after: wanted.newTag }, ...(moves ? [{ keys: digest, after: wanted.digest ?? '' }] : [])]
      })
  }

  /** A Service's type without the defaults that it wakes. What a user's own values say is never cleared. */
  private withoutDefaults(object: KubeObject, change: FieldChange, [type]: Assignment[]): Assignment[][] {
    if (object.kind !== 'Service' || change.keys.join() !== 'spec,type' || !type) return []
    const cleared = TYPE_DEFAULTS.map((name) => [...upToList(type.keys).slice(0, -1), name])
      .filter((path) => at(this.defaults, path))
      .filter((path) => this.input.layers.every((open) => at(this.readLayer(open, this.draft), path) === undefined))
      .map((keys) => ({ keys }))
    return [...cleared.map((one) => [type, one]), ...(cleared.length > 1 ? [[type, ...cleared]] : [])]
  }

  private async findValues(object: KubeObject, changes: FieldChange[], probe: Probe): Promise<Assignment[][][]> {
    const guesses = changes.map((change) => this.guess(object, change))
    const byRank = guesses.flatMap((list) => [...list.entries()]).sort(([a], [b]) => a - b)
    const traced = await this.trace(
      object,
      changes,
      byRank.slice(0, MAX_MARKERS).map(([, guess]) => guess),
      probe,
    )
    // A text that merely holds a value must not be written into that value whole.
    const isWhole = (guess: Assignment, { keys }: FieldChange): boolean => {
      const value = readField(this.merged(this.draft), guess.keys)
      return (
        typeof guess.after !== 'string' ||
        String(value ?? '') === String(readField(object, keys) ?? '') ||
        guess.keys.at(-1) === keys.at(-1)
      )
    }
    return changes.map((change, index) => [
      ...(traced[index]!.length > 0 ? [traced[index]!] : this.guessImage(object, change)),
      ...this.withoutDefaults(object, change, traced[index]!),
      ...guesses[index]!.slice(0, traced[index]!.length > 0 ? 2 : MAX_GUESSES)
        .filter((guess) => isWhole(guess, change))
        .map((guess) => [guess]),
    ])
  }

  async changeCandidates(object: KubeObject, changes: FieldChange[], probe: Probe): Promise<Candidate[][]> {
    const found = await this.findValues(object, changes, probe)
    const own = this.findExtra(object)
    return changes.map((change, index) => [
      ...(own ? this.toCandidates([{ keys: [...own, ...change.keys], after: change.after }]) : []),
      ...found[index]!.flatMap((assignments) => this.toCandidates(assignments)),
      ...this.editTemplate(object, (draft, place) => place.write(draft, [], applyChanges(place.read(draft), [change]))),
    ])
  }

  private findSwitches(object: KubeObject, state: boolean): Path[] {
    const topic = SWITCHES[object.kind] ?? new RegExp(escapeRegExp(object.kind), 'i')
    return this.nodes
      .filter(
        ([path, value]) =>
          Boolean(value) === state &&
          /^(enabled|create)$/.test(String(path.at(-1))) &&
          topic.test(path.slice(-3).join('.')),
      )
      .map(([path]) => path)
      .sort((a, b) => this.score(b, object, []) - this.score(a, object, []))
      .slice(0, 3)
  }

  private findExtra({ kind, metadata }: KubeObject): Path | undefined {
    const isIt = (value: unknown): boolean =>
      at(value, ['kind']) === kind && at(value, ['metadata', 'name']) === metadata.name
    return this.nodes.find(([path, value]) => EXTRA_OBJECTS.test(String(path[0])) && isIt(value))?.[0]
  }

  private templatePath(object: KubeObject): string {
    return posix.join(this.input.home?.folder ?? '', 'templates', manifestFileName(object))
  }

  /** A template that is just this object, as `createCandidates` writes it. */
  private editTemplate(object: KubeObject, edit: (draft: Draft, place: Place) => Draft): Candidate[] {
    const checkout = this.input.home?.checkout
    const content = checkout && this.draft.bytes(checkout, this.templatePath(object))
    return content && !content.includes('{{')
      ? [(draft) => edit(draft, inFile(checkout, this.templatePath(object)))]
      : []
  }

  /** The chart's own switch and values for such an object; else its list of extra objects; else a new template. */
  createCandidates(manifest: KubeObject, probeWith: (draft: Draft) => Probe): Candidate[] {
    const switches = this.findSwitches(manifest, false).flatMap((keys) =>
      this.toCandidates([{ keys, after: true }]).slice(0, 1),
    )
    const switchOn = switches.map((turnOn): Candidate => async (start) => {
      let draft = await turnOn(start)
      const made = await probeWith(draft)({})
      if (!made) return start
      const search = new ValueSearch(this.input, this.chart, draft)
      const changes = diffValues(made, manifest).filter(({ keys }) => keys[0] === 'spec')
      for (const [index, [assignments]] of (await search.findValues(made, changes, probeWith(draft))).entries()) {
        const edited = assignments && (await search.toCandidates(assignments)[0]?.(draft))
        if (edited && isMade(await probeWith(edited)({}), changes[index]!)) draft = edited
      }
      return draft
    })
    // Helm would run {{ }} in either as a template.
    if (JSON.stringify(manifest).includes('{{')) return switchOn
    const extras = this.nodes
      .filter(([path, value]) => path.length === 1 && EXTRA_OBJECTS.test(String(path[0])) && !isRecord(value))
      .flatMap(([path, value]) =>
        this.toCandidates([{ keys: path, after: [...(Array.isArray(value) ? value : []), manifest] }]),
      )
    const checkout = this.input.home?.checkout
    const path = this.templatePath(manifest)
    const template: Candidate[] =
      checkout && !this.draft.bytes(checkout, path)
        ? [(draft) => draft.withFile(checkout, path, formatYaml(manifest))]
        : []
    return [...switchOn, ...extras, ...template]
  }

  deleteCandidates(object: KubeObject): Candidate[] {
    const own = this.findExtra(object)
    return [
      ...(own ? this.toCandidates([{ keys: own }]) : []),
      ...this.findSwitches(object, true).flatMap((keys) => this.toCandidates([{ keys, after: false }])),
      ...this.editTemplate(object, (draft) =>
        draft.withFile(this.input.home!.checkout, this.templatePath(object), undefined),
      ),
    ]
  }
}
