import { posix } from 'node:path'
import {
  applyChanges,
  at,
  type FieldChange,
  isEmpty,
  type Key,
  type Path,
  put,
} from '@/lib/core/features/sources/field-changes'
import { isRecord } from '@/lib/core/model/pointer'
import { refusal } from '@/lib/core/model/source'
import type { Files } from '@/lib/engine/programs/run'
import { type Candidate, type Draft, inFile, inSetting, inText, type Place } from '@/lib/engine/writers/git/draft'
import { readYaml } from '@/lib/engine/writers/git/yaml-text'
import { listDependencies, readChartFile } from './charts'
import { type ChartInput, type Layer, parseKey, readLayerText } from './template'

/** A change to the chart's values. */
export type Assignment = Pick<FieldChange, 'keys' | 'after'>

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

/** Helm merges maps and replaces lists, so a change inside a list is a write of the whole list. */
export function upToList(keys: Key[]): string[] {
  const list = keys.findIndex((key) => typeof key !== 'string')
  return (list < 0 ? keys : keys.slice(0, list)) as string[]
}

/** A chart's values as its layers give them, and the places where one can be written. */
export class ChartValues {
  readonly defaults: unknown
  /** All layers merged. */
  readonly current: unknown
  readonly nodes: [Path, unknown][]

  constructor(
    private readonly input: ChartInput,
    private readonly chart: Files,
    private readonly draft: Draft,
  ) {
    this.defaults = readDefaults(chart)
    this.current = this.merged(draft)
    this.nodes = listNodes(this.current)
  }

  /** Whether a layer above the chart's defaults sets it. */
  isGiven(path: Path): boolean {
    return this.input.layers.some((open) => at(this.readLayer(open, this.draft), path) !== undefined)
  }

  /** The nth candidate writes each value to its nth layer. */
  toCandidates(assignments: Assignment[]): Candidate[] {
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
}
