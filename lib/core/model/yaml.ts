import {
  Composer,
  type CST,
  Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  type Scalar,
  type ToStringOptions,
  visit,
  type YAMLMap,
} from 'yaml'
import { badFile, MAX_FILE_BYTES, MAX_NESTING, tooDeep } from './files'
import { isRecord } from './pointer'
import type { Problem } from './problem'

// YAML as kubectl means it. That is go-yaml 2's reading, which is neither YAML 1.1 nor 1.2.

type Path = PropertyKey[]

export interface YamlDocument {
  value: unknown
  /** The line of the value at that path, or of the nearest parent that the file has. */
  lineOf(path: Path): number
}

/** How to read bare words at a path, for a file that is only in part Kubernetes'. `text` keeps their spelling. */
export type Dialect = (path: Path) => 'kubectl' | 'yaml-1.2' | 'text'

const NULL = /^(~|null|Null|NULL|)$/
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/
const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|[1-9]\d*)$/i
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i

const FENCE = /^(?:```|~~~)/m
const JSON_LINES = /^\s*\{.*\}[ \t]*\n\s*\{/
/** Where YAML needs a plain space: in the indentation, and after a dash or a key. */
const NO_BREAK_SPACE = /^[ -]*(?:"?[\w./-]+"?: *)?[\u00a0\u2007\u202f]/
const MAX_EXPANDED = 4 * MAX_FILE_BYTES
/** The schemas of some CRDs are deeper than anything that a person types. */
const MAX_LENIENT_NESTING = 200

function readBareWord(word: string): string | number | bigint | boolean | null {
  if (NULL.test(word)) return null
  if (TRUE.test(word) || FALSE.test(word)) return TRUE.test(word)
  if (NOT_FINITE.test(word)) return NaN
  // After a leading dot, an underscore may stand only between digits.
  if (!/^[-+.\d]/.test(word) || (word.startsWith('.') && /\D_|_(?!\d)/.test(word))) return word
  const digits = word.replaceAll('_', '')
  const [, sign, size] = (digits.length < 70 && INTEGER.exec(digits)) || []
  const whole = size === undefined ? undefined : BigInt(size.replace(/^0(?=\d)/, '0o'))
  if (whole !== undefined && whole < 2n ** 64n) return sign === '-' ? -whole : whole
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : word
}

function noBreakSpace(line: number): Problem {
  return badFile(line, 'This has a no-break space, as text copied from a web page may. Type a plain space instead.')
}

/** Turns one document's nodes into JSON values. */
class ValueReader {
  private readonly targets = new Map<Node, Node | undefined>()
  private readonly expanding = new Set<Node>()
  private size = 0

  constructor(
    document: Document,
    private readonly dialect: Dialect,
    private readonly lineAt: (offset?: number) => number,
    private readonly noBreakLines: Set<number>,
    private readonly lenient = false,
  ) {
    const anchors = new Map<string, Node>()
    visit(document, {
      Node: (_, node) => {
        if (isAlias(node)) this.targets.set(node, anchors.get(node.source))
        else if (node.anchor) anchors.set(node.anchor, node)
      },
    })
  }

  read(node: unknown, path: Path): unknown {
    if (!isNode(node)) return null
    if (path.length > (this.lenient ? MAX_LENIENT_NESTING : MAX_NESTING + 2))
      throw tooDeep(this.lineAt(node.range?.[0]))
    this.size += isScalar(node) ? (node.source?.length ?? 0) + 1 : 4
    if (this.size > MAX_EXPANDED) throw this.fault(node, 'The aliases cannot be expanded: they make over 4 MiB.')
    if (isScalar(node)) return this.readScalar(node, path)
    if (isMap(node)) return this.readMap(node, path)
    if (isSeq(node)) return node.items.map((item, index) => this.read(item, [...path, index]))
    const target = this.targets.get(node)
    if (!target || this.expanding.has(target)) {
      const why = target ? 'it holds itself' : 'no anchor before it has that name'
      throw this.fault(node, `The alias *${node.source} cannot be expanded: ${why}.`)
    }
    this.expanding.add(target)
    const value = this.read(target, path)
    this.expanding.delete(target)
    return value
  }

  private readMap(map: YAMLMap, path: Path): Record<string, unknown> {
    const entries = new Map<string, unknown>()
    const given = new Set<string>()
    for (const { key, value } of map.items) {
      if (isScalar(key) && key.type === 'PLAIN' && key.source === '<<') {
        const merged = [this.read(value, path)].flat()
        if (!merged.every(isRecord)) throw this.fault(key, '"<<" takes a map, or a list of maps.')
        // Against the standard, kubectl lets a merge overwrite the keys above it.
        const overwrites = this.dialect(path) !== 'yaml-1.2'
        for (const [name, item] of merged.toReversed().flatMap((one) => Object.entries(one)))
          if (overwrites || !given.has(name)) entries.set(name, item)
        continue
      }
      const word = this.read(key, path)
      const at = isNode(key) ? key : map
      if (typeof word === 'object') throw this.fault(at, 'A key must be text. Put it in quotes.')
      const name = String(word)
      if (given.has(name) && !this.lenient) throw this.fault(at, `"${name}" is given twice. Keep one.`)
      given.add(name)
      entries.set(name, this.read(value, [...path, name]))
    }
    return Object.fromEntries(entries)
  }

  private readScalar(node: Scalar, path: Path): unknown {
    const { source = '', tag, type, range } = node
    if (!this.lenient && type === 'PLAIN' && /[\u00a0\u2007\u202f]/.test(source)) {
      const [first, last] = [this.lineAt(range?.[0]), this.lineAt(range?.[1])]
      for (let line = first; line <= last; line++) if (this.noBreakLines.has(line)) throw noBreakSpace(line)
      if (typeof readBareWord(source.trim()) !== 'string') throw noBreakSpace(first)
    }
    const dialect = this.dialect(path)
    if (dialect === 'yaml-1.2') return node.value
    if (tag?.endsWith(':binary')) return this.decodeBase64(node)
    if (tag ? !/:(int|float|bool|null)$/.test(tag) : type !== 'PLAIN') return source
    const value = readBareWord(source)
    if (dialect === 'text' && value !== null) return source
    const inexact = typeof value === 'bigint' && String(Number(value)) !== String(value)
    if (!this.lenient && (inexact || Number.isNaN(value)))
      throw this.fault(node, `${source} cannot be kept as a number. Put it in quotes.`)
    return typeof value === 'bigint' ? Number(value) : value
  }

  private decodeBase64(node: Scalar): string {
    try {
      return new TextDecoder().decode(Uint8Array.from(atob(node.source ?? ''), (byte) => byte.charCodeAt(0)))
    } catch {
      throw this.fault(node, '!!binary takes base64.')
    }
  }

  private fault(node: Node, message: string): Problem {
    return badFile(this.lineAt(node.range?.[0]), message)
  }
}

/** A document of a chart or a repository, where what Go lets pass, such as a repeated key, is no fault. */
export function readLeniently(document: Document): unknown {
  return new ValueReader(
    document,
    () => 'kubectl',
    () => 1,
    new Set(),
    true,
  ).read(document.contents, [])
}

/** Fed one token at a time, so that deep nesting or a stray token is refused before the rest is built. */
function* readTokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token
      if (token.type === 'error') return
    }
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep(lines.lineStarts.length)
  }
  yield* parser.end()
}

/** Names a Markdown fence around any pasted file. */
export function refuseFence(text: string): void {
  const at = /^\s*```/.test(text) ? text.indexOf('`') : text.search(FENCE)
  if (at < 0) return
  throw badFile(
    text.slice(0, at).split('\n').length,
    'This is a Markdown fence. Keep only the lines between the fences.',
  )
}

