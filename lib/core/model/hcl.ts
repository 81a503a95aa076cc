import { isRecord } from './pointer'

/** A nested block. Any other value of a body is written as an attribute. */
export class Block {
  constructor(readonly body: Body) {}
}

export type Body = Record<string, unknown>

const ESCAPES: Record<string, string> = { '"': '\\"', '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' }

/** Text stays text: nothing in it can end the string or start a template. */
export function quote(text: string): string {
  const escaped = text
    .replace(
      /["\\\p{Cc}\u2028\u2029\ufeff]/gu,
      (mark) => ESCAPES[mark] ?? `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
    .replace(/[$%]\{/g, (opening) => opening[0] + opening)
  return `"${escaped}"`
}

function indent(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`)
}

function valueLines(value: unknown): string[] {
  if (typeof value === 'string') return [quote(value)]
  if (Array.isArray(value)) {
    if (!value.some(isRecord)) return [`[${value.flatMap(valueLines).join(', ')}]`]
    const items = value.map(valueLines).flatMap((lines) => lines.with(-1, `${lines.at(-1)},`))
    return ['[', ...indent(items), ']']
  }
  if (!isRecord(value)) return [String(value)]
  const lines = attributeLines(Object.entries(value))
  return lines.length > 0 ? ['{', ...indent(lines), '}'] : ['{}']
}

/** As `fmt` lays them out: the equals signs of neighbouring one-line attributes line up. */
function attributeLines(entries: [string, unknown][]): string[] {
  const runs: { key: string; lines: string[] }[][] = [[]]
  for (const [name, value] of entries.filter((entry) => entry[1] !== undefined)) {
    const bare = /^[a-z_]\w*$/i.test(name) && !['for', 'null', 'true', 'false'].includes(name)
    const attribute = { key: bare ? name : quote(name), lines: valueLines(value) }
    if (attribute.lines.length === 1) runs.at(-1)!.push(attribute)
    else runs.push([attribute], [])
  }
  return runs.flatMap((run) => {
    const width = run.reduce((widest, { key }) => Math.max(widest, key.length), 0)
    return run.flatMap(({ key, lines }) => lines.with(0, `${key.padEnd(width)} = ${lines[0]}`))
  })
}

function bodyLines(body: Body): string[] {
  const isBlock = (value: unknown): boolean => [value].flat()[0] instanceof Block
  const entries = Object.entries(body)
  const sections = [
    attributeLines(entries.filter(([, value]) => !isBlock(value))),
    ...entries
      .filter(([, value]) => isBlock(value))
      .flatMap(([head, value]) =>
        ([value].flat() as Block[]).map((block) => [`${head} {`, ...indent(bodyLines(block.body)), '}']),
      ),
  ]
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines))
}

export function writeHcl(body: Body): string {
  return `${bodyLines(body).join('\n')}\n`
}
