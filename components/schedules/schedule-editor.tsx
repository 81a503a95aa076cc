'use client'

import { X } from 'lucide-react'
import { type FormEvent, type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Disclosure } from '@/components/ui/disclosure'
import { Checkbox, Field, Input, Select } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { Segmented } from '@/components/ui/segmented'
import { useApi, useReply } from '@/lib/client/use-api'
import { useTopic } from '@/lib/client/use-topic'
import type { Definition, Schedule } from '@/lib/core/features/schedules/schedule'
import { AppOutcomes, Outlook } from './outlook'
import { WeekGrid } from './week-grid'

const SETTLE_MS = 300

interface Part {
  draft: Definition
  change(fields: Partial<Definition>): void
}

function Apps({ draft: { namespace, targets, replicas }, change }: Part): ReactNode {
  const { rows = [] } = useTopic(targets && { type: 'apps', namespace, count: 500 }).value ?? {}
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <Segmented
          label="Which apps"
          value={targets ? 'Some apps' : 'Every app'}
          options={[{ value: 'Every app' }, { value: 'Some apps' }]}
          onChange={(value) => change({ targets: value === 'Some apps' ? [] : undefined })}
        />
        <Segmented
          label="At night"
          value={replicas === undefined ? 'Stopped' : 'Down to'}
          options={[{ value: 'Stopped' }, { value: 'Down to' }]}
          onChange={(value) => change({ replicas: value === 'Stopped' ? undefined : 1 })}
        />
        {replicas !== undefined && (
          <Input
            type="number"
            aria-label="Pods at night"
            min={1}
            required
            defaultValue={replicas}
            onChange={({ target }) => target.value && change({ replicas: target.valueAsNumber })}
            className="w-20"
          />
        )}
      </div>
      {targets && (
        <div role="group" aria-label="Apps" className="grid max-h-40 gap-x-4 overflow-y-auto sm:grid-cols-2">
          {rows.map(({ uid, apiVersion, kind, name }) => {
            const others = targets.filter((target) => target.kind !== kind || target.name !== name)
            return (
              <Checkbox
                key={uid}
                checked={others.length < targets.length}
                onChange={({ target }) =>
                  change({ targets: target.checked ? [...others, { apiVersion, kind, namespace, name }] : others })
                }
              >
                {name} <span className="text-muted">{kind}</span>
              </Checkbox>
            )
          })}
        </div>
      )}
    </div>
  )
}

function DaysOff({ draft: { daysOff = [] }, change }: Part): ReactNode {
  const [typed, setTyped] = useState('')
  return (
    <Field label="Days off" hint="It does not wake on these.">
      {(wiring) => (
        <div className="flex flex-wrap items-center gap-1.5">
          <Input {...wiring} type="date" value={typed} onChange={({ target }) => setTyped(target.value)} />
          <Button
            disabled={!typed}
            onClick={() => (change({ daysOff: [...new Set([...daysOff, typed])].sort() }), setTyped(''))}
          >
            Add
          </Button>
          {daysOff.map((day) => (
            <Button
              key={day}
              small
              icon={X}
              aria-label={`Remove ${day}`}
              onClick={() => change({ daysOff: daysOff.filter((other) => other !== day) })}
            >
              {day}
            </Button>
          ))}
        </div>
      )}
    </Field>
  )
}

function startDraft(namespace: string, old?: Partial<Definition>): Definition {
  const { timeZone: here } = new Intl.DateTimeFormat().resolvedOptions()
  const { name = 'Nights and weekends', timeZone = here, sleep = '0 20 * * *', wake = '0 7 * * 1-5' } = old ?? {}
  const { daysOff, targets, replicas, accept } = old ?? {}
  return { namespace, name, timeZone, sleep, wake, daysOff, targets, replicas, accept }
}

interface Props {
  /** The one to edit; absent for a new one. */
  schedule?: Schedule
  /** What a new one starts with. */
  initial?: Partial<Definition>
  namespaces: string[]
  onClose(): void
}

