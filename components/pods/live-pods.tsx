'use client'

import { Columns3, LayoutGrid, ScrollText, Tag } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useState } from 'react'
import { Button } from '@/components/ui/button'
import { HealthStrip } from '@/components/ui/health-strip'
import { Notice } from '@/components/ui/notice'
import { SearchBox } from '@/components/ui/search-box'
import { setQuery, useHref, useQuery } from '@/lib/client/use-query'
import { useTopic } from '@/lib/client/use-topic'
import { useTrouble } from '@/lib/client/use-trouble'
import { HEALTHS } from '@/lib/core/features/pods/pod-health'
import type { NodeRow } from '@/lib/core/features/pods/node-row'
import { podMapTopic, type PodPlace, podsTopic } from '@/lib/core/live/page-topics'
import { PodTable } from './pod-table'
import { ALL } from '@/lib/core/live/wire'
import { usePortal } from '@/lib/client/portal'

const ColumnDialog = dynamic(() => import('./column-dialog').then((module) => module.ColumnDialog))
const PodMap = dynamic(() => import('./pod-map').then((module) => module.PodMap), { ssr: false })
const WatchLog = dynamic(() => import('./watch-log').then((module) => module.WatchLog))

const NAMED_NODES = 3
const TOGGLE = 'aria-pressed:bg-raised aria-pressed:text-accent'

function UnwellNodes({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const href = useHref()
  return (
    <Notice tone="warn">
      {nodes.slice(0, NAMED_NODES).map(({ uid, name, trouble }) => (
        <span key={uid}>
          Node{' '}
          <a href={href('/pods', { q: name })} className="underline">
            {name}
          </a>{' '}
          is {trouble?.state}.{' '}
        </span>
      ))}
      {nodes.length > NAMED_NODES && `${nodes.length - NAMED_NODES} more are unwell.`}
    </Notice>
  )
}

/** The filters, and the pods as a table or a map: of an app if `place` is given, else of the page's namespace. */
export function LivePods({ place }: { place?: PodPlace }): ReactNode {
  const query = useQuery()
  const [from, setFrom] = useState<number>()
  const [choosing, setChoosing] = useState(false)
  const isOne = usePortal().cluster !== ALL
  const [asMap, withLog] = [isOne && !place && query.view === 'map', isOne && Boolean(query.watch)]
  const topic = { ...podsTopic(query, place), from }
  const list = useTopic(asMap ? undefined : topic)
  const map = useTopic(asMap ? podMapTopic(query) : undefined)
  const nodes = useTopic(isOne ? { type: 'nodes' } : undefined).value?.rows
  const { value, error } = asMap ? map : list
  useTrouble(value?.counts.failing)
  const { namespace, workloads, text, selector } = topic
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <SearchBox label="Filter pods" className="flex-1 basis-32 sm:max-w-56" />
        <SearchBox
          name="selector"
          label="Label selector"
          placeholder="app=web, tier!=db"
          icon={Tag}
          invalid={error?.field === 'selector'}
          className="flex-1 basis-32 sm:max-w-56"
        />
        <div className="md:ml-auto">
          <HealthStrip healths={HEALTHS} counts={value?.counts} />
        </div>
        <div className="flex gap-1">
          {isOne && !place && (
            <Button
              icon={LayoutGrid}
              aria-pressed={asMap}
              onClick={() => (setFrom(undefined), setQuery({ view: asMap ? undefined : 'map' }))}
              className={TOGGLE}
            >
              Map
            </Button>
          )}
          {isOne && (
            <Button
              icon={ScrollText}
              aria-label="Watch log"
              aria-pressed={withLog}
              onClick={() => setQuery({ watch: withLog ? undefined : 'on' })}
              className={TOGGLE}
            />
          )}
          {!asMap && (
            <Button icon={Columns3} aria-label="Columns" onClick={() => setChoosing(true)} className="max-sm:hidden" />
          )}
        </div>
      </div>
      {!place && nodes && nodes.length > 0 && <UnwellNodes nodes={nodes} />}
      {asMap ? (
        <PodMap topic={podMapTopic(query)} live={map} nodes={nodes} />
      ) : (
        <PodTable
          {...{ topic, nodes }}
          live={list}
          onFrom={setFrom}
          className={place ? 'h-[258px]' : 'min-h-0 flex-1'}
        />
      )}
      {withLog && (
        <WatchLog
          key={namespace}
          topic={{ type: 'transitions', namespace, workloads, text, selector }}
          className="h-48 shrink-0"
        />
      )}
      {choosing && <ColumnDialog onClose={() => setChoosing(false)} />}
    </>
  )
}
