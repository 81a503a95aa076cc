'use client'

import { type ReactNode, useState } from 'react'
import { FileButton } from '@/components/autoscaling/file-button'
import { EditDialog } from '@/components/changes/edit-dialog'
import { Field, Input, Select, TextArea } from '@/components/ui/fields'
import { Segmented } from '@/components/ui/segmented'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { useView } from '@/lib/client/use-topic'
import type { CertificateChoices } from '@/lib/core/features/exposure/set-certificate'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'

type Origin = 'secret' | 'pair' | 'issuer'

const HALVES = { certificate: 'Certificate and chain', key: 'Private key' } as const
/** One byte more than the server takes, so that it is the one to refuse. */
const MAX_BYTES = 65_537

function describeSecret({
  name,
  hosts = [],
  notAfter,
  state,
}: NonNullable<CertificateChoices['secrets']>[number]): string {
  const standing = state === 'valid' || state === 'expiring' ? `until ${notAfter?.slice(0, 10)}` : state
  return [name, hosts.join(', '), standing].filter(Boolean).join(' · ')
}

function Pick({
  label,
  value,
  options,
  onChange,
}: {
  label: string
  value: string
  options: [value: string, text: string][]
  onChange(value: string): void
}): ReactNode {
  return (
    <Field label={label}>
      {(wiring) => (
        <Select {...wiring} value={value} onChange={({ target }) => onChange(target.value)}>
          {options.map(([key, text]) => (
            <option key={key} value={key}>
              {text}
            </option>
          ))}
        </Select>
      )}
    </Field>
  )
}

/** Gives an Ingress or a Route its certificate: from a Secret, an uploaded pair, or a cert-manager issuer. */
export function CertificateDialog({ target, onClose }: { target: ObjectRef; onClose(): void }): ReactNode {
  const { value: choices, error } = useView('certificates', target)
  const [chosen, setOrigin] = useState<Origin>()
  const [typed, setTyped] = useState({ host: '', secret: '', issuer: '', certificate: '', key: '' })
  const set = (field: keyof typeof typed) => (text: string) => setTyped((before) => ({ ...before, [field]: text }))
  const { hosts = [], secrets, issuers } = choices ?? {}
  const origin = chosen ?? (secrets?.length === 0 ? 'pair' : 'secret')
  const { host, secret, certificate, key } = typed
  const issuer = issuers?.find((one) => nameOf(one) === typed.issuer)
  const given = {
    secret: secret && { secret },
    pair: certificate && key && { pair: { certificate, key } },
    issuer: issuer && { issuer },
  }[origin]
  const noIssuer = !issuers
    ? 'This cluster does not have cert-manager.'
    : issuers.length === 0
      ? 'There is no issuer that you may see.'
      : undefined
  const origins = [
    {
      value: 'secret',
      label: 'A Secret',
      off: secrets?.length === 0 ? 'This namespace has no TLS Secret.' : undefined,
    },
    { value: 'pair', label: 'Upload' },
    { value: 'issuer', label: 'cert-manager', off: noIssuer },
  ] as const

  function fields(errorAt: (field: string) => string | undefined): ReactNode {
    if (!choices) return error ? <ProblemState error={error} /> : <Skeleton className="h-24" />
    return (
      <>
        <Segmented<Origin> label="From" value={origin} options={origins} onChange={setOrigin} />
        {hosts.length > 1 && (
          <Pick
            label="For"
            value={host}
            options={[['', 'All its hosts'], ...hosts.map((one): [string, string] => [one, one])]}
            onChange={set('host')}
          />
        )}
        {origin === 'secret' &&
          (secrets ? (
            <Pick
              label="TLS Secret"
              value={secret}
              options={[['', ''], ...secrets.map((one): [string, string] => [one.name, describeSecret(one)])]}
              onChange={set('secret')}
            />
          ) : (
            <Field label="TLS Secret" hint="You may not list Secrets, so type its name.">
              {(wiring) => (
                <Input {...wiring} value={secret} onChange={({ target: { value } }) => set('secret')(value)} />
              )}
            </Field>
          ))}
        {origin === 'issuer' && (
          <Pick
            label="Issuer"
            value={typed.issuer}
            options={[['', ''], ...(issuers ?? []).map((one): [string, string] => [nameOf(one), nameOf(one)])]}
            onChange={set('issuer')}
          />
        )}
        {origin === 'pair' && (
          <div className="grid items-start gap-4 sm:grid-cols-2">
            {(['certificate', 'key'] as const).map((half) => (
              <Field key={half} label={HALVES[half]} error={errorAt(`pair.${half}`)}>
                {(wiring) => (
                  <>
                    <TextArea
                      {...wiring}
                      rows={4}
                      autoComplete="off"
                      placeholder="Paste it in PEM"
                      className={`font-mono text-xs ${half === 'key' && key ? '[-webkit-text-security:disc]' : ''}`}
                      value={typed[half]}
                      onChange={({ target: { value } }) => set(half)(value)}
                    />
                    <FileButton
                      label={`Choose the ${half} file`}
                      onFile={(file) => void file.slice(0, MAX_BYTES).text().then(set(half))}
                    />
                  </>
                )}
              </Field>
            ))}
          </div>
        )}
      </>
    )
  }

  return (
    <EditDialog
      title={`Certificate of ${nameOf(target)}`}
      intent={given ? { type: 'certificate', target, host: host || undefined, ...given } : undefined}
      fields={['pair.certificate', 'pair.key']}
      onClose={onClose}
    >
      {fields}
    </EditDialog>
  )
}
