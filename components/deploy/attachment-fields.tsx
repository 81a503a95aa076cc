import type { ReactNode } from 'react'
import { Disclosure } from '@/components/ui/disclosure'
import { Field, Input, TextArea } from '@/components/ui/fields'
import { NO_PAIRS, type PairsDraft, PairsField, readPairs } from '@/components/ui/pairs-field'
import type { ContainerView } from '@/lib/core/features/deploy/release-view'
import { FILE_WORDS, splitLines } from './typed-values'

const FIELDS = {
  volumePath: { label: 'Volume path', example: '/data' },
  volumeSize: { label: 'Volume size', example: '1Gi' },
  command: { label: 'Command', example: 'The image’s own. One word to a line.', list: true },
  args: { label: 'Arguments', example: 'One to a line', list: true },
  pullSecret: { label: 'Pull secret', example: 'None' },
}
type Key = keyof typeof FIELDS
const KEYS = Object.keys(FIELDS) as Key[]

export const ATTACHMENT_KEYS = [...KEYS, 'files']

export interface AttachmentDraft {
  typed: Partial<Record<Key, string>>
  files: PairsDraft
}

export const NO_ATTACHMENTS: AttachmentDraft = { typed: {}, files: NO_PAIRS }

function presentText(container: ContainerView, key: Key): string {
  return [container[key] ?? []].flat().join('\n')
}

function presentFiles({ files }: ContainerView): Record<string, string | undefined> {
  return Object.fromEntries(files.map(({ path, text }) => [path, text]))
}

/** The settings that differ from what the container has. */
export function readAttachments(
  container: ContainerView,
  { typed, files }: AttachmentDraft,
): { settings: Record<string, unknown>; fault?: string } {
  const { changes, fault } = readPairs(files, presentFiles(container))
  const edited = KEYS.flatMap((key): [Key, unknown][] => {
    const text = typed[key]?.trim()
    if (text === undefined || text === presentText(container, key).trim()) return []
    if (!text) return key === 'volumeSize' ? [] : [[key, null]]
    return [[key, 'list' in FIELDS[key] ? splitLines(text) : text]]
  })
  return { settings: { ...Object.fromEntries(edited), ...(changes && { files: changes }) }, fault }
}

interface Props {
  container: ContainerView
  draft: AttachmentDraft
  onChange(draft: AttachmentDraft): void
  errorAt(field: string): string | undefined
  disabled: boolean
}

export function AttachmentFields({ container, draft, onChange, errorAt, disabled }: Props): ReactNode {
  return (
    <Disclosure summary="Files, volume and command" className="col-span-full">
      <div className="grid items-start gap-x-4 gap-y-3 sm:grid-cols-2">
        <PairsField
          stacked
          label="Config files"
          noun="file"
          words={FILE_WORDS}
          present={presentFiles(container)}
          draft={draft.files}
          error={readAttachments(container, draft).fault ?? errorAt('settings.files')}
          disabled={disabled}
          onChange={(files) => onChange({ ...draft, files })}
        />
        {KEYS.map((key) => {
          const Control = 'list' in FIELDS[key] ? TextArea : Input
          return (
            <Field key={key} label={FIELDS[key].label} error={errorAt(`settings.${key}`)}>
              {(wiring) => (
                <Control
                  {...wiring}
                  disabled={disabled}
                  placeholder={FIELDS[key].example}
                  className="field-sizing-content max-h-40 font-mono text-xs leading-5"
                  value={draft.typed[key] ?? presentText(container, key)}
                  onChange={({ target }) => onChange({ ...draft, typed: { ...draft.typed, [key]: target.value } })}
                />
              )}
            </Field>
          )
        })}
      </div>
    </Disclosure>
  )
}
