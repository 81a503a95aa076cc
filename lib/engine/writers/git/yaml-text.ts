import { dequal } from 'dequal'
import { LRUCache } from 'lru-cache'
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Pair,
  parseAllDocuments,
  type ParsedNode,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'
import { at, nest, type Path, put } from '@/lib/core/features/sources/field-changes'
import { isRecord } from '@/lib/core/model/pointer'
import { refusal } from '@/lib/core/model/source'
import { formatYaml, readLeniently } from '@/lib/core/model/yaml'

// Edits YAML and JSON as text. The parser only says where things are, so every other byte stays.

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed
type Item = Pair<ParsedNode, ParsedNode | null> | ParsedNode

const sizing = { sizeCalculation: (_: unknown, text: string) => text.length + 1 }
const trees = new LRUCache<string, Document.Parsed[]>({ maxSize: 1e6, ...sizing })
const values = new LRUCache<string, unknown[]>({ maxSize: 16e6, ...sizing })

function parse(text: string): Document.Parsed[] {
  const options = { uniqueKeys: false, resolveKnownTags: false, prettyErrors: false, logLevel: 'silent' as const }
  const documents = trees.get(text) ?? parseAllDocuments(text, options)
  const error = documents.flatMap(({ errors }) => errors)[0]
  if (error) throw refusal('bad-yaml', `Line ${text.slice(0, error.pos[0]).split('\n').length} is not valid YAML.`)
  trees.set(text, documents)
  return documents
}

/** Each document's value, null for an empty one. They are shared: never change them. */
export function readYaml(text: string): unknown[] {
  const found =
    values.get(text) ??
    parse(text).map((document) => {
      try {
        return readLeniently(document)
      } catch {
        throw refusal('bad-yaml', 'A document has a broken alias or key, or is too deep or too large.')
      }
    })
  values.set(text, found)
  return found
}

/** One edit of one text. */
class Editor {
  private readonly eol: string
  private readonly isJson: boolean

