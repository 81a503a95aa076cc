import clsx from 'clsx'
import type { ReactNode } from 'react'
import { CopyButton } from './copy-button'

export function CodeBlock({ text, label, className }: { text: string; label: string; className?: string }): ReactNode {
  return (
    <div className="relative min-w-0 rounded-md border bg-page">
      <pre
        tabIndex={0}
        role="group"
        aria-label={label}
        className={clsx(
          'overflow-auto py-2 pr-9 pl-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap',
          className ?? 'max-h-72',
        )}
      >
        {text}
      </pre>
      <div className="absolute top-1.5 right-1.5">
        <CopyButton text={text} label={`Copy ${label}`} />
      </div>
    </div>
  )
}
