'use client'

import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react'
import { podQuery } from '@/components/diagnosis/panel-link'
import { Card } from '@/components/ui/section'
import { Segmented } from '@/components/ui/segmented'
import { EmptyState, ProblemState } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { readEvents } from '@/lib/client/read-events'
import { setQuery } from '@/lib/client/use-query'
import type { Live } from '@/lib/client/use-topic'
import { findTile, layOut, moveTile, placeTile, type Tile } from '@/lib/core/features/pods/map-layout'
import type { NodeRow } from '@/lib/core/features/pods/node-row'
import { MAP_COLOURS, MAP_GROUPINGS, type MapGroup, nameGroup, TILE_PAGE } from '@/lib/core/features/pods/pod-map'
import { describeUse } from '@/lib/core/features/pods/pod-sizes'
import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import { type Message, patchRows } from '@/lib/core/live/wire'
import { capitalised, counted } from '@/lib/core/model/words'
import { drawMap, shadesOf } from './draw-map'
import { USAGE_GAPS } from './pod-columns'

type Tiles = TopicValues['map-tiles']

const SETTLE_MS = 60
/** A tile's side in pixels, up to so many pods. */
const SIZES = [
  [600, 18],
  [4000, 10],
  [30_000, 6],
  [Infinity, 4],
] as const

/** The map holds only counts, so the pod under the cursor is asked for: once, and again when its group has changed. */
function usePodAt(
  topic: TopicOf<'pod-map'>,
  group: MapGroup | undefined,
  index: number,
): Tiles['rows'][number] | undefined {
  const { cluster } = usePortal()
  const from = index - (index % TILE_PAGE)
  const topics = group && JSON.stringify([{ ...topic, type: 'map-tiles', group: group.key, from, count: TILE_PAGE }])
  const [read, setRead] = useState<{ topics: string; group: MapGroup; tiles?: Tiles }>()
  useEffect(() => {
    if (!topics || !group) return
    const abort = new AbortController()
    const take = ({ updates: [update] }: Message): void => {
      if (!update) return
      abort.abort()
      setRead({
        topics,
        group,
        tiles: update.error
          ? undefined
          : ({ ...(update.value as Tiles), ...(update.patch && { rows: patchRows([], update.patch) }) } as Tiles),
      })
    }
    const timer = setTimeout(
      () => readEvents(`/api/stream?${new URLSearchParams({ cluster, topics })}`, abort.signal, take).catch(() => {}),
      SETTLE_MS,
    )
    return () => (clearTimeout(timer), abort.abort())
  }, [cluster, group, topics])
  return read?.tiles && read.topics === topics && read.group === group
    ? read.tiles.rows[index - read.tiles.from]
    : undefined
}

interface Props {
  topic: TopicOf<'pod-map'>
  live: Live<TopicValues['pod-map']>
  nodes?: NodeRow[]
}

