import clsx from 'clsx'
import { ChevronsUpDown } from 'lucide-react'
import type { ReactNode } from 'react'

interface Props {
  name: string
  value: string
  /** Absent where there is nothing to choose. */
  onClick?(): void
  className?: string
  children?: ReactNode
}

const SHAPE = 'flex h-8 max-w-72 min-w-0 items-center gap-1.5 rounded-md px-1.5 font-medium'

export function PickerButton({ name, value, onClick, className, children }: Props): ReactNode {
  const content = (
    <>
      {children}
      <span className="sr-only">{name}: </span>
      <span className="truncate" title={value}>
        {value}
      </span>
    </>
  )
  if (!onClick) return <p className={clsx(SHAPE, className)}>{content}</p>
  return (
    <button
      type="button"
      aria-haspopup="dialog"
      data-picker={name}
      onClick={onClick}
      className={clsx(SHAPE, 'hover:bg-raised', className)}
    >
      {content}
      <ChevronsUpDown aria-hidden className="size-3 shrink-0 text-muted" />
    </button>
  )
}
