'use client'

import clsx from 'clsx'
import { type ReactNode, useState } from 'react'
import { Review } from '@/components/changes/review'
import { useFieldErrors } from '@/components/exposure/use-field-errors'
import { Field, Input, TextArea } from '@/components/ui/fields'
import { parseEnvLines } from '@/lib/core/features/deploy/env-lines'
import type { ContainerView } from '@/lib/core/features/deploy/release-view'
import type { ObjectRef } from '@/lib/core/model/objects'
import {
  ATTACHMENT_KEYS,
  type AttachmentDraft,
  AttachmentFields,
  NO_ATTACHMENTS,
  readAttachments,
} from './attachment-fields'
import { VariableList } from './variable-list'

const LABELS = {
  image: 'Image',
  cpu: 'CPU request',
  cpuLimit: 'CPU limit',
  memory: 'Memory request',
  memoryLimit: 'Memory limit',
}
type Key = keyof typeof LABELS
const KEYS = Object.keys(LABELS) as Key[]

const MAPS = {
  env: { label: 'Set variables', example: 'NAME=value, one to a line' },
  secrets: { label: 'Set secret values', example: 'NAME=value, kept in a Secret' },
  secretRefs: { label: 'Refer to Secrets', example: 'NAME=secret/key' },
}
type MapKey = keyof typeof MAPS
const MAP_KEYS = Object.keys(MAPS) as MapKey[]

interface Draft {
  typed: Partial<Record<Key, string>>
  lines: Partial<Record<MapKey, string>>
  unset: string[]
  attachments: AttachmentDraft
}

const BLANK: Draft = { typed: {}, lines: {}, unset: [], attachments: NO_ATTACHMENTS }

/** One container's image, resources, env and attachments. An edit opens its review beneath. */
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
  const maps = MAP_KEYS.map((key) => {
    const { env, fault } = parseEnvLines(lines[key] ?? '')
    const going = unset.filter((name) => key === (container.secrets.includes(name) ? 'secrets' : 'env'))
    return { key, fault, values: { ...Object.fromEntries(going.map((name) => [name, null])), ...env } }
  })
  const attached = readAttachments(container, draft.attachments)
  const edited = KEYS.filter((key) => typed[key] !== undefined && typed[key] !== (container[key] ?? ''))
  const settings = {
    ...Object.fromEntries(edited.map((key) => [key, key === 'image' ? typed[key] : typed[key]!.trim() || null])),
    ...Object.fromEntries(maps.flatMap(({ key, values }) => (Object.keys(values).length > 0 ? [[key, values]] : []))),
    ...attached.settings,
  }
  const active = ![...maps, attached].some(({ fault }) => fault) && Object.keys(settings).length > 0
  const { review, errorAt } = useFieldErrors(
    active ? [...KEYS, ...MAP_KEYS, ...ATTACHMENT_KEYS].map((key) => `settings.${key}`) : [],
  )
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
      <VariableList target={target} container={container} unset={unset} onToggle={disabled ? undefined : toggle} />
      {maps.map(({ key, fault }) => (
        <Field
          key={key}
          label={MAPS[key].label}
          error={fault ?? errorAt(`settings.${key}`)}
          className={key === 'env' ? 'col-span-full' : 'col-span-2'}
        >
          {(wiring) => (
            <TextArea
              {...wiring}
              rows={1}
              disabled={disabled}
              autoComplete="off"
              placeholder={MAPS[key].example}
              className="field-sizing-content font-mono text-xs leading-5"
              value={lines[key] ?? ''}
              onChange={({ target: { value } }) => setDraft({ ...draft, lines: { ...lines, [key]: value } })}
            />
          )}
        </Field>
      ))}
      <AttachmentFields
        {...{ container, errorAt, disabled }}
        draft={draft.attachments}
        onChange={(attachments) => setDraft({ ...draft, attachments })}
      />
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
