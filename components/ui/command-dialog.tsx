'use client'

import { Command } from 'cmdk'
import { Search } from 'lucide-react'
import { type ComponentProps, type ReactNode, useState } from 'react'
import { Dialog } from './dialog'

interface Props {
  title: string
  placeholder: string
  text: string
  onText(text: string): void
  /** The first item's value. It is selected until the person moves, also when it arrives late. */
  first?: string
  onClose(): void
  children: ReactNode
}

/** A box to type in, over a list that the arrow keys walk. The caller does the filtering. */
export function CommandDialog({ title, placeholder, text, onText, first, onClose, children }: Props): ReactNode {
  const [moved, setMoved] = useState<{ first?: string; value: string }>()
  return (
    <Dialog bare title={title} onClose={onClose}>
      <Command
        label={title}
        value={moved && moved.first === first ? moved.value : first}
        onValueChange={(value) => setMoved({ first, value })}
        shouldFilter={false}
        loop
        vimBindings={false}
        className="flex min-h-0 flex-col"
      >
        <div className="flex shrink-0 items-center gap-2.5 border-b px-4">
          <Search aria-hidden className="size-4 shrink-0 text-muted" />
          <Command.Input
            data-autofocus
            value={text}
            onValueChange={onText}
            placeholder={placeholder}
            maxLength={300}
            className="h-12 min-w-0 flex-1 text-[15px] outline-none placeholder:text-muted"
          />
        </div>
        <Command.List className="max-h-96 overflow-y-auto p-1.5">{children}</Command.List>
        <Command.Empty className="px-4 pb-5 text-muted">Nothing matches.</Command.Empty>
      </Command>
    </Dialog>
  )
}

export function CommandItem(props: ComponentProps<typeof Command.Item>): ReactNode {
  return (
    <Command.Item
      className="flex min-h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 py-1 data-[selected=true]:bg-raised"
      {...props}
    />
  )
}
