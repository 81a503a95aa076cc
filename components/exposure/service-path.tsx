'use client'

import { Notice } from '@/components/ui/notice'
import { Boxes, CircleAlert, Globe, Plus, Waypoints } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import type { ServiceView } from '@/lib/core/features/exposure/exposure-view'
import { ENTRY_KINDS, type ServiceType } from '@/lib/core/features/exposure/inputs'
import { reachSentence } from '@/lib/core/features/exposure/reach-sentence'
import { nameOf } from '@/lib/core/model/objects'
import { Address } from './address'
import { AnnotationsButton } from './annotations-button'
import { Choice } from './choice'
import { DeleteServiceButton } from './delete-service-button'
import { DirectLanes } from './direct-lane'
import { type Draft, isEntryDraft, offeredOptions, toIntent } from './draft'
import { DraftFields } from './draft-fields'
import { EntryLane, VacantLane } from './entry-lane'
import { Stop, Wire } from './path-parts'
import { useFieldErrors } from './use-field-errors'
import { SampleTable } from '@/components/gateway/sample-table'

const MEANINGS: Record<ServiceType, string> = {
  ClusterIP: 'No outside address of its own.',
  NodePort: 'Also listens on a port of every node.',
  LoadBalancer: 'Has an outside address of its own.',
}

function PodsStop({ pods }: Pick<ServiceView, 'pods'>): ReactNode {
  const empty = pods?.ready === 0
  return (
    <Stop icon={Boxes} kind="Pods" flow={empty ? 'broken' : 'open'} className="@4xl:self-center">
      {empty ? (
        <Badge tone="bad" icon={CircleAlert} className="w-fit">
          No endpoints
        </Badge>
      ) : (
        <p>{pods ? `${pods.ready} ready` : 'Not visible to you'}</p>
      )}
      {pods && pods.notReady > 0 && <p className="text-xs text-warn">{pods.notReady} not ready</p>}
      {empty && (
        <p className="text-xs">
          {pods.notReady > 0 ? 'Requests fail until one is.' : 'No pod is behind it, so requests fail.'}
        </p>
      )}
    </Stop>
  )
}

/** One Service's path from the Internet to its pods, with the controls that change it. */
export function ServicePath({
  service,
  all,
  gateways,
  unseen,
}: {
  service: ServiceView
  all: ServiceView[]
  gateways: string[]
  unseen: string[]
}): ReactNode {
  const { ref, type, ports, pods, entries } = service
  const [draft, setDraft] = useState<Draft>()
  const entryDraft = isEntryDraft(draft) ? draft : undefined
  const typeDraft = isEntryDraft(draft) ? undefined : draft
  const adding = entryDraft && !entryDraft.entry ? entryDraft : undefined
  const { review, errorAt } = useFieldErrors(
    entryDraft ? offeredOptions(service, entryDraft) : typeDraft?.to === 'LoadBalancer' ? ['sourceRanges'] : [],
  )
  const whyOff = useWhyOff()
  const addable = entries.length > 0 && service.canAdd && ENTRY_KINDS.find((kind) => !whyOff(service.add[kind]))
  const exposed = entries.length > 0 || type === 'LoadBalancer' || type === 'NodePort' || service.externalIPs.length > 0
  const targets = [...new Set(ports.map(({ port, targetPort = port }) => targetPort))]

  return (
    <div role="group" aria-label={`Path to ${ref.name}`} className="@container flex flex-col gap-3">
      <div className="flex min-h-6 flex-wrap items-center justify-between gap-2">
        <p className="min-w-0 wrap-anywhere">{reachSentence(service, unseen, all)}</p>
        {addable && (
          <Button small variant="quiet" icon={Plus} onClick={() => setDraft({ to: addable, typed: {} })}>
            Add entry point
          </Button>
        )}
      </div>
      {service.mismatch && <Notice tone="bad">{service.mismatch}</Notice>}
      <div className="flex flex-col @4xl:grid @4xl:grid-cols-[auto_minmax(0,5fr)_minmax(16.5rem,3fr)_3.5rem_8.5rem]">
        <div className="flex items-center justify-center gap-1.5 rounded-lg bg-raised px-3 py-2 font-medium @4xl:flex-col">
          <Globe aria-hidden className="size-4 text-muted" /> Internet
        </div>
        <Wire flow={exposed ? 'open' : 'closed'} className="@4xl:hidden" />
        <div className="flex flex-col justify-center gap-2">
          {entries.map((entry) => (
            <EntryLane
              key={nameOf(entry.ref)}
              entry={entry}
              draft={entryDraft?.entry && nameOf(entryDraft.entry.ref) === nameOf(entry.ref) ? entryDraft : undefined}
              onDraft={setDraft}
            />
          ))}
          {(entries.length === 0 || adding) && <VacantLane service={service} draft={adding} onDraft={setDraft} />}
          <DirectLanes service={service} draft={typeDraft} onDraft={setDraft} />
        </div>
        <Wire flow={exposed ? 'open' : 'closed'} className="@4xl:hidden" />
        <Stop icon={Waypoints} kind="Service" name={ref.name} badge={service.fixed && <Badge>{type}</Badge>}>
          <div>
            {ports.map(({ name, port, protocol }) => (
              <Address key={`${port}/${protocol}`} text={`${ref.name}.${ref.namespace}.svc:${port}`} note={name} />
            ))}
            <p className="text-xs text-muted">{service.fixed ?? 'From inside the cluster'}</p>
          </div>
          <div className="-ml-2 flex flex-wrap empty:hidden">
            <AnnotationsButton
              target={ref}
              annotations={service.annotations}
              disabled={Boolean(whyOff(service.annotate))}
            />
            {(all.length > 1 || pods?.ready === 0) && !whyOff(service.removal) && <DeleteServiceButton target={ref} />}
          </div>
          {!service.fixed && (
            <Choice
              note={MEANINGS[typeDraft?.to ?? (type as ServiceType)]}
              label="Service type"
              controls={service.types}
              current={type as ServiceType}
              drafted={typeDraft?.to}
              onDraft={(to) => setDraft(to && { to })}
            />
          )}
        </Stop>
        {type !== 'ExternalName' && (
          <>
            <Wire
              flow={pods?.ready === 0 ? 'broken' : 'open'}
              label={targets.length === 1 ? `:${targets[0]}` : undefined}
            />
            <PodsStop pods={pods} />
          </>
        )}
      </div>
      {draft && (
        <DraftFields
          service={service}
          gateways={gateways}
          draft={draft}
          onDraft={setDraft}
          form={review.id}
          errorAt={errorAt}
        />
      )}
      <Review intent={draft && toIntent(service, draft)} onClose={() => setDraft(undefined)} {...review}>
        {(shown) =>
          entryDraft && (
            <SampleTable
              review={shown}
              own={entryDraft.samples ?? []}
              onChange={(samples) => setDraft({ ...entryDraft, samples })}
            />
          )
        }
      </Review>
    </div>
  )
}
