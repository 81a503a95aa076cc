'use client'

import clsx from 'clsx'
import { Undo2, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Review } from '@/components/changes/review'
import { useFieldErrors } from '@/components/exposure/use-field-errors'
import { Button } from '@/components/ui/button'
import { Field, Input, TextArea } from '@/components/ui/fields'
import { parseEnvLines } from '@/lib/core/features/deploy/env-lines'
import type { ContainerView } from '@/lib/core/features/deploy/release-view'
import type { ObjectRef } from '@/lib/core/model/objects'

const LABELS = {
  image: 'Image',
  cpu: 'CPU request',
  cpuLimit: 'CPU limit',
  memory: 'Memory request',
  memoryLimit: 'Memory limit',
}
type Key = keyof typeof LABELS
const KEYS = Object.keys(LABELS) as Key[]

interface Draft {
  typed: Partial<Record<Key, string>>
  lines: string
  unset: string[]
}

const BLANK: Draft = { typed: {}, lines: '', unset: [] }

/** One container's image, resources and env. An edit opens its review beneath. */
export function ContainerForm({
  target,
  container,
  disabled,
}: {
  target: ObjectRef
  container: ContainerView
  disabled: boolean
}): ReactNode {
  const [draft, setDraft] = useState(BLANK)
  const { typed, lines, unset } = draft
  const { env: set, fault } = parseEnvLines(lines)
  const env = { ...Object.fromEntries(unset.map((name) => [name, null])), ...set }
  const edited = KEYS.filter((key) => typed[key] !== undefined && typed[key] !== (container[key] ?? ''))
  const settings = {
    ...Object.fromEntries(edited.map((key) => [key, key === 'image' ? typed[key] : typed[key]!.trim() || null])),
    ...(Object.keys(env).length > 0 && { env }),
  }
  const active = !fault && Object.keys(settings).length > 0
  const { review, errorAt } = useFieldErrors(active ? [...KEYS, 'env'].map((key) => `settings.${key}`) : [])
  const toggle = (name: string): void =>
    setDraft({ ...draft, unset: unset.includes(name) ? unset.filter((other) => other !== name) : [...unset, name] })

  return (
    <div className="grid grid-cols-2 gap-x-4 gap-y-3 md:grid-cols-4">
      {KEYS.map((key) => (
        <Field
          key={key}
          label={LABELS[key]}
          error={errorAt(`settings.${key}`)}
          className={clsx(key === 'image' && 'col-span-full')}
        >
          {(wiring) => (
            <Input
              {...wiring}
              form={review.id}
              disabled={disabled}
              placeholder="None"
              className="font-mono text-xs"
              value={typed[key] ?? container[key] ?? ''}
              onChange={({ target: { value } }) => setDraft({ ...draft, typed: { ...typed, [key]: value } })}
            />
          )}
        </Field>
      ))}
      <Field
        label="Set variables"
        error={fault ?? errorAt('settings.env')}
        hint="Values are never shown once they are set."
        className="col-span-full"
      >
        {(wiring) => (
          <TextArea
            {...wiring}
            rows={1}
            disabled={disabled}
            placeholder="NAME=value, one to a line"
            className="field-sizing-content font-mono text-xs leading-5"
            value={lines}
            onChange={({ target: { value } }) => setDraft({ ...draft, lines: value })}
          />
        )}
      </Field>
      {container.env.length > 0 && (
        <ul aria-label="Variables" className="col-span-full flex flex-wrap gap-1">
          {container.env.map((name) => {
            const going = unset.includes(name)
            return (
              <li key={name} className="flex min-h-6 min-w-0 items-center rounded bg-raised pl-2 font-mono text-xs">
                <span className={clsx('min-w-0 wrap-anywhere', going && 'text-muted line-through', disabled && 'pr-2')}>
                  {name}
                </span>
                {!disabled && (
                  <Button
                    small
                    variant="quiet"
                    icon={going ? Undo2 : X}
                    aria-label={`${going ? 'Keep' : 'Unset'} ${name}`}
                    onClick={() => toggle(name)}
                  />
                )}
              </li>
            )
          })}
        </ul>
      )}
      <Review
        {...review}
        className={`col-span-full ${review.className}`}
        intent={
          active ? { type: 'configure', target, settings: { container: container.name, ...settings } } : undefined
        }
        onClose={() => setDraft(BLANK)}
      />
    </div>
  )
}
