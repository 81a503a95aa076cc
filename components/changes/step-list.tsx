import clsx from 'clsx'
import { ArrowRight, Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { stringify } from 'yaml'
import { SourceDiff } from '@/components/git/source-diff'
import { Badge } from '@/components/ui/badge'
import { Disclosure } from '@/components/ui/disclosure'
import { nameOf } from '@/lib/core/model/objects'
import { dotted } from '@/lib/core/model/pointer'
import type { ReviewStep } from '@/lib/core/model/review'

type Step = ReviewStep & { state?: 'pending' | 'started' | 'done' }

const VERBS = { create: 'Create', patch: 'Change', delete: 'Delete', wait: 'Wait for' }
const STATES = { pending: 'Not written', started: 'Under way', done: 'Done' }

function Value({ value, className }: { value: unknown; className: string }): ReactNode {
  if (value === undefined) return <span className="font-sans text-muted italic">unset</span>
  const text = typeof value === 'object' ? stringify(value).trimEnd() : value === '' ? '""' : String(value)
  return <span className={clsx('min-w-0 rounded px-1.5 whitespace-pre-wrap wrap-anywhere', className)}>{text}</span>
}

export function Fields({ step: { verb, fields } }: { step: Pick<Step, 'verb' | 'fields'> }): ReactNode {
  return (
    <dl className="flex flex-col gap-1 font-mono text-xs leading-5">
      {fields.map(({ path, before, after, variables = [] }) => (
        <div key={path} className="flex flex-wrap items-start gap-x-3">
          <dt className="min-w-0 text-muted wrap-anywhere">
            {dotted(variables.length > 0 ? path.replace(/\/env\/.*/, '/env') : path)}
          </dt>
          {variables.length > 0 ? (
            <dd className="flex min-w-0 flex-wrap gap-1.5">
              {variables.map(({ name, change }) => (
                <Value
                  key={name}
                  value={`${name} ${change}`}
                  className={change === 'removed' ? 'bg-raised' : 'bg-accent-soft text-accent'}
                />
              ))}
            </dd>
          ) : (
            <dd className="flex min-w-0 flex-wrap items-start gap-1.5">
              {verb !== 'create' && <Value value={before} className="bg-raised" />}
              {verb === 'patch' && (
                <ArrowRight role="img" aria-label="becomes" className="mt-1 size-3 shrink-0 text-muted" />
              )}
              {verb !== 'delete' && <Value value={after} className="bg-accent-soft text-accent" />}
            </dd>
          )}
        </div>
      ))}
    </dl>
  )
}

function Mark({ step: { verb, state, verified, source } }: { step: Step }): ReactNode {
  if (source && state === 'pending') return <Badge>Not merged</Badge>
  if (state) return <Badge tone={state === 'started' ? 'warn' : 'neutral'}>{STATES[state]}</Badge>
  if (verb === 'wait') return null
  return verified ? (
    <Badge tone="ok" icon={Check}>
      {source ? 'Proved by a render' : 'Dry run passed'}
    </Badge>
  ) : (
    <Badge>Not verified</Badge>
  )
}

/** Each object that a change touches, and each field before and after. */
export function StepList({ steps }: { steps: Step[] }): ReactNode {
  if (steps.length === 0) return null
  const spread = new Set(steps.flatMap(({ object }) => object.namespace || [])).size > 1
  return (
    <ol aria-label="Steps" className="divide-y rounded-md border">
      {steps.map((step, index) => (
        <li key={index} className="flex flex-col gap-1 px-3 py-2">
          <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1">
            <span className="min-w-0 wrap-anywhere">
              <span className={step.verb === 'delete' ? 'text-bad' : 'text-muted'}>{VERBS[step.verb]}</span>{' '}
              <b className="font-medium">{nameOf(step.object)}</b>
              {spread && step.object.namespace && <span className="text-muted"> in {step.object.namespace}</span>}
            </span>
            <Mark step={step} />
          </div>
          {step.verb === 'patch' ? (
            <Fields step={step} />
          ) : (
            step.fields.length > 0 && (
              <Disclosure summary="Fields">
                <Fields step={step} />
              </Disclosure>
            )
          )}
          <SourceDiff
            source={step.source}
            shown={steps.slice(0, index).flatMap(({ source }) => source?.files.map(({ diff }) => diff) ?? [])}
          />
        </li>
      ))}
    </ol>
  )
}
