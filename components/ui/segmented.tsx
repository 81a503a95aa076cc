import clsx from 'clsx'
import { type ReactNode, useId } from 'react'

export interface Segment<Value> {
  value: Value
  label?: ReactNode
  /** Why it cannot be chosen. */
  off?: string
}

interface Props<Value> {
  label: string
  value: Value | undefined
  options: readonly Segment<Value>[]
  onChange(value: Value): void
  disabled?: boolean
  small?: boolean
}

/** One of a few, as real radio buttons. */
export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
  disabled,
  small,
}: Props<Value>): ReactNode {
  const name = useId()
  return (
    <div
      role="radiogroup"
      aria-label={label}
      className="inline-flex w-fit max-w-full flex-wrap gap-0.5 rounded-md bg-raised p-0.5"
    >
      {options.map((option) => (
        <label
          key={option.value}
          title={option.off}
          className={clsx(
            'relative flex items-center rounded-[5px] font-medium whitespace-nowrap text-muted outline-accent has-focus-visible:outline-2',
            'has-checked:bg-surface has-checked:text-ink has-checked:shadow-[0_0_0_1px_var(--color-edge)] has-enabled:hover:text-ink has-disabled:not-has-checked:opacity-50',
            small ? 'h-6 px-2 text-xs' : 'h-7 px-2.5',
          )}
        >
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            disabled={disabled || Boolean(option.off)}
            onChange={() => onChange(option.value)}
            className="absolute inset-0 size-full cursor-pointer opacity-0 disabled:cursor-not-allowed"
          />
          {option.label ?? option.value}
        </label>
      ))}
    </div>
  )
}
