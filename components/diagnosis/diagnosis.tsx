'use client'

import { Undo2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { ReviewDialog } from '@/components/changes/review-dialog'
import { Button } from '@/components/ui/button'
import { Disclosure } from '@/components/ui/disclosure'
import { Notice } from '@/components/ui/notice'
import { Age } from '@/components/ui/time'
import { usePortal } from '@/lib/client/portal'
import { useTopic, useView } from '@/lib/client/use-topic'
import type { Finding } from '@/lib/core/features/diagnosis/finding'
import { changeJustBefore, JUST_BEFORE_MS } from '@/lib/core/features/diagnosis/suspect'
import { appChangesTopic } from '@/lib/core/live/page-topics'
import type { Change } from '@/lib/core/model/change'
import type { ObjectRef } from '@/lib/core/model/objects'
import { canUndo } from '@/lib/core/model/progress'
import { counted, listed } from '@/lib/core/model/words'
import { FindingCard } from './finding-card'
import { PanelLink } from './panel-link'

/** More would push the controls that mend them off the screen. */
const SHOWN = 2

function Suspect({ change, onUndo }: { change: Change; onUndo(): void }): ReactNode {
  const { readOnly } = usePortal()
  return (
    <span className="-my-0.5 flex min-h-6 flex-wrap items-center gap-x-2 gap-y-1">
      <PanelLink opens={{ change: change.id }} className="min-w-0 leading-6 text-accent underline">
        {change.summary}
      </PanelLink>
      <span className="text-muted">
        By {change.user}, <Age at={change.createdAt} ago />.
      </span>
      {!readOnly && canUndo(change) && (
        <Button small icon={Undo2} onClick={onUndo}>
          Undo it
        </Button>
      )}
    </span>
  )
}

/** Why an app is failing. A healthy one shows nothing. */
export function Diagnosis({ app }: { app: ObjectRef }): ReactNode {
  const { value, error } = useView('diagnosis', app)
  const changes = useTopic(appChangesTopic(app)).value?.rows ?? []
  const [undoing, setUndoing] = useState<string>()
  const { findings = [], unread = [] } = value ?? {}

  function card(finding: Finding): ReactNode {
    const { since, outsideRevision: revision } = finding
    const change = changeJustBefore(changes, since, revision?.at)
    const revised = revision && since !== undefined && revision.at <= since && since - revision.at < JUST_BEFORE_MS
    const suspect = change ? (
      <Suspect change={change} onUndo={() => setUndoing(change.id)} />
    ) : (
      revised && (
        <>
          A new revision came from {revision.by}, outside Trimtab, <Age at={revision.at} ago />.
        </>
      )
    )
    return <FindingCard key={finding.key} finding={finding} namespace={app.namespace} suspect={suspect} />
  }

  const shown = findings.filter(({ endedAt }, index) => index === 0 || !endedAt).slice(0, SHOWN)
  const rest = findings.slice(shown.length)
  return (
    <>
      {(findings.length > 0 || unread.length > 0 || error) && (
        <section aria-label="Diagnosis" className="flex min-w-0 animate-appear flex-col gap-2">
          {shown.map(card)}
          {rest.length > 0 && (
            <Disclosure summary={counted(rest.length, 'more finding')}>
              <div className="flex flex-col gap-2">{rest.map(card)}</div>
            </Disclosure>
          )}
          {unread.length > 0 && (
            <Notice>{`You may not list ${listed(unread, 'disjunction')} in ${app.namespace}, so a cause may go unseen.`}</Notice>
          )}
          {error && <Notice tone="warn">Cannot check this app for trouble. {error.message}</Notice>}
        </section>
      )}
      {undoing && (
        <ReviewDialog
          title="Undo a change"
          intent={{ type: 'undo', change: undoing }}
          onClose={() => setUndoing(undefined)}
        />
      )}
    </>
  )
}
