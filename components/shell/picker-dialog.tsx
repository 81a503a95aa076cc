'use client'

import { Check } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { CommandDialog, CommandItem } from '@/components/ui/command-dialog'
import { matchesText } from '@/lib/core/model/words'

const MOST_SHOWN = 100

interface Props {
  title: string
  names: string[]
  current?: string
  /** The label of a first choice that stands for no name. */
  none?: string
  /** A name that is not listed may be typed. */
  open?: boolean
  onPick(name: string): void
  onClose(): void
}

export function PickerDialog({ title, names, current = '', none, open, onPick, onClose }: Props): ReactNode {
  const [text, setText] = useState('')
  const typed = text.trim().toLowerCase()
  const hasText = matchesText(text)
  const choices = [
    ...(none && !typed ? [{ name: '', label: none }] : []),
    ...names
      .filter((name) => hasText(name))
      .slice(0, MOST_SHOWN)
      .map((name) => ({ name, label: name })),
    ...(open && typed && !names.includes(typed) ? [{ name: typed, label: `Use “${typed}”` }] : []),
  ]
  return (
    <CommandDialog
      title={title}
      placeholder={`Find ${open ? 'or type ' : ''}a ${title.toLowerCase()}`}
      text={text}
      onText={setText}
      first={choices[0]?.label}
      onClose={onClose}
    >
      {choices.map(({ name, label }) => (
        <CommandItem key={label} value={label} onSelect={() => onPick(name)}>
          <span className="min-w-0 flex-1 wrap-anywhere">{label}</span>
          {name === current && <Check role="img" aria-label="current" className="size-3.5 shrink-0 text-accent" />}
        </CommandItem>
      ))}
    </CommandDialog>
  )
}
