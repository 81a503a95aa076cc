import clsx from 'clsx'
import { type ComponentProps, type ReactNode, useId } from 'react'

export function Card({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx('min-w-0 rounded-lg border bg-surface', className)} {...rest} />
}

interface Props {
  title: string
  /** A few words beside the title. */
  hint?: ReactNode
  actions?: ReactNode
  id?: string
  /** An empty section is one line: its title, and a hint that says so. */
  children?: ReactNode
}

/** A titled part of a page, and a landmark of that name. Put a Card in it. */
export function Section({ title, hint, actions, id, children }: Props): ReactNode {
  const titleId = useId()
  return (
    <section id={id} aria-labelledby={titleId} className="flex min-w-0 flex-col gap-2">
      <div className="flex min-h-8 flex-wrap items-center gap-x-3 gap-y-1">
        <h2 id={titleId} className="text-[15px] font-semibold">
          {title}
        </h2>
        {hint && <span className="text-muted">{hint}</span>}
        {actions && <div className="ml-auto flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  )
}

export function PageTitle({ children, actions }: { children: ReactNode; actions?: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-8 shrink-0 flex-wrap items-center gap-x-4 gap-y-2">
      <h1 className="min-w-0 text-xl font-semibold tracking-tight wrap-anywhere">{children}</h1>
      {actions && <div className="ml-auto flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  )
}
