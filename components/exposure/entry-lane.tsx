'use client'

import {
  Check,
  CircleAlert,
  Clock,
  DoorClosed,
  Lock,
  LockOpen,
  Pencil,
  Signpost,
  Trash2,
  TriangleAlert,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import type { EntryView } from '@/lib/core/features/exposure/entry-view'
import type { ServiceView } from '@/lib/core/features/exposure/exposure-view'
import type { EntryKind } from '@/lib/core/features/exposure/inputs'
import { listed } from '@/lib/core/model/words'
import { Address } from './address'
import { Choice } from './choice'
import type { EntryDraft } from './draft'
import { type Flow, Lane, Stop } from './path-parts'

const ADMISSIONS = {
  admitted: { flow: 'open', tone: 'neutral', icon: Check, word: 'Admitted' },
  pending: { flow: 'waiting', tone: 'warn', icon: Clock, word: 'Not admitted yet' },
  refused: { flow: 'broken', tone: 'bad', icon: CircleAlert, word: 'Refused' },
} as const

const TERMINATIONS = {
  edge: 'TLS ends here',
  reencrypt: 'TLS ends here and starts again',
  passthrough: 'TLS passes through',
}

interface Props {
  draft?: EntryDraft
  onDraft(draft: EntryDraft | undefined): void
}

function TlsLine({ tls }: Pick<EntryView, 'tls'>): ReactNode {
  const Icon = tls ? Lock : LockOpen
  return (
    <p className="flex gap-1.5 text-xs text-muted">
      <Icon aria-hidden className="mt-0.5 size-3 shrink-0" />
      <span className="min-w-0 wrap-anywhere">
        {tls ? `${TERMINATIONS[tls.termination]}, with ${tls.certificate}` : 'Plain HTTP, no TLS'}
      </span>
    </p>
  )
}

export function EntryLane({ entry, draft, onDraft }: Props & { entry: EntryView }): ReactNode {
  const { ref, rules, tls, admission, leftBehindBy, generated, choices, now } = entry
  const kind = ref.kind as EntryKind
  const whyOff = useWhyOff()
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
        <TlsLine tls={tls} />
        {admission.reason && <p className="text-xs text-bad wrap-anywhere">{admission.reason}</p>}
        {generated.length > 0 && (
          <p className="text-xs text-muted wrap-anywhere">Served by generated Route {listed(generated)}</p>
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
