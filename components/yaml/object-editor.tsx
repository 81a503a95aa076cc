'use client'

import clsx from 'clsx'
import { structuredPatch } from 'diff'
import { Pencil } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useEffect, useState } from 'react'
import { AutoscalerChoice } from '@/components/changes/autoscaler-choice'
import { useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { Button } from '@/components/ui/button'
import { CopyButton } from '@/components/ui/copy-button'
import { Checkbox } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { useHref } from '@/lib/client/use-query'
import { useView } from '@/lib/client/use-topic'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { KindSchema } from '@/lib/core/features/edit/completion'
import type { YamlView } from '@/lib/core/features/edit/views'
import { nameOf, type ObjectRef } from '@/lib/core/model/objects'
import { CodeEditor } from './code-editor'

const LINE_LOOKS: Record<string, string> = { '+': 'bg-ok-soft text-ok', '-': 'bg-bad-soft text-bad' }

function Diff({ base, text }: { base: string; text: string }): ReactNode {
  const { hunks } = structuredPatch('', '', base, text, '', '', { context: 2 })
  if (hunks.length === 0) return null
  return (
    <div
      role="group"
      aria-label="Diff"
      tabIndex={0}
      className="max-h-72 divide-y overflow-auto rounded-md border font-mono text-xs leading-5"
    >
      {hunks.map(({ oldStart, lines }) => (
        <div key={oldStart}>
          {lines.map(
            (line, index) =>
              !line.startsWith('\\') && (
                <div
                  key={index}
                  className={clsx('px-3 whitespace-pre-wrap wrap-anywhere', LINE_LOOKS[line[0]!] ?? 'text-muted')}
                >
                  {line}
                </div>
              ),
          )}
        </div>
      ))}
    </div>
  )
}

function Users({ users }: Pick<YamlView, 'users'>): ReactNode {
  const href = useHref()
  return users.map(({ workload, how }) => (
    <p key={nameOf(workload)} className="text-muted wrap-anywhere">
      Used by{' '}
      <Link href={href(appPath(workload))} className="text-accent underline">
        {nameOf(workload)}
      </Link>
      : {how}.
    </p>
  ))
}

/** It is large and does not change, so it is asked for once. */
function useSchema(target: ObjectRef | undefined): { schema?: KindSchema; missing: boolean } {
  const [kept, setKept] = useState<{ schema?: KindSchema; missing: boolean }>()
  const { value, error } = useView('schema', kept ? undefined : target)
  if (!kept && (value ?? error)) setKept({ schema: value, missing: !value })
  return kept ?? { missing: false }
}

interface Draft {
  base: string
  text: string
  reviewing?: boolean
}

export function ObjectEditor({ target }: { target: ObjectRef }): ReactNode {
  const { value: view, error } = useView('yaml', target)
  const [draft, setDraft] = useState<Draft>()
  const [restart, setRestart] = useState(false)
  const { schema, missing } = useSchema(draft && target)
  const off = useWhyOff()(view?.edit)
  const changed = draft !== undefined && draft.text !== draft.base
  useEffect(() => {
    if (!changed) return
    const warn = (event: Event): void => event.preventDefault()
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  }, [changed])
  if (!view && !draft) return error ? <ProblemState error={error} /> : <Skeleton className="h-96" />

  const review = (): void => setDraft(draft && { ...draft, reviewing: true })
  const stale = view?.users.filter(({ needsRestart }) => needsRestart) ?? []
  const hint = draft
    ? `${missing ? 'The cluster gives no schema to complete from' : 'Ctrl+Space completes'}. Ctrl+Enter reviews.`
    : off
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="flex min-h-8 flex-wrap items-center gap-2">
        <h3 className="font-medium wrap-anywhere">{nameOf(target)}</h3>
        <span className="mr-auto text-xs text-muted">{hint}</span>
        <CopyButton text={draft?.text ?? view!.yaml} label="Copy YAML" />
        {draft && <Button onClick={() => setDraft(undefined)}>Discard</Button>}
        <Button
          variant={draft ? 'primary' : 'plain'}
          icon={draft ? undefined : Pencil}
          disabled={draft ? !changed || draft.reviewing : Boolean(off)}
          onClick={draft ? review : () => setDraft({ base: view!.yaml, text: view!.yaml })}
        >
          {draft ? 'Review' : 'Edit'}
        </Button>
      </div>
      {view && <Users users={view.users} />}
      {target.kind === 'Secret' && (
        <p className="text-muted">
          Only its keys are shown. A value that you leave hidden is kept; give a new one under stringData.
        </p>
      )}
      {draft && view?.yaml !== draft.base && (
        <Notice tone="warn">
          {error?.message ?? 'It has changed since you began. Only the fields that you edit are written.'}
        </Notice>
      )}
      <AutoscalerChoice>
        {({ autoscaler, onReview, choice }) => (
          <Review
            intent={
              draft?.reviewing
                ? {
                    type: 'edit',
                    target,
                    yaml: draft.text,
                    base: draft.base,
                    restart: restart || undefined,
                    autoscaler,
                  }
                : undefined
            }
            onReview={onReview}
            onClose={(applied) => setDraft(applied ? undefined : draft && { ...draft, reviewing: false })}
          >
            {draft?.reviewing && <Diff {...draft} />}
            {choice}
            {stale.length > 0 && (
              <Checkbox checked={restart} onChange={({ target: box }) => setRestart(box.checked)}>
                Restart the apps that read what changes
              </Checkbox>
            )}
          </Review>
        )}
      </AutoscalerChoice>
      <CodeEditor
        label={`YAML of ${nameOf(target)}`}
        text={draft?.text ?? view!.yaml}
        editable={Boolean(draft)}
        schema={schema}
        onChange={(text) => setDraft((now) => now && { base: now.base, text })}
        onSubmit={review}
      />
    </div>
  )
}
