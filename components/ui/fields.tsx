import clsx from 'clsx'
import { type ComponentProps, type ReactNode, useId } from 'react'

const BOX =
  'min-w-0 rounded-md border border-edge bg-surface px-2.5 placeholder:text-muted focus-visible:-outline-offset-1 disabled:cursor-not-allowed disabled:opacity-60 aria-invalid:border-bad'

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return (
    <input
      autoComplete="off"
      autoCapitalize="off"
      spellCheck={false}
      className={clsx(BOX, 'h-8', className)}
      {...rest}
    />
  )
}

export function TextArea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea autoCapitalize="off" spellCheck={false} className={clsx(BOX, 'py-1.5', className)} {...rest} />
}

export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return <select className={clsx(BOX, 'h-8 max-w-full pl-2', className)} {...rest} />
}

export function Checkbox({ children, className, ...rest }: ComponentProps<'input'>): ReactNode {
  return (
    <label className={clsx('flex min-h-6 items-start gap-2 py-0.5 has-enabled:cursor-pointer', className)}>
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-accent" {...rest} />
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </label>
  )
}

export interface FieldWiring {
  id: string
  'aria-describedby'?: string
  'aria-invalid'?: true
}

interface FieldProps {
  label: ReactNode
  hint?: ReactNode
  error?: string
  className?: string
  /** `{(wiring) => <Input {...wiring} />}` */
  children: (wiring: FieldWiring) => ReactNode
}

/** A label, its control, and beneath it the hint or what is wrong. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId()
  const note = error ?? hint
  return (
    <div className={clsx('flex min-w-0 flex-col gap-1', className)}>
      <label htmlFor={id} className="text-xs font-medium">
        {label}
      </label>
      {children({ id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': error ? true : undefined })}
      {note && (
        <p
          id={`${id}-note`}
          role={error ? 'alert' : undefined}
          className={clsx('text-xs wrap-anywhere', error ? 'text-bad' : 'text-muted')}
        >
          {note}
        </p>
      )}
    </div>
  )
}
