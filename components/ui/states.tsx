import clsx from 'clsx'
import { CircleAlert, CloudOff, Inbox, Lock, type LucideIcon, PackageOpen, SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ProblemData } from '@/lib/core/model/problem'

interface Props {
  title: string
  icon?: LucideIcon
  children?: ReactNode
  action?: ReactNode
  /** It is all that the page shows, so its title is the page's. */
  page?: boolean
}

export function EmptyState({ title, icon: Icon = Inbox, children, action, page }: Props): ReactNode {
  const Title = page ? 'h1' : 'p'
  return (
    <div className={clsx('flex flex-col items-center gap-1 px-4 text-center', page ? 'py-28' : 'py-8')}>
      <Icon aria-hidden className="mb-1 size-5 text-muted" />
      <Title className={clsx('font-medium', page && 'text-base')}>{title}</Title>
      {children && <p className="max-w-lg text-muted wrap-anywhere">{children}</p>}
      {action && <div className="mt-2">{action}</div>}
    </div>
  )
}

function chooseLook({ status, code }: ProblemData): Pick<Props, 'title' | 'icon'> {
  if (code === 'not-served') return { title: 'Not installed', icon: PackageOpen }
  if (status === 401 || status === 403) return { title: 'No access', icon: Lock }
  if (status === 404) return { title: 'Not found', icon: SearchX }
  if (status === 503) return { title: 'Cannot reach the cluster', icon: CloudOff }
  return { title: status === 400 ? 'That will not work' : 'Something went wrong', icon: CircleAlert }
}

/** Forbidden, not installed, missing and unreachable each look like what they are, never like an empty list. */
export function ProblemState({ error, ...rest }: { error: ProblemData } & Pick<Props, 'action' | 'page'>): ReactNode {
  return (
    <div role="alert">
      <EmptyState {...chooseLook(error)} {...rest}>
        {error.message}
      </EmptyState>
    </div>
  )
}

/** Give it the size of what is coming, so that nothing jumps. */
export function Skeleton({ className, label = 'Loading' }: { className: string; label?: string }): ReactNode {
  return <div role="status" aria-label={label} className={clsx('animate-pulse rounded-lg bg-raised', className)} />
}
