'use client'

import type { ReactNode } from 'react'
import { PAGES } from '@/components/shell/navigation'
import { Dialog } from '@/components/ui/dialog'
import { Checkbox } from '@/components/ui/fields'
import { pageKey, SINGLE_KEYS_OFF } from './keys'

const SHORTCUTS = [
  ['Search, or type a command', 'Ctrl/⌘', 'K'],
  ['Filter this page', '/'],
  ['Switch namespace', 'N'],
  ['Switch between light and dark', 'T'],
  ['Move a slider', '←', '→'],
  ['Apply a slider’s review', 'Enter'],
  ['Cancel or close', 'Esc'],
  ['This list', '?'],
  ...PAGES.map(({ title }) => [`Go to ${title}`, 'G', pageKey(title).toUpperCase()]),
]

export function ShortcutList({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="gap-10 sm:columns-2">
        {SHORTCUTS.map(([what, ...keys]) => (
          <div key={what} className="flex h-8 break-inside-avoid items-center justify-between gap-3">
            <dt>{what}</dt>
            <dd className="flex gap-1">
              {keys.map((key, index) => (
                <kbd
                  key={index}
                  className="min-w-6 rounded border bg-raised px-1.5 text-center font-sans text-xs leading-5"
                >
                  {key}
                </kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <Checkbox
        defaultChecked={!localStorage.getItem(SINGLE_KEYS_OFF)}
        onChange={({ target }) => localStorage.setItem(SINGLE_KEYS_OFF, target.checked ? '' : 'true')}
        className="text-muted"
      >
        Use the single-key shortcuts
      </Checkbox>
    </Dialog>
  )
}
