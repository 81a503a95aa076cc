'use client'

import { Trash2 } from 'lucide-react'
import dynamic from 'next/dynamic'
import { type ReactNode, useMemo, useState } from 'react'
import { IfNamespaceExists } from '@/components/shell/namespace-picker'
import { usePreference } from '@/components/shell/use-preference'
import { Button } from '@/components/ui/button'
import { LiveTable } from '@/components/ui/live-table'
import { EmptyState } from '@/components/ui/states'
import { InCluster, usePortal } from '@/lib/client/portal'
import { type Live, useTopic } from '@/lib/client/use-topic'
import type { NodeRow } from '@/lib/core/features/pods/node-row'
import type { PodRow } from '@/lib/core/features/pods/pod-row'
import type { TopicOf, TopicValues } from '@/lib/core/live/topics'
import { POD_COLUMNS, type PodColumn, Readings, USAGE_GAPS } from './pod-columns'
import { ALL, clusterOf } from '@/lib/core/live/wire'

const ReviewDialog = dynamic(() => import('@/components/changes/review-dialog').then((module) => module.ReviewDialog))

/** In rem. */
const [LETTER, GAP, LEAST] = [0.46, 0.75, 4.5]
const keyOf = ({ uid }: PodRow): string => uid
const signatureOf = ({ status, ready, restarts }: PodRow): string => `${status} ${ready} ${restarts}`

interface Props {
  /** With the window that is on screen. */
  topic: TopicOf<'pods'>
  live: Live<TopicValues['pods']>
  nodes?: NodeRow[]
  onFrom(from: number | undefined): void
  className: string
}

export function PodTable({ topic, live, nodes, onFrom, className }: Props): ReactNode {
  const { readOnly, cluster } = usePortal()
  const [doomed, setDoomed] = useState<PodRow>()
  const hidden = usePreference('columns')
  const columns = useMemo((): PodColumn[] => {
    const left = [...hidden.split('|'), topic.namespace && 'Namespace']
    const remove = (pod: PodRow): ReactNode =>
      !readOnly && (
        <Button
          small
          variant="quiet"
          icon={Trash2}
          aria-label={`Delete ${pod.name}`}
          onClick={() => setDoomed(pod)}
          className="align-middle -outline-offset-2 not-group-hover:not-focus-visible:opacity-0"
        />
      )
    return [
      ...POD_COLUMNS.filter(({ title, always }) => always || !left.includes(title)),
      { title: 'Actions', header: null, width: 1.5, className: '@max-xl:hidden', cell: remove },
    ]
  }, [hidden, readOnly, topic.namespace])
  const measured = columns.some(({ sort }) => sort === 'cpu' || sort === 'memory')
  const { byPod, gap } = useTopic(measured ? { ...topic, type: 'pod-usage' } : undefined).value ?? {}
  const readings = useMemo(() => ({ byPod, nodes }), [byPod, nodes])

  // In steps of four letters, so that the columns seldom move.
  const longest = (text: PodColumn['text']): number =>
    4 * Math.ceil(Math.max(0, ...(live.value?.rows ?? []).map((pod) => text?.(pod)?.length ?? 0)) / 4)
  const widths = columns.map(({ width, text }) => width ?? Math.max(LEAST, LETTER * longest(text)))
  const style = {
    '--tracks': widths
      .map((width, index) => (columns[index]!.sort === 'name' ? `minmax(${width}rem,1fr)` : `${width}rem`))
      .join(' '),
    '--least': `${widths.reduce((sum, width) => sum + width + GAP, cluster === ALL ? 8 : GAP)}rem`,
  }
  const empty =
    topic.text || topic.selector || topic.health ? (
      <EmptyState title="No pod matches" />
    ) : (
      <IfNamespaceExists>
        <EmptyState title="No pods" />
      </IfNamespaceExists>
    )
  return (
    <Readings value={readings}>
      <LiveTable
        label="Pods"
        {...{ live, onFrom, keyOf, columns, signatureOf, empty, className, style }}
        grid="grid-cols-[minmax(0,1fr)_2.75rem_7.5rem] @xl:grid-cols-(--tracks)"
      />
      {(topic.sort === 'cpu' || topic.sort === 'memory') && gap && (
        <p className="text-xs text-muted">{USAGE_GAPS[gap]}</p>
      )}
      {doomed && (
        <InCluster name={clusterOf(doomed)}>
          <ReviewDialog
            title="Delete a pod"
            intent={{ type: 'delete-pod', target: { kind: 'Pod', namespace: doomed.namespace, name: doomed.name } }}
            onClose={() => setDoomed(undefined)}
          />
        </InCluster>
      )}
    </Readings>
  )
}
