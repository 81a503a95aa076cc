import type { ReactNode } from 'react'
import { CopyButton } from '@/components/ui/copy-button'

/** An address to copy and, if a browser outside the cluster can open it, a link. */
export function Address({ text, opens, note }: { text: string; opens?: boolean; note?: string }): ReactNode {
  const linked = opens && /^https?:\/\//.test(text)
  return (
    <div className="flex min-w-0 items-start gap-1">
      <p className="min-w-0 py-1 text-xs wrap-anywhere">
        {linked ? (
          <a
            href={text}
            target="_blank"
            rel="noreferrer"
            className="font-mono text-accent underline-offset-2 hover:underline"
          >
            {text}
          </a>
        ) : (
          <span className="font-mono">{text}</span>
        )}
        {note && <span className="text-muted"> · {note}</span>}
      </p>
      <CopyButton text={text} label={`Copy ${text}`} />
    </div>
  )
}
