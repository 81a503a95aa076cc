'use client'

import { Check } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Notice } from '@/components/ui/notice'
import { Card } from '@/components/ui/section'
import type { Tone } from '@/components/ui/tone'
import { useView } from '@/lib/client/use-topic'
import type { RolloutView } from '@/lib/core/features/rollouts/rollout-view'
import type { ObjectRef } from '@/lib/core/model/objects'
import { counted } from '@/lib/core/model/words'
import type { IntentInput } from '@/lib/core/registry'

type Rollout = NonNullable<RolloutView['rollout']>

const QUIET = ['Healthy', 'Initialized', 'Succeeded']

function Phase({ phase }: { phase?: string }): ReactNode {
  if (!phase) return null
  const tone: Tone = QUIET.includes(phase) ? 'neutral' : ['Degraded', 'Failed'].includes(phase) ? 'bad' : 'warn'
  return <Badge tone={tone}>{phase}</Badge>
}

function describeProgress({ releasing, traffic, updated, pods }: Rollout): string {
  if (!releasing) return 'No release is under way.'
  const share = traffic ? ` and ${traffic.routed ? '' : 'about '}${traffic.percent}% of the traffic` : ''
  return `The new version has ${updated} of ${counted(pods, 'pod')}${share}.`
}

function Steps({ steps }: Pick<Rollout, 'steps'>): ReactNode {
  return (
    <ol aria-label="Steps" className="flex flex-wrap items-center gap-1.5 empty:hidden">
      {steps.map(({ label, state }, index) => (
        <li key={index} aria-current={state === 'current' ? 'step' : undefined} className="flex">
          <Badge tone={state === 'current' ? 'accent' : 'neutral'} icon={state === 'done' ? Check : undefined}>
            {label}
          </Badge>
        </li>
      ))}
    </ol>
  )
}

function ArgoCard({ target, rollout }: { target: ObjectRef; rollout: Rollout }): ReactNode {
  const [intent, setIntent] = useState<IntentInput>()
  const whyOff = useWhyOff()
  const live = rollout.releasing && !rollout.aborted
  const commands = [
    ['Promote', 'primary', rollout.promote, { type: 'promote', target }],
    ['Promote fully', 'plain', rollout.promoteFully, { type: 'promote', target, full: true }],
    ['Abort', 'danger', rollout.abort, { type: 'abort', target }],
  ] as const
  return (
    <section aria-label="Rollout" className="flex flex-col gap-3">
      <Card className="flex flex-col gap-2 px-4 py-3">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
          <h2 className="font-semibold">{rollout.strategy} release</h2>
          <Phase phase={rollout.phase} />
          <p className="text-muted">{describeProgress(rollout)}</p>
          {live && (
            <div className="ml-auto flex flex-wrap gap-2">
              {commands.map(([label, variant, control, wanted]) => (
                <Button
                  key={label}
                  variant={variant}
                  disabled={Boolean(whyOff(control))}
                  onClick={() => setIntent(wanted)}
                >
                  {label}
                </Button>
              ))}
            </div>
          )}
        </div>
        <Steps steps={rollout.steps} />
        {rollout.failure && <Notice tone="bad">{rollout.failure}</Notice>}
        {live && <ControlNote control={rollout.abort} />}
      </Card>
      <Review intent={intent} onClose={() => setIntent(undefined)} />
    </section>
  )
}

function FlaggerCard({ canary: { name, phase, weight, message } }: Required<Pick<RolloutView, 'canary'>>): ReactNode {
  return (
    <Card role="region" aria-label="Canary" className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-3">
      <h2 className="font-semibold">Canary {name}</h2>
      <Phase phase={phase} />
      <p className="text-muted">
        {weight > 0 && `The new version has ${weight}% of the traffic. `}
        {message}
      </p>
    </Card>
  )
}

/** Where a release by Argo Rollouts or Flagger stands. Nothing for any other app. */
export function RolloutCard({ target }: { target: ObjectRef }): ReactNode {
  const { rollout, canary } = useView('rollout', target).value ?? {}
  return rollout ? <ArgoCard target={target} rollout={rollout} /> : canary && <FlaggerCard canary={canary} />
}
