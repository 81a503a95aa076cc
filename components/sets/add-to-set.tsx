'use client'

import { ListPlus } from 'lucide-react'
import Link from 'next/link'
import { type FormEvent, type ReactNode, useState } from 'react'
import { createPortal } from 'react-dom'
import { Button, buttonClass } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Field, Input } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { usePortal } from '@/lib/client/portal'
import { useApi } from '@/lib/client/use-api'
import { useHref } from '@/lib/client/use-query'
import type { Member } from '@/lib/core/live/bulk'
import type { SavedSet } from '@/lib/core/features/sets/saved-set'
import { counted } from '@/lib/core/model/words'
import type { IntentInput } from '@/lib/core/registry'
import { heldIntents, useSets } from './use-sets'

type Added = SavedSet & { added: string[] }

function Choose({ intent, onAdded }: { intent: IntentInput; onAdded(set: Added): void }): ReactNode {
  const sets = useSets().value?.sets ?? []
  const { call, busy, error } = useApi()
  const [typed, setTyped] = useState<string>()
  const name = typed ?? (intent.type === 'set' ? intent.name : (sets[0]?.name ?? ''))
  const known = sets.find((set) => set.name.toLowerCase() === name.trim().toLowerCase())
  // When, why and through what are chosen for the whole set, at its review.
  const { at: _at, for: _for, via: _via, into: _into, reason: _reason, ...own } = intent
  const intents: Member[] = own.type === 'set' ? own.intents : [own]

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault()
    const set = await call<Added>('POST', '/sets', { name, intents })
    if (!set) return
    for (const { id, withheld } of set.items)
      if (withheld && set.added.includes(id)) heldIntents.set(id, intents[set.added.indexOf(id)]!)
    onAdded(set)
  }

  return (
    <form onSubmit={submit} className="flex flex-col gap-3">
      <Field label="Set" error={error?.message} hint="Nothing is written until you review and apply the set.">
        {(wiring) => (
          <Input
            {...wiring}
            data-autofocus
            required
            maxLength={100}
            placeholder="Sale"
            value={name}
            onChange={({ target }) => setTyped(target.value)}
          />
        )}
      </Field>
      {sets.length > 0 && (
        <div role="group" aria-label="Your sets" className="flex flex-wrap gap-1.5">
          {sets.map((set) => (
            <Button
              key={set.id}
              small
              aria-pressed={set === known}
              className="max-w-full aria-pressed:border-accent"
              onClick={() => setTyped(set.name)}
            >
              <span className="truncate">{set.name}</span> <span className="text-muted">{set.items.length}</span>
            </Button>
          ))}
        </div>
      )}
      <Button type="submit" variant="primary" disabled={busy} className="self-start">
        {known ? 'Add to this set' : 'Save as a new set'}
      </Button>
    </form>
  )
}

function Outcome({ set: { name, items, added }, onClose }: { set: Added; onClose(): void }): ReactNode {
  const href = useHref()
  return (
    <>
      <p role="status" className="wrap-anywhere">
        <b className="font-medium">{name}</b> now holds {counted(items.length, 'change')}.
      </p>
      {items.some(({ id, withheld }) => withheld && added.includes(id)) && (
        <Notice tone="warn">
          Secret and env values are not stored. Apply the set from this tab, without reloading it.
        </Notice>
      )}
      <div className="flex gap-2">
        <Button autoFocus variant="primary" onClick={onClose}>
          Go on
        </Button>
        <Link href={href('/sets')} onClick={onClose} className={buttonClass()}>
          Open your sets
        </Link>
      </div>
    </>
  )
}

/** Keeps a review's intent for later, in a named set. `onAdded` ends that review. */
export function AddToSet({
  intent,
  disabled,
  onAdded,
}: {
  intent: IntentInput
  disabled: boolean
  onAdded(): void
}): ReactNode {
  const { readOnly } = usePortal()
  const [open, setOpen] = useState(false)
  const [set, setSet] = useState<Added>()
  const title = intent.type === 'set' ? 'Save the set' : 'Add to a set'
  if (readOnly) return null

  function close(): void {
    setOpen(false)
    if (set) onAdded()
  }

  return (
    <>
      <Button icon={ListPlus} disabled={disabled} onClick={() => setOpen(true)}>
        {title}
      </Button>
      {open &&
        // Outside the review's form, whose Enter applies and whose Escape cancels.
        createPortal(
          <div onSubmit={(event) => event.stopPropagation()} onKeyDown={(event) => event.stopPropagation()}>
            <Dialog title={title} onClose={close}>
              {set ? <Outcome set={set} onClose={close} /> : <Choose intent={intent} onAdded={setSet} />}
            </Dialog>
          </div>,
          document.body,
        )}
    </>
  )
}
