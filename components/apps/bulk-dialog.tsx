'use client'

import { type FormEvent, type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Field, Input, Select } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { usePortal } from '@/lib/client/portal'
import type { AppRow } from '@/lib/core/features/apps/app-rows'
import { type Bulk, isTag, listTags, parseScale, planBulk } from '@/lib/core/live/bulk'
import type { Result } from '@/lib/core/model/problem'
import type { Review as ReviewData } from '@/lib/core/model/review'
import { capitalised, counted } from '@/lib/core/model/words'
import { askReview } from '@/lib/client/use-api'

export type BulkVerb = Bulk['verb']

function whySkipped({ value, error }: Result<ReviewData>, mayRequest: boolean): string | undefined {
  return (
    error?.message ??
    (mayRequest ? undefined : value?.denied) ??
    (value?.steps.length === 0 ? 'It is so already.' : undefined)
  )
}

interface ReviewProps {
  apps: AppRow[]
  bulk: Bulk
  name: string
  applied: boolean
  onClose(applied: boolean): void
}

function BulkReview({ apps, bulk, name, applied, onClose }: ReviewProps): ReactNode {
  const { cluster, team } = usePortal()
  // The counts are those of the moment it was asked, or a factor would compound as the pods arrive.
  const [shares] = useState(() => planBulk(apps, bulk))
  const [verdicts, setVerdicts] = useState<(string | undefined)[]>([])
  // Each is tried by itself first, so that one app that cannot take part does not refuse the set.
  const judge = useEffectEvent(async ({ intent, why }: (typeof shares)[number]) =>
    intent ? whySkipped(await askReview(cluster, { intent }), team) : why,
  )
  const next = shares[verdicts.length]
  useEffect(() => {
    let wanted = true
    if (next) void judge(next).then((why) => wanted && setVerdicts((before) => [...before, why]))
    return () => void (wanted = false)
  }, [next])

  const skipped = shares.flatMap((share, index) => (verdicts[index] ? { ...share, why: verdicts[index] } : []))
  const taking = shares.filter((_, index) => !verdicts[index])
  const intents = taking.flatMap(({ intent }) => intent ?? [])
  const count = counted(new Set(taking.map(({ app }) => app)).size, 'app')
  const fallback = bulk.verb === 'release' ? bulk.to.slice(0, 100) : `${capitalised(bulk.verb)} ${count}`
  return (
    <>
      {skipped.length > 0 && (
        <ul aria-label="Skipped" className="flex flex-col gap-2">
          {skipped.map(({ app, label, why }) => (
            <li key={app.uid + label} aria-label={app.name} className="flex items-start gap-2 wrap-anywhere">
              <Badge className="shrink-0">Skipped</Badge>
              <span>
                <b className="font-medium">{label}</b>{' '}
                <span className="text-muted">
                  in {app.namespace}: {why}
                </span>
              </span>
            </li>
          ))}
        </ul>
      )}
      {next ? (
        <p role="status" className="text-muted">
          Reviewing {verdicts.length + 1} of {shares.length}…
        </p>
      ) : intents.length > 0 ? (
        <Review
          bare
          intent={applied ? undefined : { type: 'set', name: name.trim() || fallback, intents }}
          onClose={(change) => onClose(Boolean(change))}
        />
      ) : (
        <Notice>There is nothing to write.</Notice>
      )}
    </>
  )
}

const QUESTIONS = {
  scale: {
    label: 'Count or factor',
    example: '3, or x2',
    hint: 'A factor rounds up. Under an autoscaler, its minimum moves.',
    rule: 'Give a whole count such as 3, or a factor up to 100 such as x2 or 50%.',
  },
  release: {
    label: 'New tag',
    example: 'v1.2.0',
    hint: 'Each image keeps its repository.',
    rule: 'Give the tag alone: letters, digits, dots, hyphens and underscores.',
  },
}

interface QuestionProps {
  verb: keyof typeof QUESTIONS
  apps: AppRow[]
  name: string
  onName(name: string): void
  /** Undefined as soon as the answer is edited, so that no older review can be applied. */
  onBulk(bulk: Bulk | undefined): void
}

function Question({ verb, apps, name, onName, onBulk }: QuestionProps): ReactNode {
  const tags = listTags(apps)
  const [from, setFrom] = useState(tags[0]?.[0] ?? '')
  const [typed, setTyped] = useState('')
  const [refused, setRefused] = useState(false)
  const { label, example, hint, rule } = QUESTIONS[verb]

  function submit(event: FormEvent): void {
    event.preventDefault()
    const to = typed.trim().replace(/^:/, '')
    const bulk = verb === 'scale' ? parseScale(typed) : isTag(to) ? { verb, from, to } : undefined
    setRefused(!bulk)
    onBulk(bulk)
  }

  const edit =
    (set: (text: string) => void) =>
    ({ target }: { target: { value: string } }): void => {
      set(target.value)
      setRefused(false)
      onBulk(undefined)
    }

  return (
    <form onSubmit={submit} className="flex flex-wrap items-start gap-3">
      {verb === 'release' && (
        <Field label="Present tag" className="flex-1 basis-36">
          {(wiring) => (
            <Select {...wiring} value={from} onChange={edit(setFrom)}>
              {tags.map(([tag, count]) => (
                <option key={tag} value={tag}>{`${tag} (${counted(count, 'app')})`}</option>
              ))}
            </Select>
          )}
        </Field>
      )}
      <Field label={label} hint={hint} error={refused ? rule : undefined} className="flex-1 basis-36">
        {(wiring) => <Input {...wiring} data-autofocus placeholder={example} value={typed} onChange={edit(setTyped)} />}
      </Field>
      <Field label="Name in the history" className="flex-1 basis-36">
        {(wiring) => (
          <Input
            {...wiring}
            maxLength={100}
            placeholder="Optional"
            value={name}
            onChange={({ target }) => onName(target.value)}
          />
        )}
      </Field>
      <Button type="submit" className="mt-5">
        Review
      </Button>
    </form>
  )
}

interface Props {
  verb: BulkVerb
  apps: AppRow[]
  onClose(applied: boolean): void
}

/** Several apps as one set: one review, one quota forecast, one entry in the history and one undo. */
export function BulkDialog({ verb, apps, onClose }: Props): ReactNode {
  const asks = verb === 'scale' || verb === 'release'
  const [bulk, setBulk] = useState<Bulk | undefined>(asks ? undefined : { verb })
  const [name, setName] = useState('')
  const [applied, setApplied] = useState(false)
  return (
    <Dialog title={`${capitalised(verb)} ${counted(apps.length, 'app')}`} onClose={() => onClose(applied)}>
      {asks && !applied && <Question {...{ verb, apps, name }} onName={setName} onBulk={setBulk} />}
      {bulk && (
        <BulkReview {...{ apps, bulk, name, applied }} onClose={(done) => (done ? setApplied(true) : onClose(false))} />
      )}
    </Dialog>
  )
}