  constructor(private readonly text: string) {
    this.eol = text.includes('\r\n') ? '\r\n' : '\n'
    this.isJson = /^\s*[{[]\s*["{]/.test(text)
  }

  private splice(start: number, end: number, content = ''): string {
    return this.text.slice(0, start) + content.replaceAll('\n', this.eol) + this.text.slice(end)
  }

  private lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1 || (this.text.startsWith('\ufeff') ? 1 : 0)
  }

  private column(offset: number): number {
    return offset - this.lineStart(offset)
  }

  private lineEnd(offset: number): number {
    const found = this.text.indexOf(this.eol, offset)
    return found < 0 ? this.text.length : found
  }

  /** Where an item's content ends, before any comment that follows. */
  private end(item: Item): number {
    if (!isNode(item)) return this.end(item.value ?? item.key)
    if (isCollection(item) && !item.flow) return this.end(item.items.at(-1) as Item)
    return this.text.slice(0, item.range[1]).trimEnd().length
  }

  /** Where an item starts: at its key, or in a block list at its dash. */
  private start(parent: Collection, index: number): number {
    const item = parent.items[index]!
    if (!isNode(item)) return item.key.range[0]
    if (parent.flow) return item.range[0]
    if (index === 0) return parent.range[0]
    const from = this.lineEnd(this.end(parent.items[index - 1]!))
    return from + /^ *-/m.exec(this.text.slice(from))!.index + this.column(parent.range[0])
  }

  /** In the file's own indentation. */
  private block(value: unknown, column: number): string {
    const indentSeq = !/^( *)[\w.-]+:\r?\n\1- /m.test(this.text)
    const indent = /^[\w.-]+:\r?\n( {2,8})\w/m.exec(this.text)?.[1]!.length ?? 2
    return formatYaml(value, { indentSeq, indent })
      .replace(/\n$/, '')
      .replace(/\n(?=.)/g, `\n${' '.repeat(column)}`)
  }

  private inline(value: unknown, inFlow: boolean, old?: ParsedNode | null): string {
    const style = isScalar(old) ? old.type : undefined
    if (typeof value !== 'string' || this.isJson || style === 'QUOTE_DOUBLE' || /[\p{C}\u2028\u2029]/u.test(value))
      return JSON.stringify(value)
    if (style === 'QUOTE_SINGLE') return `'${value.replaceAll("'", "''")}'`
    const plain = formatYaml(value) === `${value}\n` && !(inFlow && /[,[\]{}:?]/.test(value))
    return plain ? value : JSON.stringify(value)
  }

  private addLines(after: number, column: number, lines: string): string {
    const offset = this.lineEnd(after)
    return this.splice(offset, offset, `\n${' '.repeat(column)}${lines}`)
  }

  append(parent: Collection, key: string | number, value: unknown): string {
    const last = parent.items.length - 1
    const start = this.start(parent, last)
    const column = this.column(start)
    const end = this.end(parent.items[last]!)
    if (!parent.flow)
      return this.addLines(end, column, this.block(nest([isSeq(parent) ? 0 : String(key)], value), column))
    const ownLine = this.text.slice(this.lineStart(start), start)
    const gap = ownLine.trim() ? ' ' : `\n${ownLine}`
    const name = isSeq(parent) ? '' : `${this.inline(String(key), true)}: `
    const spread = gap !== ' ' && typeof value === 'object'
    return this.splice(
      end,
      end,
      `,${gap}${name}${spread ? JSON.stringify(value, null, 2).replaceAll('\n', gap) : this.inline(value, true)}`,
    )
  }

  remove(parent: Collection, index: number): string {
    const [start, end] = [this.start(parent, index), this.end(parent.items[index]!)]
    const isLast = index === parent.items.length - 1
    if (parent.flow && isLast) return this.splice(this.end(parent.items[index - 1]!), end)
    const sharesLine = this.text.slice(this.lineStart(start), start).trim() !== ''
    if (parent.flow || sharesLine) return this.splice(start, this.start(parent, index + 1))
    const stop = this.lineEnd(end)
    if (stop === this.text.length) return this.splice(this.lineStart(start) - this.eol.length, stop)
    return this.splice(this.lineStart(start), stop + this.eol.length)
  }

  replace(parent: Collection, index: number, value: unknown): string {
    const item = parent.items[index]!
    const old = isNode(item) ? item : item.value
    const column = this.column(this.start(parent, index))
    const end = this.end(item)
    if (isScalar(old) && old.type === 'BLOCK_LITERAL' && typeof value === 'string' && old.value) {
      const [tail, oldTail] = [value, String(old.value)].map((text) => /\n*$/.exec(text)![0])
      const body = this.lineEnd(old.range[0]) + this.eol.length
      const indent = /^ *(?=\S)/m.exec(this.text.slice(body))![0]
      const lines = value.replace(/\n+$/, '').replace(/^(?=.)/gm, indent)
      if (tail === oldTail && /^\S/.test(value) && !value.includes('\r'))
        return this.splice(body, this.lineEnd(end), lines)
    }
    const isBlock = typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : /\n./.test(String(value))
    const wasFlow = isCollection(old) && old.flow && old.items.length > 0
    const wasBlock = isCollection(old) && !old.flow
    const isBlank = !old || old.range[0] === old.range[1]
    if (parent.flow || wasFlow || !(isBlock || wasBlock)) {
      const written = this.inline(value, Boolean(parent.flow), old)
      return isBlank ? this.splice(end, end, ` ${written}`) : this.splice(old.range[0], end, written)
    }
    const written = this.block(isNode(item) ? [value] : { k: value }, column)
    const start = isNode(item) ? this.start(parent, index) : this.text.indexOf(':', item.key.range[1])
    // A comment on the old value's only line stays on the key's line.
    const comment = this.lineEnd(start) >= end ? this.text.slice(end, this.lineEnd(end)) : ''
    return this.splice(
      start,
      this.lineEnd(end),
      written.replace(/^k/, '').replace(/$/m, () => comment),
    )
  }

  /** Puts a whole value where a document has none, or has one that is not worth keeping. */
  fill(document: Document.Parsed | undefined, value: unknown): string {
    const old = document?.contents
    if (old && old.range[0] < old.range[1]) return this.splice(old.range[0], this.end(old), this.block(value, 0))
    const offset = document?.range[1] ?? this.text.length
    return this.splice(offset, offset, `${this.column(offset) > 0 ? '\n' : ''}${this.block(value, 0)}\n`)
  }
}

/** Smaller writes that amount to replacing one collection by another, so that the comments inside it stay. */
function splitWrite(old: unknown, value: unknown): [string | number, unknown][] | undefined {
  if (isRecord(old) && isRecord(value)) return Object.keys({ ...value, ...old }).map((key) => [key, value[key]])
  if (!Array.isArray(old) || !Array.isArray(value)) return undefined
  if (value.length >= old.length) return [...value.entries()]
  const gone = old.findIndex((_, index) => dequal(old.toSpliced(index, 1), value))
  return gone < 0 ? undefined : [[gone, undefined]]
}

/** Sets a path in one document, or removes it if the value is undefined. The index after a list's last appends. */
export function editYaml(text: string, documentIndex: number, path: Path, value: unknown): string {
  const root = readYaml(text)[documentIndex]
  const old = at(root, path)
  if (dequal(old, value)) return text
  const editor = new Editor(text)
  const document = parse(text)[documentIndex]
  const wanted = put(root, path, value)
  let rewrite = (): string => editor.fill(document, wanted)
  let node: ParsedNode | null | undefined = document?.contents
  for (const [depth, key] of path.entries()) {
    // An alias is written out, since its anchor serves others too.
    if (!(isMap(node) || isSeq(node)) || node.items.length === 0) return rewrite()
    const parent: Collection = node
    const below = at(wanted, path.slice(0, depth + 1)) ?? null
    const isRemoval = value === undefined && depth === path.length - 1
    const index = isMap(parent)
      ? parent.items.findLastIndex((pair) => isScalar(pair.key) && String(pair.key.value) === String(key))
      : Number(key)
    const item: Item | undefined = parent.items[index]
    if (!item) return isRemoval ? rewrite() : editor.append(parent, key, below)
    if (isRemoval) return parent.items.length > 1 ? editor.remove(parent, index) : rewrite()
    rewrite = () => editor.replace(parent, index, below)
    node = isNode(item) ? item : item.value
  }
  const writes = isCollection(node) && node.items.length > 0 ? splitWrite(old, value) : undefined
  return (
    writes?.reduce((edited, [key, item]) => editYaml(edited, documentIndex, [...path, key], item), text) ?? rewrite()
  )
}

/** Takes a document out with one of its separators. */
export function removeDocument(text: string, index: number): string {
  const documents = parse(text)
  const start = (at: number): number => (at === 0 ? 0 : (documents[at]?.range[0] ?? text.length))
  const rest = text.slice(start(index + 1))
  return text.slice(0, start(index)) + (index === 0 && !text.startsWith('---') ? rest.replace(/^--- *\r?\n/, '') : rest)
}
