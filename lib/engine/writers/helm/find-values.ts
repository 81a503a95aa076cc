import { dequal } from 'dequal'
import { at, type FieldChange, type Key, put, readField, toWrite } from '@/lib/core/features/sources/field-changes'
import type { KubeObject } from '@/lib/core/model/objects'
import { isRecord } from '@/lib/core/model/pointer'
import { isProblem } from '@/lib/core/model/problem'
import { parseImage } from '@/lib/engine/writers/git/kustomization'
import { type Assignment, type ChartValues, upToList } from './chart-values'

// Finds the value behind a field without understanding the chart: put a marker in each likely value, render, and see
// which one arrives. Where no marker can tell, the likeliest values are tried one by one.

/** The object as the chart renders it with these values on top. */
export type Probe = (values: object) => Promise<KubeObject | undefined>

const MAX_MARKERS = 150
const MAX_GUESSES = 5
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

function words(...texts: unknown[]): string[] {
  return texts.flatMap(
    (text) =>
      String(text)
        .replace(/([a-z])([A-Z])/g, '$1 $2')
        .toLowerCase()
        .match(/[a-z]+/g) ?? [],
  )
}

export function escapeRegExp(text: string): string {
  return text.replace(/[^\w]/g, '\\$&')
}

/** Higher for a value whose path shares words with the object, and lower for each word that it does not. */
export function score(path: Key[], object: KubeObject, keys: Key[]): number {
  const { kind, metadata } = object
  const known = new Set(words(kind, metadata.name, ...keys.map((key) => (typeof key === 'object' ? key.is : key))))
  return words(...path.filter((key) => typeof key === 'string')).reduce(
    (sum, word) => sum + (known.has(word) ? 1 : -0.6),
    0,
  )
}

/** The values that may be behind a field, the likeliest first. */
function guessValues(values: ChartValues, object: KubeObject, change: FieldChange): Assignment[] {
  const { keys, after } = change
  const current = readField(object, keys)
  const last = keys.at(-1)
  const found: (Assignment & { score: number })[] = []
  for (const [path, value] of values.nodes) {
    const name = String(path.at(-1))
    const add = (rest: Key[], bonus: number, wanted = after): void =>
      void found.push({ keys: [...path, ...rest], after: wanted, score: bonus + score(path, object, keys) })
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
      } else if (value === null || (typeof next === 'string' ? isRecord(value) : Array.isArray(value))) add(rest, same)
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
function solve(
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
async function trace(
  values: ChartValues,
  object: KubeObject,
  changes: FieldChange[],
  guesses: Assignment[],
  probe: Probe,
): Promise<Assignment[][]> {
  const markers = new Map<string, Assignment>()
  let tried = values.current
  let overlay = {}
  for (const guess of guesses) {
    const old = readField(tried, guess.keys)
    const isScalar = [old, guess.after].every((value) => ['string', 'number', 'undefined'].includes(typeof value))
    if (!isScalar || [...markers.values()].some(({ keys }) => dequal(keys, guess.keys))) continue
    // Shaped like a version, since charts compare their image's tag with one.
    const marker = typeof (old ?? guess.after) === 'number' ? 700 + markers.size : `${700 + markers.size}.70.7`
    markers.set(String(marker), guess)
    const write = toWrite(tried, { keys: guess.keys, after: marker })!
    tried = put(tried, write.path, write.value)
    overlay = put(overlay, upToList(guess.keys), at(tried, upToList(guess.keys)))
  }
  const marked =
    markers.size === 0
      ? undefined
      : await probe(overlay).catch((error: unknown) => (isProblem(error) ? undefined : Promise.reject(error)))
  if (marked) return changes.map((change) => solve(markers, object, marked, change))
  // One of the markers broke the chart. The likelier half may do without it.
  return guesses.length > 1 && markers.size > 1
    ? trace(values, object, changes, guesses.slice(0, guesses.length >> 1), probe)
    : changes.map(() => [])
}

/** A new tag where markers cannot tell: the chart checks its version, or pins a digest that must go with it. */
function guessImage(values: ChartValues, object: KubeObject, { keys, after }: FieldChange): Assignment[][] {
  if (keys.at(-1) !== 'image' || typeof after !== 'string') return []
  const [old, wanted] = [parseImage(String(readField(object, keys))), parseImage(after)]
  if (old.name !== wanted.name) return []
  return values.nodes
    .filter(([path, value]) => path.at(-1) === 'tag' && (!value || String(value) === old.newTag))
    .map(([path, value]) => ({ path, score: score(path, object, keys) + (value ? 4 : 0) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, 2)
    .map(({ path }) => {
      const digest = [...path.slice(0, -1), 'digest']
      const moves = old.digest !== wanted.digest && (old.digest ?? '') === (at(values.current, digest) ?? '')
      return [{ keys: path, after: wanted.newTag }, ...(moves ? [{ keys: digest, after: wanted.digest ?? '' }] : [])]
    })
}

/** A Service's type without the defaults that it wakes. What a user's own values say is never cleared. */
function withoutDefaults(
  values: ChartValues,
  object: KubeObject,
  change: FieldChange,
  [type]: Assignment[],
): Assignment[][] {
  if (object.kind !== 'Service' || change.keys.join() !== 'spec,type' || !type) return []
  const cleared = TYPE_DEFAULTS.map((name) => [...upToList(type.keys).slice(0, -1), name])
    .filter((path) => at(values.defaults, path))
    .filter((path) => !values.isGiven(path))
    .map((keys) => ({ keys }))
  return [...cleared.map((one) => [type, one]), ...(cleared.length > 1 ? [[type, ...cleared]] : [])]
}

/** For each change, the ways to make it, the likeliest first. */
export async function findValues(
  values: ChartValues,
  object: KubeObject,
  changes: FieldChange[],
  probe: Probe,
): Promise<Assignment[][][]> {
  const guesses = changes.map((change) => guessValues(values, object, change))
  const byRank = guesses.flatMap((list) => [...list.entries()]).sort(([a], [b]) => a - b)
  const traced = await trace(
    values,
    object,
    changes,
    byRank.slice(0, MAX_MARKERS).map(([, guess]) => guess),
    probe,
  )
  // A text that merely holds a value must not be written into that value whole.
  const isWhole = (guess: Assignment, { keys }: FieldChange): boolean => {
    const value = readField(values.current, guess.keys)
    return (
      typeof guess.after !== 'string' ||
      String(value ?? '') === String(readField(object, keys) ?? '') ||
      guess.keys.at(-1) === keys.at(-1)
    )
  }
  return changes.map((change, index) => [
    ...(traced[index]!.length > 0 ? [traced[index]!] : guessImage(values, object, change)),
    ...withoutDefaults(values, object, change, traced[index]!),
    ...guesses[index]!.slice(0, traced[index]!.length > 0 ? 2 : MAX_GUESSES)
      .filter((guess) => isWhole(guess, change))
      .map((guess) => [guess]),
  ])
}
