import { posix } from 'node:path'
import {
  at,
  type FieldChange,
  follow,
  isEmpty,
  put,
  readField,
  toWrite,
} from '@/lib/core/features/sources/field-changes'
import { kindOf } from '@/lib/core/model/kinds'
import type { KubeObject } from '@/lib/core/model/objects'
import { pointer, pointerKeys } from '@/lib/core/model/pointer'
import { isWithin, type Setting } from '@/lib/core/model/source'
import { formatYaml } from '@/lib/core/model/yaml'
import {
  append,
  below,
  type Candidate,
  type Draft,
  inFile,
  inSetting,
  inText,
  type Place,
  readList,
  resolvePath,
} from './draft'
import { type Image, parseImage, VARIABLE } from './kustomization'
import { type OpenFolder, readFolder } from './render'
import { readYaml, removeDocument } from './yaml-text'

// Ways to make a change in plain manifests or a kustomize folder, narrowest first.

/** The lists that a strategic merge patch merges by name. */
const MERGED_BY_NAME = ['containers', 'initContainers', 'env', 'volumes']

/** A file may know an object without the prefixes and suffixes that its overlays add. */
function mayBe(document: unknown, object: KubeObject): boolean {
  const name = at(document, ['metadata', 'name'])
  return (
    at(document, ['kind']) === object.kind &&
    typeof name === 'string' &&
    (object.metadata.name.includes(name) || name.includes('${'))
  )
}

function mayTarget(target: unknown, object: KubeObject): boolean {
  const [kind = object.kind, name = ''] = [at(target, ['kind']), at(target, ['name'])]
  return kind === object.kind && (/[^\w.-]/.test(String(name)) || object.metadata.name.includes(String(name)))
}

function isImage({ keys, after }: FieldChange): boolean {
  return keys.at(-1) === 'image' && typeof after === 'string'
}

function isCount({ keys, after }: FieldChange): boolean {
  return keys.join() === 'spec,replicas' && typeof after === 'number'
}

function writeChange(place: Place, change: FieldChange): Candidate {
  return (draft) => {
    const write = toWrite(place.read(draft), change)
    return write ? place.write(draft, write.path, write.value) : draft
  }
}

/** A patch that holds the change alone can only say it if the lists on its way are merged by name. */
function canMerge(object: KubeObject, { keys, after }: FieldChange): boolean {
  const merges = ['apps', 'batch'].includes(kindOf(object).group)
  const isMerged = (index: number): boolean => merges && MERGED_BY_NAME.includes(String(keys[index - 1]))
  return after !== undefined && keys.every((key, index) => typeof key === 'string' || isMerged(index))
}

class Search {
  constructor(
    private readonly draft: Draft,
    private readonly object: KubeObject,
    private readonly change: FieldChange,
    private readonly variables: Setting[] = [],
  ) {}

  /** Where a document already says something on the field: through its variable, or else in place. */
  inDocument(place: Place, change = this.change): Candidate[] {
    const written = readField(place.read(this.draft), change.keys)
    if (written === undefined) return []
    const uses = typeof written === 'string' ? [...written.matchAll(VARIABLE)] : []
    if (uses.length === 0 || this.variables.length === 0) return [writeChange(place, change)]
    const wanted = String(change.after)
    const last = uses.at(-1)!
    const [head, tail] = [String(written).slice(0, last.index), String(written).slice(last.index + last[0].length)]
    const start = uses.length > 1 ? wanted.lastIndexOf(head.at(-1)!) + 1 : head.length
    const maps = this.variables.map(inSetting).reverse()
    const holding = maps.find((map) => at(map.read(this.draft), [last[2]!]) !== undefined) ?? maps[0]!
    const setVariable: Candidate = (draft) =>
      holding.write(draft, [last[2]!], wanted.slice(start, wanted.length - tail.length))
    // Writing over a whole text would put its variables' values in the file.
    return wanted.includes('\n') ? [] : [setVariable, writeChange(place, change)]
  }