/** A tile for each pod, on a canvas the size of the screen. */
export function PodMap({ topic, live: { value, error, outdated }, nodes }: Props): ReactNode {
  const { by, colour } = topic
  const scroller = useRef<HTMLDivElement>(null)
  const canvas = useRef<HTMLCanvasElement>(null)
  const [{ width, height }, setBox] = useState({ width: 0, height: 0 })
  const [top, setTop] = useState(0)
  const [cursor, setCursor] = useState<Tile & { opening?: boolean }>()
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setBox(entry!.contentRect))
    observer.observe(scroller.current!)
    return () => observer.disconnect()
  }, [])

  const groups = outdated ? undefined : value?.rows
  const total = Object.values(value?.counts ?? {}).reduce((sum, count) => sum + count, 0)
  const [, size] = SIZES.find(([most]) => total <= most)!
  const layout = useMemo(() => {
    const tiles = (pixels: number): number => Math.ceil(pixels / size)
    return layOut(groups ?? [], { width: Math.floor(width / size), least: tiles(140), label: tiles(18), gap: tiles(8) })
  }, [groups, size, width])
  const label = (key: string): { text: string; unwell: boolean } => {
    const trouble = by === 'node' ? nodes?.find(({ name }) => name === key)?.trouble : undefined
    return { text: nameGroup(key, by) + (trouble ? `, ${trouble.state}` : ''), unwell: Boolean(trouble) }
  }
  useLayoutEffect(() => drawMap(canvas.current!, { layout, colour, size, label, cursor }, top))

  const block = cursor && layout.blocks[cursor.block]
  const pod = usePodAt(topic, block?.group, cursor?.index ?? 0)
  const opened = useRef<Tile>(undefined)
  useEffect(() => {
    if (!pod || !cursor?.opening || opened.current === cursor) return
    opened.current = cursor
    setQuery(podQuery(pod), { push: true })
  }, [cursor, pod])

  function point({ nativeEvent: { offsetX, offsetY }, type }: MouseEvent): void {
    const tile = findTile(layout, offsetX / size, (offsetY + top) / size)
    const isSame = tile?.block === cursor?.block && tile?.index === cursor?.index
    if (type === 'click' || !isSame) setCursor(tile && { ...tile, opening: type === 'click' })
  }

  function press(event: KeyboardEvent): void {
    if (layout.blocks.length === 0) return
    const here = block ? cursor : { block: 0, index: 0 }
    const moved = moveTile(layout, here, event.key)
    const next = event.key === 'Enter' ? { ...here, opening: true } : moved && (block ? moved : here)
    if (!next) return
    event.preventDefault()
    setCursor(next)
    const y = placeTile(layout.blocks[next.block]!, next.index)[1] * size
    if (y < top + 20 || y > top + height - size) scroller.current!.scrollTop = y - height / 2
  }

  const use = colour !== 'health' && pod?.usage ? describeUse(pod.usage[colour], pod.sizes, colour) : pod?.status
  const words = block
    ? [`${label(block.group.key).text}: ${counted(block.size, 'pod')}`, pod && `${pod.namespace}/${pod.name}`, use]
    : []
  return (
    <Card className="flex min-h-80 flex-1 flex-col gap-2 p-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 text-xs text-muted">
        <Segmented
          small
          label="Group by"
          value={by}
          options={MAP_GROUPINGS.map((value) => ({ value, label: capitalised(value) }))}
          onChange={(by) => setQuery({ by })}
        />
        <Segmented
          small
          label="Colour by"
          value={colour}
          options={MAP_COLOURS.map((value) => ({ value, label: value === 'cpu' ? 'CPU' : capitalised(value) }))}
          onChange={(colour) => setQuery({ colour })}
        />
        {colour !== 'health' && 'Of the limit, or else the request:'}
        {shadesOf(colour).map(([word, name, opacity]) => (
          <span key={word} className="flex items-center gap-1.5">
            <span className="size-2.5" style={{ background: `var(--color-${name})`, opacity }} /> {word}
          </span>
        ))}
      </div>
      {error ? (
        <ProblemState error={error} />
      ) : (
        groups?.length === 0 && !value?.loading && <EmptyState title="No pod matches" />
      )}
      <div
        ref={scroller}
        role="application"
        aria-label="Map of pods"
        aria-busy={!error && (!groups || Boolean(value?.loading))}
        tabIndex={0}
        onKeyDown={press}
        onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}
        className="min-h-0 flex-[1_1_0] overflow-x-hidden overflow-y-auto"
      >
        <div style={{ height: Math.max(layout.height * size, height) }}>
          <canvas
            ref={canvas}
            onMouseMove={point}
            onClick={point}
            className="sticky top-0 w-full"
            style={{ height, cursor: block && 'pointer' }}
          />
        </div>
      </div>
      <p role="status" aria-label="Tile" className="min-h-4 text-xs text-muted wrap-anywhere">
        {words.filter(Boolean).join(' · ') ||
          (value?.gap ? USAGE_GAPS[value.gap] : 'Point at a tile, or use the arrow keys and Enter.')}
      </p>
    </Card>
  )
}
