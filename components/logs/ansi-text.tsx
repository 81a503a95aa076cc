import clsx from 'clsx'
import type { ReactNode } from 'react'
import { type Ink, parseSpans } from '@/lib/core/features/logs/ansi'

/** Each has a contrast of 4.5 or more on every surface, in both themes. */
export const INKS: Record<Ink, string> = {
  red: 'var(--color-bad)',
  yellow: 'var(--color-warn)',
  green: 'var(--color-ok)',
  cyan: 'light-dark(#0a6c7c, #56c7da)',
  blue: 'var(--color-accent)',
  magenta: 'light-dark(#9a2aa8, #e196f0)',
  grey: 'var(--color-muted)',
}

/** A line of a log in its colours. Whatever it holds stays text. */
export function AnsiText({ text, search }: { text: string; search?: RegExp }): ReactNode {
  return parseSpans(text, search).map(({ text: part, ink, bold, italic, underline, found }, index) => {
    const className = clsx(bold && 'font-bold', italic && 'italic', underline && 'underline')
    return found ? (
      <mark key={index} className={clsx('rounded-xs bg-accent text-on-accent', className)}>
        {part}
      </mark>
    ) : (
      <span key={index} className={className || undefined} style={ink && { color: INKS[ink] }}>
        {part}
      </span>
    )
  })
}
