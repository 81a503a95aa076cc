import type { ReactNode } from 'react'
import { Field, Input, Select, TextArea } from '@/components/ui/fields'
import type { ServiceView } from '@/lib/core/features/exposure/exposure-view'
import type { EntryOptions } from '@/lib/core/features/exposure/inputs'
import { type Draft, type EntryDraft, isEntryDraft, offeredOptions, shownOptions } from './draft'

interface Props<D> {
  service: ServiceView
  gateways: string[]
  draft: D
  onDraft(draft: Draft): void
  /** The review's form, which Enter submits. */
  form: string
  errorAt(field: string): string | undefined
}

/** Each option's label, and what leaving it empty means on a new entry point. */
const OPTIONS: Record<keyof EntryOptions, [label: string, blank: string]> = {
  host: ['Host', 'app.example.com'],
  path: ['Path', '/'],
  port: ['Service port', 'Choose…'],
  termination: ['TLS', 'Default'],
  tlsSecret: ['TLS Secret', 'Default certificate'],
  ingressClass: ['Ingress class', 'Default class'],
  gateway: ['Gateway', 'namespace/name'],
}

const TERMINATIONS = [
  ['edge', 'Edge'],
  ['passthrough', 'Passthrough'],
  ['reencrypt', 'Re-encrypt'],
  ['none', 'None (plain HTTP)'],
]

function EntryFields({ service, gateways, draft, onDraft, form, errorAt }: Props<EntryDraft>): ReactNode {
  const { entry, to, typed } = draft
  const lists: Partial<Record<keyof EntryOptions, string[][]>> = {
    port: service.ports.map(({ name, port }) => [String(port), name ? `${port} (${name})` : String(port)]),
    termination:
      to === 'HTTPRoute'
        ? TERMINATIONS.filter(([value]) => ['edge', 'none', entry?.now.termination].includes(value))
        : TERMINATIONS,
    ...(gateways.length > 0 && { gateway: gateways.map((gateway) => [gateway, gateway]) }),
  }
  const shown = shownOptions(service, draft)
  const fields = offeredOptions(service, draft).map((option) => {
    const [label, blank] = OPTIONS[option]
    const list = lists[option]
    const kept = entry && (option !== 'gateway' || entry.ref.kind === to)
    const now = shown[option] ?? (list?.length === 1 && !kept ? list[0]![0] : undefined)
    const shared = {
      form,
      value: typed[option] ?? now ?? '',
      onChange: ({ target: { value } }: { target: { value: string } }) =>
        // Plain HTTP has no Secret, so the form shows none.
        onDraft({
          ...draft,
          typed: { ...typed, [option]: value, ...(option === 'termination' && value === 'none' && { tlsSecret: '' }) },
        }),
    }
    return (
      <Field
        key={option}
        label={label}
        error={errorAt(option)}
        className={option === 'host' ? 'grow-3 basis-72' : 'grow basis-32'}
      >
        {(wiring) =>
          list ? (
            <Select {...wiring} {...shared}>
              {!now && <option value="">{kept ? 'As it is' : option === 'gateway' ? 'Choose…' : blank}</option>}
              {list.map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </Select>
          ) : (
            <Input {...wiring} {...shared} placeholder={kept && !now ? 'As it is' : blank} />
          )
        }
      </Field>
    )
  })
  const hosts = Object.keys(entry?.hosts ?? {})
  return (
    <>
      {hosts.length > 0 && to !== 'None' && (
        <Field label="Applies to" className="grow basis-48">
          {(wiring) => (
            <Select
              {...wiring}
              value={draft.host ?? ''}
              onChange={({ target }) => onDraft({ ...draft, host: target.value || undefined, typed: {} })}
            >
              <option value="">All {hosts.length} hosts</option>
              {hosts.map((host) => (
                <option key={host}>{host}</option>
              ))}
            </Select>
          )}
        </Field>
      )}
      {fields}
    </>
  )
}

/** What can be set along with a draft. */
export function DraftFields({ draft, ...props }: Props<Draft>): ReactNode {
  const { service, onDraft, errorAt } = props
  return (
    <div className="flex flex-wrap items-start gap-3 empty:hidden">
      {isEntryDraft(draft) ? (
        <EntryFields draft={draft} {...props} />
      ) : (
        draft.to === 'LoadBalancer' && (
          <Field
            label="Allow-list"
            hint="Ranges such as 192.0.2.0/24, one to a line. Empty admits everyone."
            error={errorAt('sourceRanges')}
            className="w-full max-w-md"
          >
            {(wiring) => (
              <TextArea
                {...wiring}
                rows={3}
                placeholder="Any address"
                className="font-mono text-xs"
                value={draft.ranges ?? service.ranges.join('\n')}
                onChange={({ target }) => onDraft({ ...draft, ranges: target.value })}
              />
            )}
          </Field>
        )
      )}
    </div>
  )
}
