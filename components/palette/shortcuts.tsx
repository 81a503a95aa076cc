'use client'

import { Search } from 'lucide-react'
import dynamic from 'next/dynamic'
import { useRouter } from 'next/navigation'
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react'
import { PAGES } from '@/components/shell/navigation'
import { toggleTheme } from '@/components/shell/preferences'
import { Button } from '@/components/ui/button'
import { useHref } from '@/lib/client/use-query'
import { pageKey, SINGLE_KEYS_OFF } from './keys'

const Palette = dynamic(() => import('./palette').then((module) => module.Palette))
const ShortcutList = dynamic(() => import('./shortcut-list').then((module) => module.ShortcutList))

function isTyping({ target }: KeyboardEvent): boolean {
  return (
    target instanceof HTMLElement &&
    (target.isContentEditable ||
      target.matches('textarea, select, input:not([type=range], [type=checkbox], [type=radio]), dialog *'))
  )
}

/** The search button, and the keys that work on every page. */
export function Shortcuts(): ReactNode {
  const [open, setOpen] = useState<'palette' | 'list'>()
  const previous = useRef('')
  const router = useRouter()
  const href = useHref()

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, metaKey, ctrlKey, altKey } = event
    if (key === 'k' && (metaKey || ctrlKey)) {
      event.preventDefault()
      return setOpen(open ? undefined : 'palette')
    }
    if (metaKey || ctrlKey || altKey || isTyping(event)) return
    const page = previous.current === 'g' && PAGES.find(({ title }) => pageKey(title) === key)
    previous.current = key
    const actions: Record<string, () => void> = {
      '/': () => document.querySelector<HTMLElement>('main input[type=search]')?.focus(),
      n: () => document.querySelector<HTMLElement>('[data-picker=Namespace]')?.click(),
      t: toggleTheme,
    }
    const single = localStorage.getItem(SINGLE_KEYS_OFF)
      ? undefined
      : page
        ? () => router.push(href(page.path))
        : actions[key]
    const action = key === '?' ? () => setOpen('list') : single
    if (!action) return
    event.preventDefault()
    action()
  })
  useEffect(() => {
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])

  return (
    <>
      <Button
        variant="quiet"
        icon={Search}
        aria-label="Search"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen('palette')}
        className="max-md:px-2 md:border"
      >
        <span className="max-md:hidden">Search</span>
        <kbd className="ml-3 font-sans text-xs font-normal max-md:hidden">Ctrl/⌘ K</kbd>
      </Button>
      {open === 'palette' && <Palette onClose={() => setOpen(undefined)} />}
      {open === 'list' && <ShortcutList onClose={() => setOpen(undefined)} />}
    </>
  )
}
