'use client'

import { ArrowRight, ClipboardCheck } from 'lucide-react'
import Link from 'next/link'
import { type FormEvent, Fragment, type ReactNode, useRef, useState } from 'react'
import { Review } from '@/components/changes/review'
import { useFieldErrors } from '@/components/exposure/use-field-errors'
import { Button, buttonClass } from '@/components/ui/button'
import { Disclosure } from '@/components/ui/disclosure'
import { Field, Input } from '@/components/ui/fields'
import { Card } from '@/components/ui/section'
import { EmptyState } from '@/components/ui/states'
import { useHref } from '@/lib/client/use-query'
import { appPath } from '@/lib/core/features/apps/app-path'
import type { Listing } from '@/lib/core/features/deploy/template'
import type { ObjectRef } from '@/lib/core/model/objects'
import { DeploySummary } from './deploy-summary'
import { readValues, startingValues } from './typed-values'
import { ValueField } from './value-field'

interface Props {
  template: Listing
  namespace: string
  namespaceField: ReactNode
}

/** A template's form beside its review. Once asked for, the review follows every edit. */
export function DeployForm({
  template: { name: template, title, schema, makesNamespace },
  namespace,
  namespaceField,
}: Props): ReactNode {
  const [name, setName] = useState('')
  const [typed, setTyped] = useState(() => startingValues(schema))
  const [reviewing, setReviewing] = useState(false)
  const [deployed, setDeployed] = useState<ObjectRef>()
  const side = useRef<HTMLDivElement>(null)
  const href = useHref()
  const { values, env, faults } = readValues(schema, typed)
  const fields = Object.entries(schema.properties)
  const ready = reviewing && Object.keys(faults).length === 0
  const nameField = makesNamespace ? 'namespace' : 'name'
  const { review, errorAt } = useFieldErrors(ready ? [nameField, ...fields.map(([key]) => `values.${key}`)] : [])
  const groups = [...new Set([undefined, ...fields.map(([, property]) => property['x-group'])])]

  function ask(event: FormEvent): void {
    event.preventDefault()
    setReviewing(true)
    side.current?.scrollIntoView({ block: 'nearest' })
  }

  function section(group: string | undefined): ReactNode {
    const own = fields.filter(([, property]) => property['x-group'] === group)
    const errorOf = (key: string): string | undefined =>
      (reviewing ? faults[key] : undefined) ?? errorAt(`values.${key}`)
    const controls = own.map(([key, property]) => (
      <ValueField
        key={key}
        name={key}
        property={property}
        value={typed[key] ?? ''}
        error={errorOf(key)}
        onChange={(value) => setTyped((before) => ({ ...before, [key]: value }))}
      />
    ))
    // Most apps need no files, volume or command, so those start folded.
    if (group && own.some(([, property]) => property['x-holds'])) {
      const faulty = own.some(([key]) => errorOf(key))
      return (
        <Disclosure
          key={group}
          ref={(details) => void (faulty && details?.setAttribute('open', ''))}
          summary={<span className="font-semibold text-ink">{group}</span>}
          className="col-span-full border-t pt-3"
        >
          <div className="grid gap-x-4 gap-y-3 sm:grid-cols-2">{controls}</div>
        </Disclosure>
      )
    }
    return (
      <Fragment key={group ?? ''}>
        {group && <h2 className="col-span-full mt-1 border-t pt-3 font-semibold">{group}</h2>}
        {controls}
      </Fragment>
    )
  }

  return (
    <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,5fr)_minmax(0,6fr)]">
      <Card>
        <form aria-label={title} onSubmit={ask} className="grid gap-x-4 gap-y-3 p-4 sm:grid-cols-2">
          <Field label={makesNamespace ? 'New namespace' : 'Name'} error={errorAt(nameField)}>
            {(wiring) => <Input {...wiring} autoFocus value={name} onChange={({ target }) => setName(target.value)} />}
          </Field>
          {!makesNamespace && namespaceField}
          {groups.map(section)}
          <div className="col-span-full pt-1">
            <Button type="submit" variant={ready ? 'plain' : 'primary'}>
              Review
            </Button>
          </div>
        </form>
      </Card>
      <div ref={side} className="flex min-w-0 flex-col gap-3">
        <Review
          onReview={review.onReview}
          intent={
            ready
              ? { type: 'deploy', template, values, ...(makesNamespace ? { namespace: name } : { namespace, name }) }
              : undefined
          }
          onClose={(change) => {
            setReviewing(false)
            if (change) setDeployed(change.app)
          }}
        >
          {(answer) => <DeploySummary review={answer} env={env} />}
        </Review>
        {!ready && deployed && (
          <Link href={href(appPath(deployed))} className={`${buttonClass({ variant: 'primary' })} self-start`}>
            Open {deployed.name} <ArrowRight aria-hidden className="size-3.5" />
          </Link>
        )}
        {!ready && !deployed && (
          <div className="rounded-lg border border-dashed max-lg:hidden">
            <EmptyState icon={ClipboardCheck} title="The review appears here">
              It shows each object, the cluster’s dry run and the quota. Nothing is written until you apply it.
            </EmptyState>
          </div>
        )}
      </div>
    </div>
  )
}
