'use client'

import { type ReactNode, useState } from 'react'
import { Disclosure } from '@/components/ui/disclosure'
import { Notice } from '@/components/ui/notice'
import { Age } from '@/components/ui/time'
import { useTopic, useView } from '@/lib/client/use-topic'
import type { Finding } from '@/lib/core/features/diagnosis/finding'
import { changeJustBefore, isJustBefore, JUST_BEFORE_MS } from '@/lib/core/features/diagnosis/suspect'
import { appChangesTopic, changeBeforeTopic } from '@/lib/core/live/page-topics'
import type { ObjectRef } from '@/lib/core/model/objects'
import { canUndo } from '@/lib/core/model/progress'
import { counted, listed } from '@/lib/core/model/words'
import { FindingCard } from './finding-card'
import { RevertDialog, type TakeBack } from '@/components/timeline/revert-dialog'
import { Suspect } from './suspect'

/** More would push the controls that mend them off the screen. */
const SHOWN = 2

/** Why an app is failing. A healthy one shows nothing. */
export function Diagnosis({ app }: { app: ObjectRef }): ReactNode {
  const { value, error } = useView('diagnosis', app)
  const changes = useTopic(appChangesTopic(app)).value?.rows ?? []
  const [undoing, setUndoing] = useState<TakeBack>()
  const { findings = [], unread = [] } = value ?? {}
  const began = findings[0]?.since
  const [last] = useTopic(began ? changeBeforeTopic(app, began) : undefined).value?.entries ?? []

  function card(finding: Finding): ReactNode {
    const { since, outsideRevision: revision } = finding
    const change = changeJustBefore(changes, since, revision?.at)
    const revised = revision && since !== undefined && revision.at <= since && since - revision.at < JUST_BEFORE_MS
    const suspect = change ? (
      <Suspect
        entry={{
          summary: change.summary,
          by: change.user,
          at: change.createdAt,
          change: change.id,
          undoable: canUndo(change),
        }}
        onTakeBack={setUndoing}
      />
    ) : last?.revert && since === began && isJustBefore(last.at, since) ? (
      <Suspect entry={last} onTakeBack={setUndoing} />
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
      {undoing && <RevertDialog revert={undoing} onClose={() => setUndoing(undefined)} />}
    </>
  )
}
