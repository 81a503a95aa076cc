'use client'

import clsx from 'clsx'
import type { ReactNode } from 'react'
import { HEALTH_LOOKS } from '@/components/ui/health'
import { MAX_TILES } from '@/lib/core/live/page-topics'
import type { TopicValues } from '@/lib/core/live/topics'
import { type Health, HEALTHS } from '@/lib/core/pods/pod-health'
import type { PodRow } from '@/lib/core/pods/pod-row'

const FILLS: Record<Health, string> = {
  ok: 'border-ok/40 bg-ok-soft text-ok',
  progressing: 'border-warn/50 bg-warn-soft text-warn',
  failing: 'border-bad bg-bad-soft text-bad',
  done: 'border-edge bg-raised text-muted',
}

const TILE = 'flex size-6 animate-pop items-center justify-center rounded-md border transition duration-300'

function Tile({ pod, leaving }: { pod: PodRow; leaving: boolean }): ReactNode {
  const { icon: Icon } = HEALTH_LOOKS[pod.health]
  const stopping = pod.status === 'Terminating'
  const label = `${pod.name}: ${pod.status}, ${pod.ready}/${pod.total} ready`
  return (
    <li
      aria-label={label}
      title={label}
      className={clsx(
        TILE,
        FILLS[stopping ? 'done' : pod.health],
        stopping && 'scale-75',
        leaving && 'border-dashed opacity-40',
      )}
    >
      <Icon
        aria-hidden
        className={clsx('size-3.5', pod.health === 'progressing' && 'animate-[spin_3s_linear_infinite]')}
      />
    </li>
  )
}

function Bar({ counts }: Pick<TopicValues['pods'], 'counts'>): ReactNode {
  const present = HEALTHS.filter((health) => counts[health] > 0)
  const label = present.map((health) => `${counts[health]} ${HEALTH_LOOKS[health].word.toLowerCase()}`).join(', ')
  return (
    <div role="img" aria-label={label} title={label} className="flex h-6 gap-0.5 py-1.5">
      {present.map((health) => (
        <span
          key={health}
          className={clsx('min-w-1 rounded-sm', HEALTH_LOOKS[health].bar)}
          style={{ flexGrow: counts[health] }}
        />
      ))}
    </div>
  )
}

interface Props {
  pods?: Pick<TopicValues['pods'], 'rows' | 'counts' | 'total'>
  /** The count that a slider is held at: pods to come are drawn as ghosts, and those to go fade. */
  proposed?: number
}

export function PodTiles({ pods, proposed }: Props): ReactNode {
  if (pods && Math.max(pods.total, proposed ?? 0) > MAX_TILES) return <Bar counts={pods.counts} />
  const rows = pods?.rows ?? []
  const staying = rows.filter(({ status, health }) => status !== 'Terminating' && health !== 'done')
  const ghosts = Math.min(Math.max(0, (proposed ?? 0) - staying.length), MAX_TILES)
  if (rows.length + ghosts === 0) return <p className="flex h-6 items-center text-xs text-muted">{pods && 'No pods'}</p>
  return (
    <ul aria-label="Pod tiles" className="flex flex-wrap gap-1">
      {rows.map((pod) => (
        <Tile key={pod.uid} pod={pod} leaving={staying.indexOf(pod) >= (proposed ?? Infinity)} />
      ))}
      {Array.from({ length: ghosts }, (_, index) => (
        <li
          key={index}
          aria-label="A pod to come"
          className={clsx(TILE, 'border-dashed border-accent bg-accent-soft')}
        />
      ))}
    </ul>
  )
}
