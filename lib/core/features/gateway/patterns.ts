import { RE2JS } from 're2js'

const compiled = new Map<string, RE2JS | undefined>()
const MAX_COMPILED = 2000

/** Patterns are users' text, so they run on RE2, in linear time. Undefined for what only PCRE has, such as lookahead. */
export function compile(pattern: string): RE2JS | undefined {
  if (compiled.size > MAX_COMPILED) compiled.clear()
  if (!compiled.has(pattern)) {
    try {
      compiled.set(pattern, RE2JS.compile(pattern))
    } catch {
      compiled.set(pattern, undefined)
    }
  }
  return compiled.get(pattern)
}

export function finds(pattern: string, text: string): boolean {
  return compile(pattern)?.matcher(text).find() ?? false
}

/** As nginx's `location ~* "^PATTERN"`. */
export function locationPattern(path: string): string {
  return `(?i)^${path}`
}

/** As nginx's `rewrite "(?i)PATTERN" TARGET`: the target replaces the whole path, not just what matched. */
export function rewritten(pattern: string, target: string, path: string): string {
  const matcher = compile(`(?i)${pattern}`)?.matcher(path)
  if (!matcher?.find()) return path
  return target.replace(
    /\$([1-9])/g,
    (_, n: string) => (Number(n) <= matcher.groupCount() && matcher.group(Number(n))) || '',
  )
}

/** The ways in which people write "and whatever follows". */
const OPEN_ENDS =
  /^(\/|\/\?|\/\*|\(\/\|\$\)|\(\$\|\/\)|\(\?:\/\|\$\)|\(\/\?\)|\(\/\))?(\(\.\*\)|\.\*)?\$?$|^\(\/\.\*(\|\$)?\)\??\$?$|^\(\/\|\/\.\*\|\$\)$/

export interface PlainPattern {
  /** Without a trailing slash, so empty for the root. */
  literal: string
  /** It matches nothing below the literal. */
  closed: boolean
}

/** A pattern that is a plain path, alone or with all that lies below it. An unescaped dot is taken for a dot. */
export function asPlain(pattern: string): PlainPattern | undefined {
  const [head = ''] = /^(\/([-\w~.]|\\[-.])+)*/.exec(pattern) ?? []
  const start = /^\.[*+?]/.test(pattern.slice(head.length - 1)) ? head.slice(0, -1).replace(/\/$/, '') : head
  const tail = pattern.slice(start.length)
  if (!OPEN_ENDS.test(tail)) return undefined
  const literal = start.replaceAll('\\', '')
  return { literal, closed: !finds(locationPattern(pattern), `${literal}/x`) }
}

/** Some paths that a pattern may match, for the table of samples. */
export function guessPaths(pattern: string): string[] {
  const guess = (pick: (choices: string[]) => string): string =>
    pattern
      .replace(/\(\/\|\$\)/g, '/')
      .replace(/\[\^[^\]]*\]|\\w|(?<!\\)\./g, 'x')
      .replace(/\\d/g, '1')
      .replace(/\[(.)[^\]]*\]/g, '$1')
      .replace(/\((?:\?:)?([^()]*)\)/g, (_, inner: string) => pick(inner.split('|')))
      .replace(/(.)\{(\d{1,2})(,\d*)?\}/g, (_, one: string, times: string) => one.repeat(Number(times)))
      .replace(/[\\^$*+?()]/g, '')
  return [...new Set([guess((choices) => choices[0]!), guess((choices) => choices.at(-1)!)])]
}
