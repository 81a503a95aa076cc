import Anser from 'anser'

const HUES = ['red', 'yellow', 'green', 'cyan', 'blue', 'magenta'] as const
export type Ink = (typeof HUES)[number] | 'grey'

export interface Span {
  text: string
  ink?: Ink
  bold?: boolean
  italic?: boolean
  underline?: boolean
  /** Part of what was searched for. */
  found?: boolean
}

/** Terminal titles and links, then control characters and those that reorder text. Tab and escape stay. */
const UNPRINTABLE =
  /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\([A-Z]|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g

function printable(text: string): string {
  // A progress bar redraws itself after each carriage return.
  return text.replaceAll('\r', ' ').replace(UNPRINTABLE, '')
}

/** Any of 16 million colours as the nearest of a few that are legible in both themes. */
function nearestInk(rgb: string | null): Ink | undefined {
  if (!rgb) return undefined
  const [r, g, b] = rgb.split(',').map(Number) as [number, number, number]
  if (Math.max(r, g, b) - Math.min(r, g, b) < 40) return r > 50 && r < 200 ? 'grey' : undefined
  const turns = Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) / (2 * Math.PI)
  return HUES[(Math.round(turns * 6) + 6) % 6]
}

export function plainText(text: string): string {
  return Anser.ansiToText(printable(text))
}

/** What was typed, as text in any letter case. */
export function searchPattern(typed: string): RegExp | undefined {
  const text = typed.trim()
  return text ? new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi') : undefined
}

/** A line's styled parts, split again where a search matches. */
export function parseSpans(text: string, search?: RegExp): Span[] {
  const entries = Anser.ansiToJson(printable(text), { remove_empty: true })
  const plain = entries.map(({ content }) => content).join('')
  const edges = search
    ? [...plain.matchAll(search)].flatMap(({ index, 0: match }) => [index, index + match.length])
    : []
  const spans: Span[] = []
  let [position, edge] = [0, 0]
  for (const { content, fg, bg, decorations } of entries) {
    const style = {
      ink: nearestInk(bg) ?? nearestInk(fg) ?? (decorations.includes('dim') ? 'grey' : undefined),
      bold: decorations.includes('bold'),
      italic: decorations.includes('italic'),
      underline: decorations.includes('underline'),
    } as const
    for (const end = position + content.length; position < end;) {
      while (edges[edge]! <= position) edge++
      const stop = Math.min(end, edges[edge] ?? end)
      spans.push({ ...style, text: plain.slice(position, stop), found: edge % 2 === 1 })
      position = stop
    }
  }
  return spans
}
