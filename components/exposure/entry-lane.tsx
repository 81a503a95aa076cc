'use client'

import { Check, CircleAlert, Clock, DoorClosed, FileKey, Pencil, Signpost, Trash2, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { Badge } from '@/components/ui/badge'
import { Button, buttonClass } from '@/components/ui/button'
import type { EntryView } from '@/lib/core/features/exposure/entry-view'
import type { ServiceView } from '@/lib/core/features/exposure/exposure-view'
import type { EntryKind } from '@/lib/core/features/exposure/inputs'
import { listed } from '@/lib/core/model/words'
import { Address } from './address'
import { AnnotationsButton } from './annotations-button'
import { CertificateDialog } from './certificate-dialog'
import { Choice } from './choice'
import type { EntryDraft } from './draft'
import { type Flow, Lane, Stop } from './path-parts'
import { TlsLines } from './tls-lines'
import Link from 'next/link'
import { useHref } from '@/lib/client/use-query'

const ADMISSIONS = {
  admitted: { flow: 'open', tone: 'neutral', icon: Check, word: 'Admitted' },
  pending: { flow: 'waiting', tone: 'warn', icon: Clock, word: 'Not admitted yet' },
  refused: { flow: 'broken', tone: 'bad', icon: CircleAlert, word: 'Refused' },
} as const

interface Props {
  draft?: EntryDraft
  onDraft(draft: EntryDraft | undefined): void
}

export function EntryLane({ entry, draft, onDraft }: Props & { entry: EntryView }): ReactNode {
  const { ref, rules, tls, admission, leftBehindBy, generated, choices, now } = entry
  const kind = ref.kind as EntryKind
  const [whyOff, href] = [useWhyOff(), useHref()]
  const [certifying, setCertifying] = useState(false)
  const { tone, icon, word, ...admitted } = ADMISSIONS[admission.state]
  const flow: Flow = draft ? (draft.to === 'None' ? 'going' : 'coming') : leftBehindBy ? 'waiting' : admitted.flow
  const propose = (to: EntryDraft['to'] | undefined): void => onDraft(to && { typed: {}, ...draft, entry, to })
  const editable = !leftBehindBy && choices[kind].options.length > 0 && !whyOff(choices[kind])
  const badge = (
    <>
      {leftBehindBy ? (
        <Badge tone="warn" icon={TriangleAlert}>
          Left behind
        </Badge>
      ) : (
        <Badge tone={tone} icon={icon}>
          {word}
        </Badge>
      )}
      {editable && (
        <Button
          small
          variant="quiet"
          icon={Pencil}
          aria-label={`Edit ${kind} ${ref.name}`}
          onClick={() => propose(kind)}
        />
      )}
    </>
  )
  return (
    <Lane flow={flow} from={tls ? 'https' : 'http'} to={now.port && `:${now.port}`}>
      <Stop
        icon={Signpost}
        kind={draft && draft.to !== kind && draft.to !== 'None' ? `${kind} → ${draft.to}` : kind}
        name={ref.name}
        flow={flow}
        badge={badge}
      >
        <div>
          {rules.map(({ url, address, notes }, index) => (
            <Address key={index} text={url ?? address} opens={Boolean(url)} note={notes.join(', ')} />
          ))}
        </div>
        <TlsLines entry={entry} />
        {entry.dns.map(({ type, value }) => (
          <Address key={value} text={value} note={`for DNS, as ${type === 'CNAME' ? 'a' : 'an'} ${type} record`} />
        ))}
        <div className="-ml-2 flex flex-wrap empty:hidden">
          {editable && choices[kind].options.includes('tlsSecret') && tls?.termination !== 'passthrough' && (
            <Button small variant="quiet" icon={FileKey} onClick={() => setCertifying(true)}>
              Set certificate
            </Button>
          )}
          <AnnotationsButton target={ref} annotations={entry.annotations} disabled={!editable} />
          {entry.beside && (
            <Link
              href={href('/gateway', { namespace: ref.namespace })}
              prefetch={false}
              className={buttonClass({ variant: 'quiet', small: true })}
            >
              Ready for a Gateway?
            </Link>
          )}
        </div>
        {certifying && <CertificateDialog target={ref} onClose={() => setCertifying(false)} />}
        {admission.reason && <p className="text-xs text-bad wrap-anywhere">{admission.reason}</p>}
        {generated.length > 0 && (
          <p className="text-xs text-muted wrap-anywhere">Served by generated Route {listed(generated)}</p>
        )}
        {entry.beside && entry.beside.length > 0 && (
          <div className="flex items-start justify-between gap-3 text-xs">
            <p>It stays beside {listed(entry.beside)} until DNS points at the Gateway.</p>
            <Button
              small
              disabled={Boolean(whyOff(choices.None))}
              onClick={() => onDraft({ entry, to: 'HTTPRoute', typed: {}, final: true })}
            >
              DNS has moved
            </Button>
          </div>
        )}
        {leftBehindBy ? (
          <div className="flex items-start justify-between gap-3 text-xs">
            <p>{leftBehindBy} no longer asks for it, but it still lets traffic in.</p>
            <Button
              small
              variant="danger"
              icon={Trash2}
              disabled={Boolean(whyOff(choices.None))}
              title={whyOff(choices.None)}
              onClick={() => propose('None')}
            >
              Remove
            </Button>
          </div>
        ) : (
          <Choice label="Entry point" controls={choices} current={kind} drafted={draft?.to} onDraft={propose} />
        )}
      </Stop>
    </Lane>
  )
}

/** The place where an entry point could be. */
export function VacantLane({ service, draft, onDraft }: Props & { service: ServiceView }): ReactNode {
  const flow = draft ? 'coming' : 'closed'
  return (
    <Lane flow={flow}>
      <Stop icon={draft ? Signpost : DoorClosed} kind={draft ? `New ${draft.to}` : 'No entry point'} flow={flow}>
        {draft?.typed.host && <p className="font-mono text-xs wrap-anywhere">{draft.typed.host}</p>}
        <Choice
          label="Entry point"
          controls={service.add}
          current="None"
          drafted={draft?.to}
          onDraft={(to) => onDraft(to && { to, typed: draft?.typed ?? {} })}
        />
      </Stop>
    </Lane>
  )
}
