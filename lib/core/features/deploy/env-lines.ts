const LINE = /^(?:export\s+)?([A-Za-z_.-][\w.-]*)\s*=\s*(.*)$/

export type EnvLines = { env: Record<string, string>; fault?: undefined } | { env?: undefined; fault: string }

/** NAME=value lines, as people paste them from a .env file or a shell. Quotes around a value are dropped. */
export function parseEnvLines(text: string): EnvLines {
  const env = new Map<string, string>()
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim()
    if (!line || line.startsWith('#')) continue
    const [, name, value = ''] = LINE.exec(line) ?? []
    const fault = (cause: string): EnvLines => ({ fault: `Line ${index + 1}: ${cause}` })
    if (!name) return fault('Write NAME=value, with a name of letters, digits and underscores.')
    if (env.has(name)) return fault(`${name} is given twice. Keep one.`)
    const quoted = /^(["'])(.*)\1$/.exec(value) ?? /^(["'])(.*?)\1\s+#.*$/.exec(value)
    if (!quoted && /^["']/.test(value))
      return fault(`The quote that opens the value of ${name} is not closed at the end of its line.`)
    if (!quoted && /\s#/.test(value)) return fault(`The # could start a comment. Put the value of ${name} in quotes.`)
    env.set(name, quoted ? quoted[2]! : value)
  }
  return { env: Object.fromEntries(env) }
}
