import { ChevronRight } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

export function Disclosure({
  summary,
  children,
  ...rest
}: ComponentProps<'details'> & { summary: ReactNode }): ReactNode {
  return (
    <details {...rest}>
      <summary className="flex min-h-6 w-fit list-none items-center gap-1 rounded text-muted hover:text-ink">
        <ChevronRight aria-hidden className="size-3.5 shrink-0 transition-transform [[open]>summary>&]:rotate-90" />
        {summary}
      </summary>
      <div className="pt-1.5">{children}</div>
    </details>
  )
}
