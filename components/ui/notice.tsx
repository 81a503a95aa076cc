import clsx from 'clsx'
import type { ComponentProps, ReactNode } from 'react'
import { type Tone, TONES } from './tone'

/** A sentence or two that needs attention. A `bad` one is announced to screen readers. */
export function Notice({
  tone = 'neutral',
  className,
  children,
  ...rest
}: ComponentProps<'div'> & { tone?: Tone }): ReactNode {
  const { text, fill, icon: Icon } = TONES[tone]
  return (
    <div
      role={tone === 'bad' ? 'alert' : undefined}
      className={clsx('flex gap-2 rounded-md px-3 py-2', fill, className)}
      {...rest}
    >
      <Icon aria-hidden className={clsx('mt-[3px] size-3.5 shrink-0', text)} />
      <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
    </div>
  )
}