/** The documents of a YAML or JSON file, without the empty ones. Throws a Problem with the line and the cause. */
export function parseDocuments(file: string, dialect: Dialect = () => 'kubectl'): YamlDocument[] {
  const text = file.replace(/\r\n?/g, '\n')
  refuseFence(text)
  const second = JSON_LINES.exec(text)?.[0].split('\n').length
  if (second) throw badFile(second, 'A second JSON value starts here. Put a line of --- between them, or use a List.')
  const noBreakLines = new Set(text.split('\n').flatMap((line, at) => (NO_BREAK_SPACE.test(line) ? at + 1 : [])))
  const lines = new LineCounter()
  const lineAt = (offset = 0): number => lines.linePos(offset).line
  // The library's own check of keys takes quadratic time.
  const composer = new Composer({ uniqueKeys: false, resolveKnownTags: false, logLevel: 'error' })
  const documents: YamlDocument[] = []
  for (const document of composer.compose(readTokens(text, lines))) {
    const [error] = document.errors
    if (error) {
      const line = lineAt(error.pos[0])
      const pasted = [...noBreakLines].find((other) => other <= line + 1)
      throw pasted ? noBreakSpace(pasted) : badFile(line, `This is not valid YAML or JSON. ${error.message}.`)
    }
    const lineOf = (path: Path): number => {
      const node = path.length > 0 ? document.getIn(path, true) : document.contents
      return isNode(node) ? lineAt(node.range?.[0]) : path.length > 0 ? lineOf(path.slice(0, -1)) : 1
    }
    const value = new ValueReader(document, dialect, lineAt, noBreakLines).read(document.contents, [])
    if (value !== null) documents.push({ value, lineOf })
  }
  return documents
}

/** YAML that kubectl reads back as this value: text such as `no`, `0644` or `0o17` gets quotes. */
export function formatYaml(value: unknown, layout?: Pick<ToStringOptions, 'indent' | 'indentSeq'>): string {
  const document = new Document(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false })
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value !== 'string') return
      if (node.value === '<<' || readBareWord(node.value) !== node.value || /[\u00a0\u2007\u202f]/.test(node.value))
        node.type = 'QUOTE_DOUBLE'
    },
  })
  return document.toString({ lineWidth: 0, ...layout })
}
