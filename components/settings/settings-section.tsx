'use client'

import { Fragment, type ReactNode, useState } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { useFieldErrors } from '@/components/exposure/use-field-errors'
import { CodeBlock } from '@/components/ui/code-block'
import { Disclosure } from '@/components/ui/disclosure'
import { Field, Input } from '@/components/ui/fields'
import { Card, Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { Segmented } from '@/components/ui/segmented'
import { useView } from '@/lib/client/use-topic'
import type { Target } from '@/lib/core/model/target'
import { dataPathSchema, postgresLayout } from '@/lib/core/owners/awx/postgres-layout'
import type { SettingsView } from '@/lib/core/owners/awx/settings-view'

const ROW = 'grid gap-x-8 gap-y-3 p-4 md:grid-cols-2'
const PRIVILEGE = [{ value: 'Off' }, { value: 'On' }]
const PATH_FIELD = 'settings.postgresDataPath'

function Privilege({ target, taskPrivileged: setting }: SettingsView): ReactNode {
  const [draft, setDraft] = useState<boolean>()
  const disabled = Boolean(useWhyOff()(setting))
  return (
    <div className={ROW}>
      <div className="flex min-w-0 flex-col gap-1">
        <h3 className="font-medium">Privileged task container</h3>
        <p className="text-muted">Gives jobs full access to the node. Leave it off unless a playbook needs it.</p>
        {setting.needs.length > 0 && (
          <Disclosure summary="What it requires">
            <div className="flex flex-col gap-1.5">
              {setting.needs.map(({ code, message, command }) => (
                <Fragment key={code}>
                  <p>{message}</p>
                  <CodeBlock text={command} label="command" />
                </Fragment>
              ))}
            </div>
          </Disclosure>
        )}
      </div>
      <div className="flex flex-col gap-1.5">
        <Segmented
          label="Privileged task container"
          options={PRIVILEGE}
          disabled={disabled}
          value={(draft ?? setting.value) ? 'On' : 'Off'}
          onChange={(word) => setDraft((word === 'On') === setting.value ? undefined : word === 'On')}
        />
        <ControlNote control={setting} />
      </div>
      <Review
        className="col-span-full"
        intent={draft === undefined ? undefined : { type: 'configure', target, settings: { taskPrivileged: draft } }}
        onClose={() => setDraft(undefined)}
      />
    </div>
  )
}

function Layout({ path }: { path: string }): ReactNode {
  const { pgdata, mountPath, subPath } = postgresLayout(path)
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-3 text-xs leading-5">
      {Object.entries({ PGDATA: pgdata, 'Mount path': mountPath, subPath }).map(([label, value]) => (
        <Fragment key={label}>
          <dt className="text-muted">{label}</dt>
          <dd className="font-mono wrap-anywhere">{value}</dd>
        </Fragment>
      ))}
    </dl>
  )
}

function DataPath({ target, postgresDataPath: setting }: SettingsView): ReactNode {
  const [typed, setTyped] = useState<string>()
  const { review, errorAt } = useFieldErrors(typed === undefined ? [] : [PATH_FIELD])
  const disabled = Boolean(useWhyOff()(setting))
  const path = dataPathSchema.safeParse(typed ?? setting.value).data
  return (
    <div className={ROW}>
      <div className="flex flex-col gap-1">
        <h3 className="font-medium">Postgres data path</h3>
        {setting.value && (
          <p className="text-muted">Where the database keeps its files. A change hides the existing data.</p>
        )}
      </div>
      <div className="flex min-w-0 flex-col gap-1.5">
        {setting.value && (
          <Field
            label={<span className="sr-only">Postgres data path</span>}
            error={errorAt(PATH_FIELD)}
            className="-mt-1"
          >
            {(wiring) => (
              <Input
                {...wiring}
                form={review.id}
                disabled={disabled}
                className="font-mono text-xs"
                value={typed ?? setting.value}
                onChange={({ target: { value } }) => setTyped(value === setting.value ? undefined : value)}
              />
            )}
          </Field>
        )}
        {path && <Layout path={path} />}
        <ControlNote control={setting} />
      </div>
      <Review
        {...review}
        className={`col-span-full ${review.className}`}
        intent={typed === undefined ? undefined : { type: 'configure', target, settings: { postgresDataPath: typed } }}
        onClose={() => setTyped(undefined)}
      />
    </div>
  )
}

export function SettingsSection({ target }: { target: Target }): ReactNode {
  const { value, error } = useView('settings', target)
  if (value === null)
    return <Section id="settings" title="Settings" hint="This app’s operator has none that Trimtab knows." />
  if (!value) return error ? <ProblemState error={error} /> : <Skeleton className="h-52" />
  return (
    <Section id="settings" title="Settings">
      <Card className="divide-y">
        <Privilege {...value} />
        <DataPath {...value} />
      </Card>
    </Section>
  )
}
