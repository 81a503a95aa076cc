import { structuredPatch } from 'diff'
import { HIDDEN } from '@/lib/core/model/redact'
import type { Repository } from './checkout'
import type { Draft } from './draft'

export interface FileEdit {
  path: string
  /** The first line that changes. */
  line: number
  /** A unified diff, safe to show: only the edited lines, with env and secret values hidden, and values that only share a line. */
  diff: string
  /** The whole new file, or nothing to delete it. It may hold secrets: commit it, and never show or store it. */
  content?: string
}

/** The edits to one branch, as proved on top of the commit `base`. */
export interface Commit {
  repository: Repository
  branch: string
  base: string
  files: FileEdit[]
}

const SECRET_LINE = /((?:password|passwd|secret_?key|token|api_?key)["']?\s*[:=]\s*)[^\s,}][^,}]*/gi

function hide(line: string, hidden: string[]): string {
  const masked = hidden.reduce((text, value) => {
    // A short value is hidden only where it is the whole value: "1" also occurs in other places.
    if (value.length >= 6) return text.replaceAll(value, HIDDEN)
    const whole = new RegExp(
      `((?:value|[A-Z][A-Z_\\d]*)"?: *["']?|^\\s*)${value.replace(/\W/g, '\\$&')}(?=["']?\\s*($|[,}#]))`,
      'g',
    )
    return text.replace(whole, `$1${HIDDEN}`)
  }, line)
  return masked.replace(SECRET_LINE, `$1${HIDDEN}`)
}

/** A value's word. Keys, and what names a list's item, are matched first so that they are passed over. */
const WORD = /\\[nr]|\b(?:name|kind|op|path)"?: *"?[\w./-]+|[\w./-]+(?:\\?["']:|:(?=[\s\\]|$))|([^\s,{}[\]"'\\]+)/g

/**
 * Hides what a hunk shows only by the way, since it may be a secret that no render holds: the other values of a line
 * that has many, and a line that merely gains a line end or moves.
 */
function hideNeighbours(lines: string[]): string[] {
  const gained = new Map<string, number>()
  const count = (text: string, by: number): unknown => gained.set(text, (gained.get(text) ?? 0) + by)
  for (const line of lines.filter((one) => /^[+-]/.test(one))) {
    const by = line.startsWith('+') ? 1 : -1
    count(`\n${line.slice(1).trim()}`, by)
    for (const [, word] of line.slice(1).matchAll(WORD)) if (word) count(word, by)
  }
  const hasMany = lines.some((line) => /,\s*[^\s#]|\\n/.test(line.replace(/ #[^"'}\]]*$/, '')))
  return lines.map((line) => {
    const text = line.slice(1)
    const isSame = gained.get(`\n${text.trim()}`) === 0
    if (line.startsWith('\\') || !(isSame || hasMany)) return line
    const mask = (whole: string, word?: string): string =>
      word && /\w/.test(word) && (isSame || gained.get(word) === 0) ? HIDDEN : whole
    return line[0] + text.replace(WORD, mask)
  })
}

export function toCommits(draft: Draft, secrets: string[]): Commit[] {
  const spellings = secrets.flatMap((value) => [
    ...value.split('\n'),
    JSON.stringify(value).slice(1, -1),
    value.replaceAll("'", "''"),
  ])
  const hidden = [...new Set(spellings.map((value) => value.trim()))]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
  return [...new Set(draft.files.map(({ checkout }) => checkout))].map((checkout) => {
    const edited = draft.files.filter((file) => file.checkout === checkout).sort((a, b) => (a.path < b.path ? -1 : 1))
    const files = edited.map(({ path, content: bytes }): FileEdit => {
      const [old, content] = [checkout.files.get(path)?.toString(), bytes?.toString()]
      const { hunks } = structuredPatch(path, path, old ?? '', content ?? '', '', '', { context: 0 })
      const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`
      const lines = hunks.flatMap((hunk) => [
        `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
        ...hideNeighbours(hunk.lines).map((line) => line[0] + hide(line.slice(1), hidden)),
      ])
      const header = [
        `--- ${old === undefined ? '/dev/null' : `a/${path}`}`,
        `+++ ${content === undefined ? '/dev/null' : `b/${path}`}`,
      ]
      return { path, line: hunks[0]?.newStart ?? 1, diff: `${[...header, ...lines].join('\n')}\n`, content }
    })
    return { repository: checkout.repository, branch: checkout.branch!, base: checkout.commit, files }
  })
}
