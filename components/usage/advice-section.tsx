'use client'

import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { Card, Section } from '@/components/ui/section'
import { Skeleton } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { useReply } from '@/lib/client/use-api'
import type { Advice, Outcome } from '@/lib/core/features/advice/advice'
import { describeSpec, pods, span } from '@/lib/core/features/autoscaling/words'
import type { ObjectRef } from '@/lib/core/model/objects'
import { capitalised, counted } from '@/lib/core/model/words'
import type { IntentInput } from '@/lib/core/registry'
import { CostChart } from './cost-chart'

const ScheduleEditor = dynamic(() =>
  import('@/components/schedules/schedule-editor').then((module) => module.ScheduleEditor),
)

/** "2 to 6 pods at 70% CPU · 100m CPU, 96Mi". */
export function describeOutcome({ spec, replicas, containers }: Outcome): string {
  const sizes = containers.map(({ name, resources: { requests } }) => {
    const size = [requests.cpu && `${requests.cpu} CPU`, requests.memory].filter(Boolean).join(', ') || 'no requests'
    return containers.length > 1 ? `${name}: ${size}` : size
  })
  return [spec ? describeSpec(spec) : pods(replicas ?? 0), ...sizes].join(' · ')
}

export function AdviceSection({ target, component }: { target: ObjectRef; component: string }): ReactNode {
  const { readOnly } = usePortal()
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions()
  const [turn, setTurn] = useState(0)
  const { apiVersion, kind, namespace, name } = target
  const app = { apiVersion, kind, namespace, name }
  const { value: advice, error } = useReply<Advice>('/advice', { body: { target: app, component, timeZone }, turn })
  const [picked, setPicked] = useState<string>()
  const [intent, setIntent] = useState<IntentInput>()
  const [scheduling, setScheduling] = useState(false)
  if (!advice)
    return (
      <Section title="Advice">
        {error ? <Notice tone="warn">{error.message}</Notice> : <Skeleton className="h-56" label="Replaying" />}
      </Section>
    )

  const { current, options, recommended, warnings, schedule } = advice
  const chosen = options.find(({ name }) => name === (picked ?? recommended))
  const days = counted(Math.round(advice.historySeconds / 86_400), 'day')
  const overload = current.later.overloadedSeconds
  return (
    <Section
      id="advice"
      title="Advice"
      hint={
        options.length > 0 &&
        `Replayed on ${days}, with pods that start in ${span(advice.startupSeconds)}. Chosen on the earlier half.`
      }
      actions={
        <Button small onClick={() => setTurn(turn + 1)}>
          Ask again
        </Button>
      }
    >
      {warnings.map(({ code, message }) => (
        <Notice key={code}>{message}</Notice>
      ))}
      {options.length > 0 && (
        <Card className="grid items-start gap-6 p-4 md:grid-cols-[1fr_22rem]">
          <div role="radiogroup" aria-label="Policies" className="flex flex-col gap-1">
            <p className="px-2 pb-1 text-muted">
              <span className="font-medium text-ink">Today</span> {describeOutcome(current)}.{' '}
              {overload > 0 ? `Overloaded for ${span(overload)}` : 'Never overloaded'} in the later half.
            </p>
            {options.map((option) => (
              <label
                key={option.name}
                className="flex cursor-pointer gap-2 rounded-md px-2 py-1.5 has-checked:bg-raised"
              >
                <input
                  type="radio"
                  name="advice"
                  checked={option === chosen}
                  onChange={() => (setPicked(option.name), setIntent(undefined))}
                  className="mt-1 accent-accent"
                />
                <span className="min-w-0">
                  <span className="flex flex-wrap items-center gap-x-2">
                    <span className="font-medium">{capitalised(option.name)}</span>
                    {option.name === recommended && <Badge tone="accent">Advised</Badge>}
                    {!option.holds && <Badge tone="warn">Worse than today in the later half</Badge>}
                  </span>
                  <span className="block">{option.sentence}</span>
                  <span className="block text-xs text-muted">{describeOutcome(option)}</span>
                </span>
              </label>
            ))}
            <Button
              variant="primary"
              className="mt-2 ml-2 self-start"
              disabled={readOnly || !chosen?.intents.length}
              onClick={() =>
                setIntent({
                  type: 'set',
                  name: `${capitalised(chosen!.name)} advice for ${name}`,
                  intents: chosen!.intents,
                } as IntentInput)
              }
            >
              Review
            </Button>
          </div>
          <CostChart advice={advice} chosen={chosen?.name} />
        </Card>
      )}
      <Review intent={intent} onClose={() => setIntent(undefined)} />
      {schedule && (
        <Card className="flex flex-wrap items-center gap-3 px-4 py-3">
          <p className="min-w-60 flex-1">{schedule.sentence}</p>
          <Button disabled={readOnly} onClick={() => setScheduling(true)}>
            Make a schedule
          </Button>
        </Card>
      )}
      {scheduling && (
        <ScheduleEditor
          namespaces={[namespace]}
          initial={{ ...schedule, name: `Quiet hours of ${name}`, targets: [app] }}
          onClose={() => setScheduling(false)}
        />
      )}
    </Section>
  )
}
