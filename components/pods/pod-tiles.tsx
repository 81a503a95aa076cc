'use client'

import clsx from 'clsx'
import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react'
import { PanelLink, podQuery } from '@/components/diagnosis/panel-link'
import { HEALTH_LOOKS } from '@/components/ui/health'
import { Segmented } from '@/components/ui/segmented'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { type Health, HEALTHS } from '@/lib/core/features/pods/pod-health'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import { MAX_TILES } from '@/lib/core/live/page-topics'
import type { TopicValues } from '@/lib/core/live/topics'
import { compareText } from '@/lib/core/model/words'

const FILLS: Record<Health, string> = {
  ok: 'border-ok/40 bg-ok-soft text-ok',
  progressing: 'border-warn/50 bg-warn-soft text-warn',
  failing: 'border-bad bg-bad-soft text-bad',
  done: 'border-edge bg-raised text-muted',
}

const TILE = 'flex size-6 animate-pop items-center justify-center rounded-md border transition duration-300'
const EXIT_MS = 300
const NO_PODS: PodRow[] = []
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }
const GROUPINGS = [
  { value: 'component', label: 'By component' },
  { value: 'node', label: 'By node' },
] as const

type Shown = PodRow & { gone?: boolean }

/** Keeps a pod that has gone in its place for a moment, so that its tile can shrink away. */
function useDepartures(rows: PodRow[]): Shown[] {
  const [held, setHeld] = useState<{ rows: PodRow[]; shown: Shown[] }>({ rows, shown: rows })
  if (held.rows !== rows) {
    const present = new Set(rows.map(({ uid }) => uid))
    const shown: Shown[] = [...rows]
    held.shown.forEach((pod, index) => present.has(pod.uid) || shown.splice(index, 0, { ...pod, gone: true }))
    setHeld({ rows, shown })
  }
  const departed = held.shown.flatMap(({ uid, gone }) => (gone ? uid : [])).join()
  useEffect(() => {
    if (!departed) return
    const timer = setTimeout(() => setHeld((before) => ({ ...before, shown: before.rows })), EXIT_MS)
    return () => clearTimeout(timer)
  }, [departed])
  return held.shown
}

/** A component's tiles are one tab stop; the arrow keys move among them. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key]
  if (!step || event.altKey || event.metaKey) return
  event.preventDefault()
  const tiles = [...event.currentTarget.querySelectorAll<HTMLElement>('li:not([inert]) a')]
  tiles[tiles.indexOf(event.target as HTMLElement) + step]?.focus()
}

function Tile({ pod, leaving, first }: { pod: Shown; leaving: boolean; first: boolean }): ReactNode {
  const { icon: Icon } = HEALTH_LOOKS[pod.health]
  const stopping = pod.status === 'Terminating'
  const label = `${pod.name}: ${pod.status}, ${pod.ready}/${pod.total} ready`
  return (
    <li
      inert={pod.gone}
      aria-hidden={pod.gone}
      className={clsx('transition-all duration-300', pod.gone && '-mr-7 scale-0 opacity-0 motion-reduce:hidden')}
    >
      <PanelLink
        opens={podQuery(pod)}
        aria-label={label}
        title={label}
        tabIndex={first ? 0 : -1}
        className={clsx(
          TILE,
          'hover:border-current',
          FILLS[stopping ? 'done' : pod.health],
          stopping && 'opacity-60',
          leaving && 'border-dashed opacity-40',
        )}
      >
        <Icon
          aria-hidden
          className={clsx('size-3.5', pod.health === 'progressing' && 'animate-[spin_3s_linear_infinite]')}
        />
      </PanelLink>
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

export function TileGrouping(): ReactNode {
  return (
    <Segmented
      small
      label="Group pod tiles"
      value={useQuery().tiles === 'node' ? 'node' : 'component'}
      options={GROUPINGS}
      onChange={(chosen) => setQuery({ tiles: chosen === 'node' ? chosen : undefined })}
    />
  )
}

interface Props {
  pods?: Pick<TopicValues['pods'], 'rows' | 'counts' | 'total'>
  /** The count that a slider is held at: pods to come are drawn as ghosts, and those to go fade. */
  proposed?: number
}

export function PodTiles({ pods, proposed }: Props): ReactNode {
  const byNode = useQuery().tiles === 'node'
  const rows = useDepartures(pods?.rows ?? NO_PODS)
  if (pods && Math.max(pods.total, proposed ?? 0) > MAX_TILES) return <Bar counts={pods.counts} />
  const staying = rows.filter(({ status, health, gone }) => !gone && status !== 'Terminating' && health !== 'done')
  const ghosts = Math.min(Math.max(0, (proposed ?? 0) - staying.length), MAX_TILES)
  if (rows.length + ghosts === 0) return <p className="flex h-6 items-center text-xs text-muted">{pods && 'No pods'}</p>

  // Pods that have no node yet come last, with the ghosts.
  const groupOf = ({ node = '' }: PodRow): string => (byNode ? node : '')
  const nodes = [...new Set(rows.map(groupOf))].filter(Boolean).sort(compareText)
  const groups = [...nodes, ...(ghosts > 0 || rows.some((pod) => !groupOf(pod)) ? [''] : [])]
  const first = groups.flatMap((group) => rows.filter((pod) => !pod.gone && groupOf(pod) === group))[0]
  return (
    <div onKeyDown={moveFocus} className="flex flex-wrap gap-x-4 gap-y-2">
      {groups.map((group) => (
        <div key={group} className="flex min-w-0 flex-col gap-1">
          {byNode && (
            <p title={group} className="truncate text-xs text-muted">
              {group || 'No node yet'}
            </p>
          )}
          <ul aria-label={group ? `Pod tiles on ${group}` : 'Pod tiles'} className="flex flex-wrap gap-1">
            {rows
              .filter((pod) => groupOf(pod) === group)
              .map((pod) => (
                <Tile
                  key={pod.uid}
                  pod={pod}
                  first={pod === first}
                  leaving={staying.indexOf(pod) >= (proposed ?? Infinity)}
                />
              ))}
            {Array.from({ length: group ? 0 : ghosts }, (_, index) => (
              <li
                key={index}
                aria-label="A pod to come"
                className={clsx(TILE, 'border-dashed border-accent bg-accent-soft')}
              />
            ))}
          </ul>
        </div>
      ))}
    </div>
  )
}
