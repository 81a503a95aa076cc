'use client'

import { Download, GraduationCap } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import { useChange } from '@/components/changes/change-status'
import { Review } from '@/components/changes/review'
import { Button, buttonClass } from '@/components/ui/button'
import { Field, Input } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { Card } from '@/components/ui/section'
import { delivered, usePortal } from '@/lib/client/portal'
import { useView } from '@/lib/client/use-topic'
import { nameOf } from '@/lib/core/model/objects'
import { dotted } from '@/lib/core/model/pointer'
import type { Result } from '@/lib/core/model/problem'
import type { Target } from '@/lib/core/model/target'
import type { LessonView } from '@/lib/core/owners/declared/teaching'

interface FileProps {
  kind: string
  file: string
  mayTeach: boolean
  label: string
  primary?: boolean
  act(): Promise<Result<null>>
}

/** Download, and beside it the button that saves or forgets the file. */
function FileActions({ kind, file, mayTeach, label, primary, act }: FileProps): ReactNode {
  const { team, readOnly } = usePortal()
  const [busy, setBusy] = useState(false)
  const [error, setError] = useState<string>()
  const denied = team && !mayTeach
  async function run(): Promise<void> {
    setBusy(true)
    const { error: refusal } = await delivered(act())
    setError(refusal?.message)
    // On success it stays off until the page has followed.
    if (refusal) setBusy(false)
  }
  return (
    <div className="flex flex-wrap items-center gap-2">
      {!readOnly && !denied && (
        <Button variant={primary ? 'primary' : 'plain'} disabled={busy} onClick={run}>
          {label}
        </Button>
      )}
      <a
        className={buttonClass()}
        download={`${kind.toLowerCase()}.yaml`}
        href={`data:application/yaml;charset=utf-8,${encodeURIComponent(file)}`}
      >
        <Download aria-hidden className="size-4" /> Download the owner file
      </a>
      {denied && primary && (
        <p className="text-xs text-muted">
          It would steer everyone’s changes, so hand it to someone who may update the CRD of {kind}.
        </p>
      )}
      {error && (
        <Notice role="alert" className="w-full">
          {error}
        </Notice>
      )}
    </div>
  )
}

function Trial({ lesson: { target, owner, count, fields, mayTeach } }: { lesson: LessonView }): ReactNode {
  const { cluster, actions } = usePortal()
  const group = useId()
  // The ranking moves with the counts, and the rows must not.
  const [order] = useState(fields.map(({ path }) => path))
  const [picked, setPicked] = useState<string>()
  const [typed, setTyped] = useState<string>()
  const [tried, setTried] = useState<{ id: string; path: string }>()
  const { change } = useChange(tried?.id)
  const replicas = typed ?? String(count + 1)
  const proven = change?.state === 'done' && !picked && fields.find(({ path }) => path === tried?.path)
  return (
    <div className="flex flex-col gap-3">
      <fieldset className="flex min-w-0 flex-col gap-1">
        <legend className="mb-1 font-medium">
          Which field of {nameOf(owner)} sets the number of pods{target.kind !== owner.kind && ` of ${target.name}`}?
        </legend>
        {fields
          .toSorted((a, b) => order.indexOf(a.path) - order.indexOf(b.path))
          .map(({ path, value, description, reasons }) => (
            <label key={path} className="flex cursor-pointer items-start gap-2 py-0.5">
              <input
                type="radio"
                name={group}
                className="mt-0.5 size-4 shrink-0 accent-accent"
                checked={path === picked}
                onChange={() => setPicked(path)}
              />
              <span className="min-w-0 wrap-anywhere">
                <span className="font-mono text-xs">
                  {dotted(path)}: {value ?? 'unset'}
                </span>
                {reasons.length > 0 && <span className="text-xs text-muted"> · {reasons.join(', ')}</span>}
                {description && <span className="block text-xs text-muted">{description}</span>}
              </span>
            </label>
          ))}
      </fieldset>
      {picked && (
        <Field label="Count to try" className="w-28">
          {(wiring) => (
            <Input
              {...wiring}
              inputMode="numeric"
              value={replicas}
              onChange={(event) => setTyped(event.target.value)}
            />
          )}
        </Field>
      )}
      <Review
        intent={
          picked
            ? { type: 'try-count', target, field: picked, replicas: replicas.trim() ? Number(replicas) : NaN }
            : undefined
        }
        onClose={(applied) => {
          if (applied && picked) setTried({ id: applied.id, path: picked })
          setPicked(undefined)
          setTyped(undefined)
        }}
      />
      {proven ? (
        <>
          <p>
            The pods obeyed <span className="font-mono text-xs">{dotted(proven.path)}</span>. With this owner file,
            every {owner.kind} is an app with its own slider.
          </p>
          <pre className="rounded-md border bg-page p-3 font-mono text-xs whitespace-pre-wrap">{proven.file}</pre>
          <FileActions
            primary
            kind={owner.kind}
            file={proven.file}
            mayTeach={mayTeach}
            label="Save the owner file"
            act={() => actions.saveOwner(cluster, target, proven.path)}
          />
        </>
      ) : (
        change && !picked && <p className="text-muted">If the pods do not follow, undo this and try another field.</p>
      )}
    </div>
  )
}

function Lesson({ lesson }: { lesson: LessonView }): ReactNode {
  const [open, setOpen] = useState(false)
  const { owner, target, fields } = lesson
  return (
    <Card className="flex flex-col gap-3 px-4 py-3">
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <p className="min-w-0 wrap-anywhere">
          Trimtab does not know how {nameOf(owner)} sets the count
          {target.kind !== owner.kind && ` of ${nameOf(target)}`}.
          {fields.length === 0 && ' None of its fields looks like one.'}
        </p>
        {fields.length > 0 && (
          <Button icon={GraduationCap} aria-expanded={open} onClick={() => setOpen(!open)}>
            Teach it
          </Button>
        )}
      </div>
      {open && <Trial lesson={lesson} />}
    </Card>
  )
}

/** For an app whose operator is unknown, or was taught here. Nothing for any other. */
export function TeachSection({ target }: { target: Target }): ReactNode {
  const { cluster, actions } = usePortal()
  const { value: view } = useView('teaching', target)
  if (!view) return null
  const { lessons, saved, faults } = view
  if (lessons.length + faults.length === 0 && !saved) return null
  return (
    <section aria-label="Owner file" className="flex flex-col gap-3">
      {faults.map((fault) => (
        <Notice key={fault} tone="warn">
          An owner file needs mending. {fault}
        </Notice>
      ))}
      {lessons.map((lesson) => (
        <Lesson key={nameOf(lesson.target)} lesson={lesson} />
      ))}
      {saved && (
        <div className="flex flex-wrap items-center justify-between gap-2">
          <p className="text-muted">Trimtab was taught how a {saved.kind} sets its counts.</p>
          <FileActions
            {...saved}
            label="Forget it"
            act={() => actions.forgetOwner(cluster, { group: saved.group, kind: saved.kind })}
          />
        </div>
      )}
    </section>
  )
}
