'use client'

import clsx from 'clsx'
import { usePathname } from 'next/navigation'
import { type MouseEvent, type ReactNode, useEffect, useRef } from 'react'
import { useHref } from '@/lib/client/use-query'

interface Props {
  label: string
  /** The first needs no `?tab=`. */
  tabs: { id: string; title: string }[]
  current: string
}

/** The page has all that it needs to show another tab, so a plain click does not ask the server. */
function follow(event: MouseEvent<HTMLAnchorElement>): void {
  if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return
  event.preventDefault()
  history.pushState(null, '', event.currentTarget.href)
}

/** Tabs that are links: each has its own address, and Back returns to the one before. */
export function TabLinks({ label, tabs, current }: Props): ReactNode {
  const [href, path] = [useHref(), usePathname()]
  const bar = useRef<HTMLElement>(null)
  // On a phone the bar scrolls sideways.
  useEffect(() => {
    const link = bar.current!.querySelector<HTMLElement>('[aria-current]')
    if (link) bar.current!.scrollLeft = link.offsetLeft - (bar.current!.clientWidth - link.offsetWidth) / 2
  }, [current])
  return (
    <nav
      ref={bar}
      aria-label={label}
      className="relative flex shrink-0 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]"
    >
      {tabs.map(({ id, title }, index) => (
        <a
          key={id}
          href={href(path, { tab: index > 0 ? id : undefined })}
          aria-current={id === current ? 'page' : undefined}
          onClick={follow}
          className={clsx(
            'border-b-2 px-3 py-2 font-medium whitespace-nowrap -outline-offset-2',
            id === current ? 'border-accent' : 'border-transparent text-muted hover:text-ink',
          )}
        >
          {title}
        </a>
      ))}
    </nav>
  )
}
