'use client'

import { ListPlus, Trash2, X } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { ReviewDialog } from '@/components/changes/review-dialog'
import { Button, buttonClass } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { Card, PageTitle, Section } from '@/components/ui/section'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { useApi } from '@/lib/client/use-api'
import { useHref } from '@/lib/client/use-query'
import type { Member } from '@/lib/core/live/bulk'
import { labelIntent } from '@/lib/core/features/sets/items'
import type { SavedSet } from '@/lib/core/features/sets/saved-set'
import { counted } from '@/lib/core/model/words'
import { heldIntents, useSets } from './use-sets'

function SetCard({ set: { id, name, items }, onEdited }: { set: SavedSet; onEdited(): void }): ReactNode {
  const { readOnly } = usePortal()
  const { call, busy, error } = useApi()
  const href = useHref()
  const [step, setStep] = useState<'review' | 'delete'>()
  const whole = items.map((item) => (item.withheld ? heldIntents.get(item.id) : (item.intent as Member)))
  const intents = whole.filter((intent) => intent !== undefined)
  const remove = (query = ''): void => void call('DELETE', `/sets/${id}${query}`).then(onEdited)
  const actions =
    step === 'delete' ? (
      <>
        <Button variant="danger" icon={Trash2} disabled={busy} onClick={() => remove()}>
          Delete this set
        </Button>
        <Button autoFocus onClick={() => setStep(undefined)}>
          Keep it
        </Button>
      </>
    ) : (
      <>
        {!readOnly && (
          <Button variant="quiet" icon={Trash2} aria-label={`Delete ${name}`} onClick={() => setStep('delete')} />
        )}
        <Link
          href={href('/changes', { q: `${name}:`, namespace: undefined })}
          prefetch={false}
          className={buttonClass()}
        >
          Past uses
        </Link>
        <Button
          variant="primary"
          disabled={items.length === 0 || intents.length < items.length}
          onClick={() => setStep('review')}
        >
          Review
        </Button>
      </>
    )
  return (
    <Section title={name} hint={counted(items.length, 'change')} actions={actions}>
      {error && <Notice tone="bad">{error.message}</Notice>}
      <Card className="px-4 empty:hidden">
        {items.length > 0 && (
          <ol className="divide-y">
            {items.map((item, index) => (
              <li key={item.id} className="flex min-h-9 items-center gap-3 py-1">
                <span className="w-5 shrink-0 text-right text-muted">{index + 1}</span>
                <span className="min-w-0 flex-1 wrap-anywhere">
                  {labelIntent(item.intent)}
                  {!whole[index] && (
                    <span className="block text-xs text-warn">
                      Its values were not stored. Add it again, or take it out.
                    </span>
                  )}
                </span>
                {!readOnly && (
                  <Button
                    small
                    variant="quiet"
                    icon={X}
                    disabled={busy}
                    aria-label={`Take out: ${labelIntent(item.intent)}`}
                    onClick={() => remove(`?item=${item.id}`)}
                  />
                )}
              </li>
            ))}
          </ol>
        )}
      </Card>
      {step === 'review' && (
        <ReviewDialog title={name} intent={{ type: 'set', name, intents }} onClose={() => setStep(undefined)} />
      )}
    </Section>
  )
}

export function SetsPage(): ReactNode {
  const { value, error, reload } = useSets()
  return (
    <div className="flex max-w-4xl flex-col gap-5">
      <PageTitle>Your sets</PageTitle>
      {error && <ProblemState error={error} />}
      {!value && !error && <Skeleton className="h-40" />}
      {value?.unreadable.map((fault) => (
        <Notice key={fault} tone="warn">
          {fault}
        </Notice>
      ))}
      {value?.sets.map((set) => (
        <SetCard key={set.id} set={set} onEdited={reload} />
      ))}
      {value?.sets.length === 0 && (
        <EmptyState icon={ListPlus} title="No sets yet">
          A set is several changes with one review and one undo. Choose “Add to a set” in any review, or tick some apps
          in the list.
        </EmptyState>
      )}
    </div>
  )
}
