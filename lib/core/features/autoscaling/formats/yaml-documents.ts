import { Composer, type CST, type Document, isNode, isScalar, Lexer, LineCounter, Parser, visit } from 'yaml'
import { badFile, MAX_NESTING, tooDeep } from '@/lib/core/features/autoscaling/limits'
import { errorMessage } from '@/lib/core/model/problem'

export interface YamlDocument {
  value: unknown
  /** The line of the value at that path, or of the nearest parent that the file has. */
  lineOf(path: PropertyKey[]): number
}

/** Fed one token at a time, so that deep nesting is refused before any of it is built. */
function* tokensOf(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep(lines.lineStarts.length)
  }
  yield* parser.end()
}

/** The library's own check takes quadratic time. */
function checkKeys(document: Document, lineAt: (offset?: number) => number): void {
  visit(document, {
    Map(_, map) {
      const seen = new Set<unknown>()
      for (const { key } of map.items) {
        if (!isScalar(key)) continue
        if (seen.has(key.value)) throw badFile(lineAt(key.range?.[0]), `"${key.source}" is given twice. Keep one.`)
        seen.add(key.value)
      }
    },
  })
}

/** The documents of a YAML or JSON file, without the empty ones. */
export function parseDocuments(text: string): YamlDocument[] {
  const lines = new LineCounter()
  const lineAt = (offset = 0): number => lines.linePos(offset).line
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' })
  const documents: YamlDocument[] = []
  for (const document of composer.compose(tokensOf(text, lines))) {
    const [error] = document.errors
    if (error) throw badFile(lineAt(error.pos[0]), `This is not valid YAML or JSON. ${error.message}.`)
    checkKeys(document, lineAt)
    const lineOf = (path: PropertyKey[]): number => {
      const node = path.length > 0 ? document.getIn(path, true) : document.contents
      return isNode(node) || path.length === 0
        ? lineAt((node as typeof document.contents)?.range[0])
        : lineOf(path.slice(0, -1))
    }
    try {
      const value: unknown = document.toJS()
      // Throws on an alias that holds itself.
      JSON.stringify(value)
      if (value !== null) documents.push({ value, lineOf })
    } catch (cause) {
      throw badFile(lineOf([]), `An alias in this document cannot be expanded. ${errorMessage(cause).split('\n')[0]}.`)
    }
  }
  return documents
}
