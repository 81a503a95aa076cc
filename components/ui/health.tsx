import clsx from 'clsx'
import { Check, CircleAlert, CircleCheck, CircleDashed, CirclePause, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AppHealth } from '@/lib/core/features/apps/app-health'
import type { Health } from '@/lib/core/features/pods/pod-health'

export type AnyHealth = Health | AppHealth

/** Healthy is quiet; trouble gets a colour, an icon and a word. */
export const HEALTH_LOOKS: Record<
  AnyHealth,
  { word: string; icon: LucideIcon; mark: string; text?: string; bar: string }
> = {
  failing: { word: 'Failing', icon: CircleAlert, mark: 'text-bad', text: 'font-medium text-bad', bar: 'bg-bad' },
  progressing: { word: 'In progress', icon: CircleDashed, mark: 'text-warn', text: 'text-warn', bar: 'bg-warn' },
  ok: { word: 'Healthy', icon: CircleCheck, mark: 'text-ok', bar: 'bg-ok' },
  done: { word: 'Done', icon: Check, mark: 'text-muted', text: 'text-muted', bar: 'bg-edge' },
  stopped: { word: 'Stopped', icon: CirclePause, mark: 'text-muted', text: 'text-muted', bar: 'bg-edge' },
}

/** The icon and its word, or other words in its place. */
export function HealthMark({ health, children }: { health: AnyHealth; children?: ReactNode }): ReactNode {
  const { word, icon: Icon, mark, text } = HEALTH_LOOKS[health]
  return (
    <span data-health={health} className={clsx('flex min-w-0 items-center gap-1.5', text)}>
      <Icon aria-hidden className={clsx('size-3.5 shrink-0', mark)} />
      <span className="truncate">{children ?? word}</span>
    </span>
  )
}
