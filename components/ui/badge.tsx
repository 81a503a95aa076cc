import clsx from 'clsx'
import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { type Tone, TONES } from './tone'

type Props = ComponentProps<'span'> & { tone?: Tone; icon?: LucideIcon; spin?: boolean }

export function Badge({ tone = 'neutral', icon: Icon, spin, className, children, ...rest }: Props): ReactNode {
  const { text, fill } = TONES[tone]
  return (
    <span
      className={clsx(
        'inline-flex h-5 max-w-full items-center gap-1 rounded px-1.5 text-xs font-medium',
        text,
        fill,
        className,
      )}
      {...rest}
    >
      {Icon && <Icon aria-hidden className={clsx('size-3 shrink-0', spin && 'animate-spin')} />}
      <span className="truncate">{children}</span>
    </span>
  )
}
