'use client'

import clsx from 'clsx'
import { type ReactNode, useId, useState } from 'react'
import { Review, submitForm } from '@/components/changes/review'
import { Button } from '@/components/ui/button'
import { Card } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import type { ScalingView, Slider } from '@/lib/core/features/scaling/scaling-view'
import { capitalised } from '@/lib/core/model/words'
import type { IntentInput } from '@/lib/core/registry'
import { ComponentCard } from './component-card'
import { countIn, ReplicaSlider } from './replica-slider'

/** One draft at a time: a slider's, or a button's. `place` is the card that it came from, or -1 for above them all. */
export type Draft = { place: number } & ({ text: string } | { intent: IntentInput })

const MODES = [
  { value: 'min', label: 'Set the minimum' },
  { value: 'pin', label: 'Pin the count' },
] as const

// Reviews go between the cards by `order`, so that on a narrow screen each is right beneath its slider.
const ORDERS = ['order-first', 'order-1', 'order-3', 'order-5', 'order-7']

interface Props {
  view: ScalingView
  draft?: Draft
  onDraft(draft: Draft | undefined): void
}

export function ScalingSection({ view: { root, all, components, startRest }, draft, onDraft }: Props): ReactNode {
  const formId = useId()
  const [mode, setMode] = useState<'min' | 'pin'>('min')
  const [place, setPlace] = useState(-1)
  if (draft && draft.place !== place) setPlace(draft.place)
  const sliders = [...(all ? [all] : []), ...components.map(({ slider }) => slider)]
  const text = draft && 'text' in draft ? draft.text : undefined
  const held = text === undefined ? undefined : sliders[place]
  const banded = held && (held === all ? sliders.some(({ band }) => band) : held.band) && countIn(text) !== 0

  function toIntent({ target, component, band }: Slider, typed: string): IntentInput {
    // An autoscaler cannot hold 0, but it rests while the app is stopped.
    if (band && !component && countIn(typed) === 0) return { type: 'stop', target }
    return {
      type: 'scale',
      target,
      component,
      replicas: typed.trim() ? Number(typed) : NaN,
      autoscaler: banded ? mode : undefined,
    }
  }

  function sliderFor(slider: Slider): ReactNode {
    const index = sliders.indexOf(slider)
    // "All" at its own count still clears the overrides, and an autoscaler can be pinned where it is.
    const idle = (typed: string): boolean =>
      countIn(typed) === slider.count &&
      !slider.band &&
      (slider !== all || !sliders.some(({ source }) => source === 'overridden'))
    return (
      <ReplicaSlider
        label={slider.component ? `${capitalised(slider.component)} replicas` : 'Replicas'}
        slider={slider}
        draft={slider === held ? text : undefined}
        onDraft={(typed) => onDraft(idle(typed) ? undefined : { place: index, text: typed })}
        onEnter={() => submitForm(formId)}
        onEscape={() => onDraft(undefined)}
      />
    )
  }

  return (
    <section
      aria-label="Scaling"
      className={clsx(
        'grid grid-flow-dense gap-3',
        components.length > 1 && 'md:grid-cols-2',
        components.length > 2 && 'xl:grid-cols-3',
      )}
    >
      {startRest && (
        <Card className="col-span-full flex flex-wrap items-center justify-between gap-3 px-4 py-2">
          <p>Part of this app is still stopped.</p>
          <Button onClick={() => onDraft({ place: -1, intent: { type: 'start', target: root } })}>
            Start the rest
          </Button>
        </Card>
      )}
      {all && (
        <Card className="col-span-full grid items-start gap-x-6 gap-y-1 px-4 py-3 md:grid-cols-[16rem_minmax(0,1fr)]">
          <div className="md:pt-1.5">
            <h2 className="font-semibold">All replicas</h2>
            <p className="text-xs text-muted">Sets every count, and clears overrides.</p>
          </div>
          {sliderFor(all)}
        </Card>
      )}
      {components.map((component) => {
        const index = sliders.indexOf(component.slider)
        const moved = held === component.slider || (held && held === all && !component.slider.off)
        return (
          <ComponentCard
            key={component.name}
            component={component}
            order={2 * index}
            proposed={moved ? countIn(text) : undefined}
            onIntent={(intent) => onDraft({ place: index, intent })}
          >
            {sliderFor(component.slider)}
          </ComponentCard>
        )
      })}
      <Review
        id={formId}
        intent={held ? toIntent(held, text!) : draft && 'intent' in draft ? draft.intent : undefined}
        onClose={() => onDraft(undefined)}
        className={clsx('col-span-full', ORDERS[place + 1] ?? 'order-last', place >= 0 && 'md:order-last')}
      >
        {banded && (
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
            <Segmented
              label="Under the autoscaler"
              value={mode}
              options={MODES}
              onChange={(chosen) => setMode(chosen)}
            />
            <span className="text-muted">An autoscaler owns this count, and would undo a plain edit.</span>
          </div>
        )}
      </Review>
    </section>
  )
}
