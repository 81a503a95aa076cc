/** "1 pod", "3 pods". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
}

/** "a, b and c". */
export function listed(items: string[], type: 'conjunction' | 'disjunction' = 'conjunction'): string {
  return new Intl.ListFormat('en-GB', { type }).format(items)
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}

/** By code unit, as the API server orders names. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0
}

/** A filter box's test: each typed word must occur, in any letter case, in one of the fields. */
export function matchesText(typed = ''): (...fields: (string | undefined)[]) => boolean {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean)
  return (...fields) => words.every((word) => fields.some((field) => field?.toLowerCase().includes(word)))
}

/** The word of `words` that `text` spells, in any letter case. */
export function matchWord<Word extends string>(words: readonly Word[], text: unknown): Word | undefined {
  return words.find((word) => typeof text === 'string' && word.toLowerCase() === text.trim().toLowerCase())
}