  /** The documents of a kustomization's patches that may be aimed at the object, the last first. */
  listPatches(kustomization: Place, openFile?: (name: string) => Place[]): Place[] {
    return ['patchesStrategicMerge', 'patches', 'patchesJson6902']
      .flatMap((key) =>
        readList(kustomization, this.draft, key).flatMap((entry, index) => {
          const text = typeof entry === 'string' ? entry : at(entry, ['patch'])
          const file = typeof entry === 'string' && !entry.includes('\n') ? entry : at(entry, ['path'])
          const holder = below(kustomization, key, index, ...(typeof entry === 'string' ? [] : ['patch']))
          const places = file
            ? (openFile?.(String(file)) ?? [])
            : readYaml(String(text ?? '')).map((_, document) => inText(holder, document))
          const target = at(entry, ['target'])
          return places.filter((place) =>
            target ? mayTarget(target, this.object) : mayBe(place.read(this.draft), this.object),
          )
        }),
      )
      .reverse()
  }

  inPatch(place: Place): Candidate[] {
    const patch = place.read(this.draft)
    if (!Array.isArray(patch)) return this.inDocument(place)
    const { keys, after } = this.change
    const { path } = follow(this.object, keys)
    return [...patch.entries()].reverse().flatMap(([index, operation]) => {
      const own = pointerKeys(String(at(operation, ['path'])))
      const reaches = own.length <= path.length && own.every((key, depth) => key === String(path[depth]) || key === '-')
      if (!reaches || at(operation, ['value']) === undefined) return []
      const inner = { ...this.change, keys: ['value', ...keys.slice(own.length)] }
      if (after === undefined && own.length === keys.length)
        return [(draft: Draft) => place.write(draft, [index], undefined)]
      const found = this.inDocument(below(place, index), inner)
      return found.length > 0 ? found : [writeChange(below(place, index), inner)]
    })
  }

  /** A kustomization's `replicas` and `images` entries. */
  inTransformers(kustomization: Place): Candidate[] {
    const { draft, object, change } = this
    const counts = readList(kustomization, draft, 'replicas').flatMap((entry, index): Candidate[] => {
      if (change.keys.join() !== 'spec,replicas' || !object.metadata.name.includes(String(at(entry, ['name']))))
        return []
      return [
        (next) => kustomization.write(next, ['replicas', index, ...(isCount(change) ? ['count'] : [])], change.after),
      ]
    })
    if (!isImage(change)) return counts
    const [old, wanted] = [parseImage(String(readField(object, change.keys))), parseImage(String(change.after))]
    return readList(kustomization, draft, 'images').flatMap((entry, index): Candidate[] => {
      const place = below(kustomization, 'images', index)
      if (typeof entry === 'string') {
        const [name = '', next = name] = entry.split('=')
        const from = entry.includes('=') || wanted.name !== old.name ? `${parseImage(name).name}=` : ''
        return parseImage(next).name === old.name ? [(edited) => place.write(edited, [], from + change.after)] : []
      }
      const { name, newName } = entry as Image
      if ((newName ?? name) !== old.name) return []
      const renamed = newName || wanted.name !== name ? wanted.name : undefined
      return [
        ...(wanted.name === old.name ? this.inDocument(place, { keys: ['newTag'], after: wanted.newTag }) : []),
        (edited) => place.write(edited, [], { name, newName: renamed, newTag: wanted.newTag, digest: wanted.digest }),
      ]
    })
  }

  inKustomization(kustomization: Place, openFile?: (name: string) => Place[]): Candidate[] {
    return [
      ...this.inTransformers(kustomization),
      ...this.listPatches(kustomization, openFile).flatMap((place) => this.inPatch(place)),
    ]
  }

