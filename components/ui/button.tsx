import clsx from 'clsx'
import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

const VARIANTS = {
  primary: 'bg-accent text-on-accent not-disabled:hover:brightness-110',
  plain: 'border border-edge bg-surface not-disabled:hover:bg-raised',
  quiet: 'text-muted not-disabled:hover:bg-raised not-disabled:hover:text-ink',
  danger: 'border border-edge bg-surface text-bad not-disabled:hover:bg-bad-soft',
}

interface Look {
  variant?: keyof typeof VARIANTS
  small?: boolean
}

/** For a link that should look like a button. */
export function buttonClass({ variant = 'plain', small }: Look = {}, square = false): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors',
    'disabled:cursor-not-allowed disabled:opacity-50',
    small ? 'h-6 text-xs' : 'h-8',
    square ? (small ? 'w-6' : 'w-8') : small ? 'px-2' : 'px-3',
    VARIANTS[variant],
  )
}

type Props = ComponentProps<'button'> & Look & { icon?: LucideIcon }

/** With only an icon, give it an `aria-label`, which is its tooltip too. */
export function Button({ variant, small, icon: Icon, className, children, ...rest }: Props): ReactNode {
  return (
    <button
      type="button"
      title={rest['aria-label']}
      className={clsx(buttonClass({ variant, small }, !children), className)}
      {...rest}
    >
      {Icon && <Icon aria-hidden className="size-3.5 shrink-0" />}
      {children}
    </button>
  )
}
