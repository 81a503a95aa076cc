'use client'

import clsx from 'clsx'
import { X } from 'lucide-react'
import { type ReactNode, useEffect, useId, useRef } from 'react'
import { Button } from './button'

const SHAPES = {
  box: 'mx-auto mt-[10dvh] max-h-[84dvh] w-[min(42rem,100vw-1.5rem)] rounded-xl border',
  panel: 'ml-auto h-dvh max-h-none w-[min(46rem,100vw)] border-l',
  wide: 'ml-auto h-dvh max-h-none w-[min(80rem,100vw)] border-l',
}

interface Props {
  title: ReactNode
  onClose(): void
  shape?: keyof typeof SHAPES
  /** No title bar and no padding; `title` then only names it. */
  bare?: boolean
  children: ReactNode
}

/** Open for as long as it is rendered. The browser's own modal keeps focus inside, and Escape closes it. */
export function Dialog({ title, onClose, shape = 'box', bare, children }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useEffect(() => {
    const dialog = ref.current!
    const opener = document.activeElement as HTMLElement | null
    if (!dialog.open) dialog.showModal()
    dialog.querySelector<HTMLElement>('[data-autofocus]')?.focus()
    return () => opener?.focus()
  }, [])
  return (
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      onClose={(event) => event.target === ref.current && onClose()}
      onMouseDown={(event) => event.target === ref.current && onClose()}
      className={clsx(
        'max-w-none animate-appear flex-col overflow-hidden bg-surface text-left text-sm font-normal text-ink shadow-2xl backdrop:bg-shade open:flex',
        SHAPES[shape],
      )}
    >
      <div className={bare ? 'sr-only' : 'flex shrink-0 items-center gap-3 border-b py-2 pr-2 pl-4'}>
        <h2 id={titleId} className="min-w-0 flex-1 text-[15px] font-semibold wrap-anywhere">
          {title}
        </h2>
        {!bare && <Button variant="quiet" icon={X} aria-label="Close" onClick={onClose} />}
      </div>
      <div className={clsx('flex min-h-0 flex-1 flex-col', !bare && 'gap-4 overflow-y-auto p-4 *:shrink-0')}>
        {children}
      </div>
    </dialog>
  )
}
