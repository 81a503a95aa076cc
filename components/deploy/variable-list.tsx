'use client'

import clsx from 'clsx'
import { Eye, EyeOff, KeyRound, Undo2, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { useView } from '@/lib/client/use-topic'
import type { ContainerView } from '@/lib/core/features/deploy/release-view'
import type { ObjectRef } from '@/lib/core/model/objects'

interface Props {
  target: ObjectRef
  container: ContainerView
  unset: string[]
  /** Absent where nothing can be changed. */
  onToggle?(name: string): void
}

/** A container's variables by name. Their values reach the browser only once someone asks for them. */
export function VariableList({ target, container, unset, onToggle }: Props): ReactNode {
  const [shown, setShown] = useState(false)
  const { value: all, error } = useView('env', shown ? target : undefined)
  if (container.env.length === 0) return null
  return (
    <div className="col-span-full flex flex-col gap-1">
      <div className="flex items-center justify-between">
        <h3 className="text-xs font-medium">Variables</h3>
        <Button small variant="quiet" icon={shown ? EyeOff : Eye} onClick={() => setShown(!shown)}>
          {shown ? 'Hide values' : 'Show values'}
        </Button>
      </div>
      {error && (
        <p role="alert" className="text-xs text-bad">
          {error.message}
        </p>
      )}
      <ul aria-label="Variables" className={clsx('flex gap-1', shown ? 'flex-col' : 'flex-wrap')}>
        {container.env.map((name) => {
          const going = unset.includes(name)
          const known = all?.[container.name]?.[name]
          return (
            <li
              key={name}
              className="flex min-h-6 min-w-0 items-start gap-1.5 rounded bg-raised pl-2 font-mono text-xs"
            >
              {container.secrets.includes(name) && (
                <KeyRound role="img" aria-label="Secret" className="mt-1.5 size-3 shrink-0 text-muted" />
              )}
              <span
                className={clsx(
                  'min-w-0 flex-1 py-1 whitespace-pre-wrap wrap-anywhere',
                  going && 'text-muted line-through',
                  !onToggle && 'pr-2',
                )}
              >
                {name}
                {known &&
                  (known.from ? <span className="font-sans text-muted"> from {known.from}</span> : `=${known.value}`)}
              </span>
              {onToggle && (
                <Button
                  small
                  variant="quiet"
                  icon={going ? Undo2 : X}
                  aria-label={`${going ? 'Keep' : 'Unset'} ${name}`}
                  onClick={() => onToggle(name)}
                />
              )}
            </li>
          )
        })}
      </ul>
    </div>
  )
}
