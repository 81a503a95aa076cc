'use client'

import { CircleAlert, KeyRound } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { EditDialog } from '@/components/changes/edit-dialog'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Field, Select, TextArea } from '@/components/ui/fields'
import { Card } from '@/components/ui/section'
import type { Reference } from '@/lib/core/features/deploy/references'
import type { ReleaseView } from '@/lib/core/features/deploy/release-view'
import { listed } from '@/lib/core/model/words'

function Mark({ reference: { state, optional, missingKeys } }: { reference: Reference }): ReactNode {
  if (state === 'unknown') return <Badge>Not visible to you</Badge>
  if (state === 'missing' && optional) return <Badge>Absent, and optional</Badge>
  const fault =
    state === 'missing' ? 'Missing' : missingKeys.length > 0 && `No key ${listed(missingKeys, 'disjunction')}`
  return (
    fault && (
      <Badge tone="bad" icon={CircleAlert}>
        {fault}
      </Badge>
    )
  )
}

function ReplaceKey({ view, secret, onClose }: { view: ReleaseView; secret: Reference; onClose(): void }): ReactNode {
  const [key, setKey] = useState(secret.missingKeys[0] ?? secret.keys[0])
  const [value, setValue] = useState('')
  const settings = { container: view.containers[0]!.name, secretKeys: { [`${secret.name}/${key}`]: value } }
  const hint =
    value === value.trim()
      ? 'The present value is never shown.'
      : 'It starts or ends with a space or a line break, which is kept.'
  return (
    <EditDialog
      title={`Replace a key of Secret ${secret.name}`}
      intent={value ? { type: 'configure', target: view.root, settings } : undefined}
      onClose={onClose}
    >
      {() => (
        <>
          <Field label="Key">
            {(wiring) => (
              <Select {...wiring} value={key} onChange={({ target }) => setKey(target.value)}>
                {secret.keys.map((one) => (
                  <option key={one}>{one}</option>
                ))}
              </Select>
            )}
          </Field>
          <Field label="New value" hint={hint}>
            {(wiring) => (
              <TextArea
                {...wiring}
                data-autofocus
                rows={2}
                autoComplete="off"
                className="font-mono text-xs [-webkit-text-security:disc]"
                value={value}
                onChange={({ target }) => setValue(target.value)}
              />
            )}
          </Field>
        </>
      )}
    </EditDialog>
  )
}

/** The Secrets, ConfigMaps and volumes that an app's pods need, and which of them are not there. */
export function ReferenceList({ view, disabled }: { view: ReleaseView; disabled: boolean }): ReactNode {
  const { references, emptyDirs, containers } = view
  const [replacing, setReplacing] = useState<Reference>()
  if (references.length + emptyDirs.length === 0) return null
  const row = 'flex min-h-8 flex-wrap items-center gap-x-3 py-1'
  return (
    <Card className="px-4 pt-3 pb-2">
      <h3 className="text-xs font-medium">Mounts and references</h3>
      <ul aria-label="Mounts and references" className="divide-y">
        {references.map((reference) => {
          const { kind, name, uses, keys } = reference
          return (
            <li key={`${kind} ${name}`} className={row}>
              <span className="min-w-0 wrap-anywhere">
                <span className="text-muted">{kind}</span> <b className="font-medium">{name}</b>
              </span>
              <span className="min-w-40 flex-1 text-xs text-muted wrap-anywhere">{uses.join(', ')}</span>
              <Mark reference={reference} />
              {kind === 'Secret' && keys.length > 0 && containers.length > 0 && !disabled && (
                <Button
                  small
                  variant="quiet"
                  icon={KeyRound}
                  aria-label={`Replace a key of ${name}`}
                  onClick={() => setReplacing(reference)}
                >
                  Replace a key
                </Button>
              )}
            </li>
          )
        })}
        {emptyDirs.length > 0 && (
          <li className={row}>
            <span className="text-muted">emptyDir</span>
            <span className="min-w-0 flex-1 text-xs text-muted wrap-anywhere">
              {listed(emptyDirs)}, lost with each pod
            </span>
          </li>
        )}
      </ul>
      {replacing && <ReplaceKey view={view} secret={replacing} onClose={() => setReplacing(undefined)} />}
    </Card>
  )
}