export function ScheduleEditor({ schedule, initial, namespaces, onClose }: Props): ReactNode {
  const [draft, setDraft] = useState(() => startDraft(schedule?.namespace ?? namespaces[0] ?? '', schedule ?? initial))
  const change = (fields: Partial<Definition>): void => setDraft({ ...draft, ...fields })
  const {
    value: preview,
    error,
    current,
  } = useReply<Schedule>('/schedules?dryRun=true', { body: draft, settleMs: SETTLE_MS })
  const api = useApi()
  const { accept = [] } = draft
  const asked = [
    ...new Set([...accept, ...(preview?.apps ?? []).flatMap(({ warnings = [] }) => warnings.map(({ code }) => code))]),
  ]
  const sleeping = preview?.apps.filter(({ state }) => state === 'sleeps').length ?? 0

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault()
    if (await api.call(schedule ? 'PUT' : 'POST', schedule ? `/schedules/${schedule.id}` : '/schedules', draft))
      onClose()
  }
  const text = (key: 'name' | 'timeZone' | 'sleep' | 'wake', label: string, className: string): ReactNode => (
    <Field label={label} className={className}>
      {(wiring) => (
        <Input
          {...wiring}
          aria-invalid={error?.field === key || undefined}
          list={key === 'timeZone' ? 'time-zones' : undefined}
          value={draft[key]}
          onChange={({ target }) => change({ [key]: target.value })}
        />
      )}
    </Field>
  )

  return (
    <Dialog title={schedule ? 'Edit schedule' : 'New schedule'} shape="panel" onClose={onClose}>
      <form onSubmit={submit} className="flex flex-col gap-4">
        <div className="flex flex-wrap gap-3">
          {text('name', 'Name', 'min-w-44 flex-1')}
          <Field label="Namespace">
            {(wiring) => (
              <Select
                {...wiring}
                disabled={Boolean(schedule)}
                value={draft.namespace}
                onChange={({ target }) => change({ namespace: target.value, targets: draft.targets && [] })}
              >
                {[...new Set([...namespaces, draft.namespace])].map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            )}
          </Field>
          {text('timeZone', 'Time zone', 'w-48')}
          <datalist id="time-zones">
            {Intl.supportedValuesOf('timeZone').map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </div>
        <Apps {...{ draft, change }} />
        <WeekGrid lines={draft} onChange={change} />
        <Disclosure summary="As cron lines">
          <div className="flex flex-wrap gap-3">
            {text('sleep', 'Sleep', 'flex-1')}
            {text('wake', 'Wake', 'flex-1')}
          </div>
        </Disclosure>
        <DaysOff {...{ draft, change }} />
        <div aria-busy={!current} className="flex flex-col gap-3 border-t pt-4 aria-busy:opacity-70">
          {error && <Notice tone="bad">{error.message.replace(`${error.field}: `, '')}</Notice>}
          {!preview && !error && <p className="text-muted">Asking the cluster what each app would do…</p>}
          {preview && (
            <>
              <Outlook schedule={preview} count={4} />
              {preview.apps.length > 0 && <AppOutcomes apps={preview.apps} />}
              {preview.state === 'asleep' && sleeping > 0 && (
                <Notice tone="warn">These are sleeping hours, so its apps go to sleep as soon as you save.</Notice>
              )}
              {preview.warnings.map(({ code, message }) => (
                <Notice key={code}>{message}</Notice>
              ))}
            </>
          )}
          {asked.map((code) => (
            <Checkbox
              key={code}
              checked={accept.includes(code)}
              onChange={({ target }) =>
                change({ accept: [...accept.filter((other) => other !== code), ...(target.checked ? [code] : [])] })
              }
            >
              I accept the warning <code>{code}</code>, every night
            </Checkbox>
          ))}
        </div>
        {api.error && <Notice tone="bad">{api.error.message}</Notice>}
        <div className="flex gap-2">
          <Button type="submit" variant="primary" disabled={!preview || !current || api.busy}>
            Save
          </Button>
          <Button variant="quiet" onClick={onClose}>
            Cancel
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