  /** New entries for an overlay, in which the object is called `name`. */
  addTo(overlay: Place, name: string, openFile: (name: string) => Place[]): Candidate[] {
    const { object, change } = this
    const { apiVersion, kind } = object
    const candidates: Candidate[] = []
    if (isCount(change)) candidates.push((draft) => append(overlay, draft, 'replicas', { name, count: change.after }))
    if (isImage(change)) {
      const old = parseImage(String(readField(object, change.keys))).name
      const { name: newName, ...version } = parseImage(String(change.after))
      candidates.push((draft) =>
        append(overlay, draft, 'images', { name: old, ...(newName !== old && { newName }), ...version }),
      )
    }
    // Looked up as each is tried, so that several fields share the patch that the first one made.
    const addPatch =
      (fits: (patch: unknown) => boolean, extend: (place: Place) => Candidate, entry: object): Candidate =>
      (draft) => {
        const own = new Search(draft, object, change)
          .listPatches(overlay, openFile)
          .find((place) => fits(place.read(draft)))
        return own ? extend(own)(draft) : append(overlay, draft, 'patches', entry)
      }
    if (canMerge(object, change)) {
      const patch = { apiVersion, kind, metadata: { name } }
      const { path, value } = toWrite(patch, change)!
      const entry = { target: { kind, name }, patch: formatYaml(put(patch, path, value)) }
      candidates.push(
        addPatch(
          (own) => mayBe(own, object),
          (own) => writeChange(own, change),
          entry,
        ),
      )
    }
    const write = toWrite(object, change)
    if (!write) return candidates
    const exists = readField(object, change.keys) !== undefined
    const op = write.value === undefined ? 'remove' : exists ? 'replace' : 'add'
    const operation = { op, path: pointer(...write.path), value: write.value }
    return [
      ...candidates,
      (draft) => append(overlay, draft, 'patches', { target: { kind, name }, patch: formatYaml([operation]) }),
    ]
  }
}

interface Manifest {
  file: string
  index: number
  name: string
  place: Place
  /** Its place in a List. */
  item?: number
}

/** The documents that may be the object, the likeliest first. */
function findManifests({ checkout }: OpenFolder, files: string[], draft: Draft, object: KubeObject): Manifest[] {
  const found = files.flatMap((file) =>
    draft.documents(checkout, file).flatMap((_, index) => {
      const whole = inFile(checkout, file, index)
      const items = readList(whole, draft, 'items').map((__, item) => ({ place: below(whole, 'items', item), item }))
      return [{ place: whole }, ...items]
        .filter(({ place }) => mayBe(place.read(draft), object))
        .map((one) => ({ ...one, file, index, name: String(at(one.place.read(draft), ['metadata', 'name'])) }))
    }),
  )
  return found.sort((a, b) => b.name.length - a.name.length)
}

function isOwn({ folder }: OpenFolder, file: string): boolean {
  return folder === '.' || isWithin(file, folder)
}

export function settingCandidates(
  settings: Setting[],
  draft: Draft,
  object: KubeObject,
  change: FieldChange,
): Candidate[] {
  return settings.flatMap((setting) => new Search(draft, object, change).inKustomization(inSetting(setting)))
}

/** `object` is as the draft renders it. */
export function changeCandidates(open: OpenFolder, draft: Draft, object: KubeObject, change: FieldChange): Candidate[] {
  const { checkout, build } = open
  const { root, kustomizations, manifests, files } = readFolder(open, draft)
  const search = new Search(draft, object, change, build.variables)
  const openBeside = (kustomization: string) => (name: string) => {
    const file = resolvePath(posix.dirname(kustomization), name)
    return draft.documents(checkout, file).map((_, index) => inFile(checkout, file, index))
  }
  const documents = findManifests(open, manifests, draft, object)
  const current = readField(object, change.keys)
  const existing = (own: boolean): Candidate[] => [
    ...kustomizations
      .filter((file) => isOwn(open, file) === own)
      .flatMap((file) => search.inKustomization(inFile(checkout, file), openBeside(file))),
    ...documents
      .filter(({ file }) => isOwn(open, file) === own)
      .flatMap(({ place }) =>
        readField(place.read(draft), change.keys) === undefined
          ? [writeChange(place, change)]
          : search.inDocument(place),
      ),
    // A generated ConfigMap's key is a whole file.
    ...[...files]
      .filter(
        ([file, content]) => isOwn(open, file) === own && object.kind === 'ConfigMap' && String(content) === current,
      )
      .map(
        ([file]): Candidate =>
          (next) =>
            next.withFile(checkout, file, String(change.after)),
      ),
  ]
  const name = documents.find((one) => !one.name.includes('${'))?.name ?? object.metadata.name
  return [
    ...(open.tool === 'kustomize' && build.overrides
      ? settingCandidates([build.overrides], draft, object, change)
      : []),
    ...existing(true),
    ...(root ? search.addTo(inFile(checkout, root), name, openBeside(root)) : []),
    ...existing(false),
  ]
}

