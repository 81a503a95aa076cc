import { isUtf8 } from 'node:buffer'
import { posix } from 'node:path'
import { at, type Path, put } from '@/lib/core/features/sources/field-changes'
import { isKind, SECRET } from '@/lib/core/model/kinds'
import { type KubeObject, nameOf } from '@/lib/core/model/objects'
import { isRecord, pointerKeys } from '@/lib/core/model/pointer'
import { errorMessage } from '@/lib/core/model/problem'
import { objectKey, refusal, type Setting } from '@/lib/core/model/source'
import { type Checkout, pinned } from './checkout'
import { editYaml, readYaml } from './yaml-text'

export interface DraftFile {
  checkout: Checkout
  path: string
  /** Absent if the file is deleted. */
  content?: Buffer
}

/** Edits that are being tried: to files, and to the objects that builds take settings from. It is never changed. */
export class Draft {
  constructor(
    readonly files: readonly DraftFile[] = [],
    readonly objects: ReadonlyMap<string, { before: KubeObject; after: KubeObject }> = new Map(),
  ) {}

  /** Undefined if there is no such file. */
  bytes(checkout: Checkout, path: string): Buffer | undefined {
    const edited = this.files.find((file) => file.checkout === checkout && file.path === path)
    const content = edited ? edited.content : checkout.files.get(path)
    if (content === null)
      throw refusal('unsafe-path', `${path} is a link, a submodule, an image or over 8 MiB, so it is not read.`)
    return content
  }

  text(checkout: Checkout, path: string): string {
    const content = this.bytes(checkout, path)
    if (!content) throw refusal('missing-file', `${path} is not in ${checkout.repository.url}.`)
    if (!isUtf8(content)) throw refusal('bad-yaml', `${path} is not UTF-8 text.`)
    return content.toString()
  }

  documents(checkout: Checkout, path: string): unknown[] {
    const text = this.text(checkout, path)
    try {
      return readYaml(text)
    } catch (error) {
      throw refusal('bad-yaml', `${path}: ${errorMessage(error)}`)
    }
  }

  /** Every file below a folder. */
  list(checkout: Checkout, folder: string): string[] {
    const isBelow = (path: string): boolean => folder === '.' || path.startsWith(`${folder}/`)
    const paths = new Set([...checkout.files.keys()].filter(isBelow))
    for (const { path, content } of this.files.filter((file) => file.checkout === checkout && isBelow(file.path))) {
      if (content) paths.add(path)
      else paths.delete(path)
    }
    return [...paths].sort()
  }

  withFile(checkout: Checkout, path: string, text: string | undefined): Draft {
    if (!checkout.branch) throw pinned(checkout.repository, checkout.commit.slice(0, 7))
    if (this.bytes(checkout, path) && this.documents(checkout, path).some(isEncrypted)) throw encrypted(path)
    const others = this.files.filter((file) => file.checkout !== checkout || file.path !== path)
    const content = text === undefined ? undefined : Buffer.from(text)
    const isSame = text === checkout.files.get(path)?.toString()
    return new Draft(isSame ? others : [...others, { checkout, path, content }], this.objects)
  }

  object(object: KubeObject): KubeObject {
    return this.objects.get(objectKey(object))?.after ?? object
  }

  withObject(before: KubeObject, after: KubeObject): Draft {
    return new Draft(this.files, new Map(this.objects).set(objectKey(before), { before, after }))
  }
}

export function isEncrypted(document: unknown): boolean {
  return at(document, ['sops', 'mac']) !== undefined
}

export function encrypted(what: string): Error {
  return refusal('encrypted', `${what} is encrypted with SOPS, and Trimtab holds no key.`)
}

/** A path from the repository's root. */
export function resolvePath(...parts: string[]): string {
  const path = posix.join('.', ...parts).replace(/\/$/, '')
  if (path === '..' || path.startsWith('../'))
    throw refusal('unsafe-path', `${parts.at(-1)} leads out of the repository.`)
  return path
}

/** Somewhere that holds YAML values, be it a file, an object in the cluster, or text inside either. */
export interface Place {
  read(draft: Draft): unknown
  write(draft: Draft, path: Path, value: unknown): Draft
}

/** One way to make a change. Only a render can tell whether it does. */
export interface Candidate {
  (draft: Draft): Draft | Promise<Draft>
  /** Shared by candidates that write the same values in different places, and so render alike in their own app. */
  alike?: object
}

export function inFile(checkout: Checkout, file: string, document = 0): Place {
  return {
    read: (draft) => draft.documents(checkout, file)[document],
    write: (draft, path, value) =>
      draft.withFile(checkout, file, editYaml(draft.text(checkout, file), document, path, value)),
  }
}

/** A setting that a file in Git has taken over from its object. */
export interface MovedSetting extends Setting {
  place?: Place
}

export function inSetting({ object, path: base, place }: MovedSetting): Place {
  if (place) return place
  const keys = pointerKeys(base)
  if (!isKind(object, SECRET)) {
    return {
      read: (draft) => at(draft.object(object), keys),
      write: (draft, path, value) => draft.withObject(object, put(draft.object(object), [...keys, ...path], value)),
    }
  }
  const decode = (value: unknown): unknown =>
    isRecord(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item)]))
      : value && Buffer.from(String(value), 'base64').toString()
  return {
    read: () => decode(at(object, keys)),
    write() {
      throw refusal('secret', `The value comes from ${nameOf(object)}, and Trimtab writes no Secret to a source.`)
    },
  }
}

export function below(place: Place, ...keys: Path): Place {
  return {
    read: (draft) => at(place.read(draft), keys),
    write: (draft, path, value) => place.write(draft, [...keys, ...path], value),
  }
}

/** The YAML inside a string, such as an inline patch. */
export function inText(place: Place, document = 0): Place {
  const text = (draft: Draft): string => String(place.read(draft) ?? '')
  return {
    read: (draft) => readYaml(text(draft))[document],
    write: (draft, path, value) => place.write(draft, [], editYaml(text(draft), document, path, value)),
  }
}

export function readList(place: Place, draft: Draft, ...keys: Path): unknown[] {
  const list = at(place.read(draft), keys)
  return Array.isArray(list) ? list : []
}

export function append(place: Place, draft: Draft, key: string, item: unknown): Draft {
  return place.write(draft, [key, readList(place, draft, key).length], item)
}
