import clsx from 'clsx'
import { ChevronRight, type LucideIcon, X } from 'lucide-react'
import type { ReactNode } from 'react'

/** Traffic flows, cannot flow, or is about to start or stop flowing. */
export type Flow = 'open' | 'closed' | 'broken' | 'waiting' | 'coming' | 'going'

const WIRES: Record<Flow, string> = {
  open: 'text-muted',
  closed: 'text-edge *:border-dashed',
  broken: 'text-bad *:border-dashed',
  waiting: 'text-warn *:border-dashed',
  coming: 'text-accent *:border-dashed',
  going: 'text-accent *:border-dashed',
}

/** Runs across on a wide card, and down on a narrow one. */
export function Wire({ flow, label, className }: { flow: Flow; label?: string; className?: string }): ReactNode {
  const End = flow === 'closed' || flow === 'broken' || flow === 'going' ? X : ChevronRight
  return (
    <div
      aria-hidden
      className={clsx(
        'relative flex h-7 flex-col items-center self-center @4xl:h-auto @4xl:w-full @4xl:flex-row',
        WIRES[flow],
        className,
      )}
    >
      <div className="flex-1 border-l border-current @4xl:border-t @4xl:border-l-0" />
      <End
        className={clsx(
          'size-3.5 shrink-0',
          End === ChevronRight && '-mt-2 rotate-90 @4xl:mt-0 @4xl:-ml-2 @4xl:rotate-0',
        )}
      />
      {label && (
        <span className="absolute top-1 left-5 font-mono text-[11px] whitespace-nowrap text-muted @4xl:inset-x-0 @4xl:-top-3.5 @4xl:truncate @4xl:pr-1 @4xl:text-center">
          {label}
        </span>
      )}
    </div>
  )
}

const STOPS: Record<Flow, string> = {
  open: 'border-edge bg-surface',
  closed: 'border-dashed border-edge',
  broken: 'border-bad bg-surface',
  waiting: 'border-warn bg-surface',
  coming: 'border-dashed border-accent bg-accent-soft/50',
  going: 'border-dashed border-accent',
}

interface StopProps {
  icon: LucideIcon
  kind: string
  name?: string
  flow?: Flow
  badge?: ReactNode
  className?: string
  children?: ReactNode
}

/** One stop on the path. */
export function Stop({ icon: Icon, kind, name, flow = 'open', badge, className, children }: StopProps): ReactNode {
  return (
    <div
      role="group"
      aria-label={name ? `${kind} ${name}` : kind}
      className={clsx('flex min-w-0 flex-col gap-1.5 rounded-lg border p-3', STOPS[flow], className)}
    >
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <p
          className={clsx(
            'flex min-w-0 flex-1 gap-1.5 wrap-anywhere',
            flow === 'going' && 'line-through',
            flow === 'closed' && 'text-muted',
          )}
        >
          <Icon aria-hidden className="mt-[3px] size-3.5 shrink-0 text-muted" />
          <span>
            <span className={name ? 'text-muted' : 'font-medium'}>{kind}</span>{' '}
            <span className="font-medium">{name}</span>
          </span>
        </p>
        {badge}
      </div>
      {children}
    </div>
  )
}

/** A way in: a stop with a wire from the Internet, and a wire on to the Service. */
export function Lane({
  flow,
  from,
  to,
  children,
}: {
  flow: Flow
  from?: string
  to?: string
  children: ReactNode
}): ReactNode {
  return (
    <div className="group/lane grid items-center @4xl:grid-cols-[3.5rem_minmax(0,1fr)_3.5rem]">
      <p className="pb-2 text-center text-xs text-muted group-first/lane:hidden @4xl:hidden">or</p>
      <Wire flow={flow} label={from} className="@max-4xl:hidden" />
      {children}
      <Wire flow={flow} label={to} className="@max-4xl:hidden" />
    </div>
  )
}