export function manifestFileName({ kind, metadata }: KubeObject): string {
  return `${metadata.name}-${kind}.yaml`.toLowerCase().replace(/[^\w.-]/g, '-')
}

export function createCandidates(open: OpenFolder, draft: Draft, manifest: KubeObject): Candidate[] {
  const { checkout, folder } = open
  const { root, files } = readFolder(open, draft)
  const amended: unknown = root && JSON.parse(String(files.get(root)))
  const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map((key) => String(at(amended, [key]) ?? ''))
  const { name } = manifest.metadata
  const bare =
    name.startsWith(prefix) && name.endsWith(suffix) ? name.slice(prefix.length, name.length - suffix.length) : name
  const written = put(manifest, ['metadata', 'name'], bare)
  const taken = (path: string): boolean => draft.list(checkout, folder).includes(posix.join(folder, path))
  const file = [manifestFileName(written), `${manifest.metadata.namespace}-${manifestFileName(written)}`].find(
    (one) => !taken(one),
  )
  if (!file) return []
  const addFile = (next: Draft): Draft => next.withFile(checkout, posix.join(folder, file), formatYaml(written))
  if (!root) return [addFile]
  const overlay = inFile(checkout, root)
  // Undoing a delete takes its patch out again.
  const revivals = readList(overlay, draft, 'patches').flatMap((_, index): Candidate[] => {
    const patch = inText(below(overlay, 'patches', index, 'patch')).read(draft)
    return at(patch, ['$patch']) === 'delete' && mayBe(patch, manifest)
      ? [(next) => overlay.write(next, ['patches', index], undefined)]
      : []
  })
  return [...revivals, (next) => append(overlay, addFile(next), 'resources', file)]
}

export function deleteCandidates(open: OpenFolder, draft: Draft, object: KubeObject): Candidate[] {
  const { checkout } = open
  const { root, kustomizations, manifests } = readFolder(open, draft)
  const documents = findManifests(open, manifests, draft, object)
  const remove =
    ({ file, index, item }: Manifest): Candidate =>
    (next) => {
      if (item !== undefined) return inFile(checkout, file, index).write(next, ['items', item], undefined)
      const text = removeDocument(next.text(checkout, file), index)
      if (!isEmpty(readYaml(text))) return next.withFile(checkout, file, text)
      return kustomizations.reduce(
        (edited, kustomization) => {
          const place = inFile(checkout, kustomization)
          const entry = readList(place, edited, 'resources').findIndex(
            (name) => resolvePath(posix.dirname(kustomization), String(name)) === file,
          )
          return entry < 0 ? edited : place.write(edited, ['resources', entry], undefined)
        },
        next.withFile(checkout, file, undefined),
      )
    }
  const { apiVersion, kind } = object
  const name = documents[0]?.name ?? object.metadata.name
  const entry = {
    target: { kind, name },
    patch: formatYaml({ $patch: 'delete', apiVersion, kind, metadata: { name } }),
  }
  return [
    ...documents.filter(({ file }) => isOwn(open, file)).map(remove),
    ...(root ? [(next: Draft) => append(inFile(checkout, root), next, 'patches', entry)] : []),
    ...documents.filter(({ file }) => !isOwn(open, file)).map(remove),
  ]
}
