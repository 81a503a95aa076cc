'use client'

import clsx from 'clsx'
import { Pause, Play } from 'lucide-react'
import { Fragment, memo, type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { CopyButton } from '@/components/ui/copy-button'
import { HEALTH_LOOKS } from '@/components/ui/health'
import { clockTime } from '@/components/ui/time'
import { useTopic } from '@/lib/client/use-topic'
import { podMatcher } from '@/lib/core/features/pods/pod-query'
import { LOG_LINES, type Transition, type Transitions, watchLines } from '@/lib/core/features/pods/transitions'
import type { TopicOf } from '@/lib/core/live/topics'
import { PodName } from './pod-name'

const Line = memo(function Line({ line: { at, pod, deleted } }: { line: Transition }): ReactNode {
  return (
    <p className="grid h-5 [content-visibility:auto] max-w-3xl grid-cols-[auto_minmax(0,1fr)_auto_7.5rem] gap-x-2.5">
      <span className="text-muted">{clockTime(at)} </span>
      <span title={`${pod.namespace}/${pod.name}`}>
        <PodName name={pod.name} />{' '}
      </span>
      <span>{`${pod.ready}/${pod.total} `}</span>
      <span className={clsx('truncate', deleted ? 'text-muted line-through' : HEALTH_LOOKS[pod.health].text)}>
        {pod.status}
      </span>
    </p>
  )
})

/** The server's log begins anew after a long sleep, a restart or a move to another replica. The tab keeps what it saw. */
function useEarlierLines({ text, selector }: TopicOf<'transitions'>, value?: Transitions): Transition[] {
  const [held, setHeld] = useState({ value, selector, earlier: [] as Transition[] })
  if (value && value !== held.value) {
    const all = held.value?.since === value.since ? held.earlier : [...held.earlier, ...(held.value?.rows ?? [])]
    // Lines carry no labels, so another selector cannot be tried on them.
    const earlier = selector === held.selector ? all.filter(({ at }) => at < value.since).slice(-LOG_LINES) : []
    setHeld({ value, selector, earlier })
  }
  const matches = podMatcher({ text })
  return value ? held.earlier.filter(({ pod }) => matches(pod)) : []
}

/** Reads like `kubectl get pods -w`: a line for each transition. */
export function WatchLog({ topic, className }: { topic: TopicOf<'transitions'>; className: string }): ReactNode {
  const { value, error } = useTopic(topic)
  const [paused, setPaused] = useState<Transition[]>()
  const earlier = useEarlierLines(topic, value)
  const lines = paused ?? [...earlier, ...(value?.rows ?? [])]
  return (
    <section
      aria-label="Watch log"
      className={clsx('flex min-w-0 flex-col overflow-hidden rounded-lg border bg-surface', className)}
    >
      <div className="flex h-8 shrink-0 items-center gap-1 border-b pr-1.5 pl-3">
        <p className="flex-1 truncate font-mono text-xs text-muted">kubectl get pods -w{paused && ' (paused)'}</p>
        <Button
          small
          variant="quiet"
          icon={paused ? Play : Pause}
          aria-label={paused ? 'Resume' : 'Pause'}
          onClick={() => setPaused(paused ? undefined : lines)}
        />
        <CopyButton label="Copy the watch log" text={() => watchLines(lines, clockTime, !topic.namespace)} />
      </div>
      {/* A reversed column stays at its end by itself, until the reader scrolls away. */}
      <div
        role="log"
        aria-live="off"
        aria-label="Transitions"
        tabIndex={0}
        className="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto px-3 py-1.5 -outline-offset-2"
      >
        {lines.length === 0 ? (
          <p className="m-auto text-center text-muted">
            {error ? 'These pods cannot be watched.' : 'A line appears here whenever a pod changes.'}
          </p>
        ) : (
          <div className="mb-auto font-mono text-[11px] leading-5">
            {lines.map((line) => (
              <Fragment key={line.id}>
                <Line line={line} />
                {value && line.id === earlier.at(-1)?.id && (
                  <p className="font-sans text-warn">
                    Changes up to {clockTime(value.since)} may be missing: the watch was closed.
                  </p>
                )}
              </Fragment>
            ))}
          </div>
        )}
      </div>
    </section>
  )
}
