import type { ReactNode } from 'react'

/** A page that is as tall as the window, for a table that scrolls by itself. */
export function FullPage({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex min-h-[32rem] flex-[1_1_0] flex-col gap-3">{children}</div>
}
