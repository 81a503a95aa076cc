'use client'

import clsx from 'clsx'
import { dequal } from 'dequal'
import Link from 'next/link'
import { type ReactNode, useState } from 'react'
import { ClusterGaps } from '@/components/shell/cluster-gaps'
import { ClusterTag } from '@/components/shell/cluster-tag'
import { Button } from '@/components/ui/button'
import { Card, Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { InCluster, usePortal } from '@/lib/client/portal'
import { useHref } from '@/lib/client/use-query'
import { useTopic, useView } from '@/lib/client/use-topic'
import { appPath } from '@/lib/core/features/apps/app-path'
import { listAspects, listDifferences } from '@/lib/core/features/promotion/aspects'
import type { Profile } from '@/lib/core/features/promotion/profile'
import { ALL, clusterOf } from '@/lib/core/live/wire'
import type { ObjectRef } from '@/lib/core/model/objects'
import { PromoteDialog } from './promote-dialog'

const MOST_SIBLINGS = 12
const COLUMN = 'row-span-full grid min-w-52 grid-rows-subgrid *:border-t *:px-3 *:py-2 *:wrap-anywhere *:first:border-0'

function Column({ app, own, isOwn }: { app: ObjectRef; own: Profile; isOwn?: boolean }): ReactNode {
  const { value, error } = useView('profile', app)
  const [{ readOnly, cluster, pageCluster }, href] = [usePortal(), useHref()]
  const [promoting, setPromoting] = useState(false)
  const theirs = value && listAspects(value)
  const differences = value ? listDifferences(own, value) : []
  return (
    <div role="group" aria-label={`${app.namespace} on ${cluster}`} className={clsx(COLUMN, 'border-l')}>
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <ClusterTag />
        {isOwn ? (
          <b className="font-medium">{app.namespace}, here</b>
        ) : (
          <Link
            href={href(appPath(app), { namespace: undefined, tab: 'compare' })}
            prefetch={false}
            className="leading-6 font-medium underline"
          >
            {app.namespace}
          </Link>
        )}
        {!isOwn && (
          <Button
            small
            className="ml-auto"
            disabled={readOnly || differences.length === 0}
            onClick={() => setPromoting(true)}
          >
            Promote to it
          </Button>
        )}
        {error && <p className="w-full text-xs text-bad">{error.message}</p>}
      </div>
      {listAspects(own).map(({ key, label, value: mine }) => {
        const other = theirs?.find((one) => one.key === key)
        const differs = other && !dequal(other.value, mine)
        return (
          <div key={key} className={clsx(differs && 'bg-warn-soft', !other && 'text-muted')}>
            <span className="sr-only">
              {label}
              {differs && ', differs'}:{' '}
            </span>
            {other?.text ?? (theirs && 'Absent, or not visible to you')}
          </div>
        )
      })}
      {promoting && (
        <PromoteDialog
          differences={differences}
          name={`Promote ${app.name} from ${own.root.namespace}${cluster === pageCluster ? '' : ` on ${pageCluster}`}`}
          onClose={() => setPromoting(false)}
        />
      )}
    </div>
  )
}

function Siblings({ own }: { own: Profile }): ReactNode {
  const { root } = own
  const { pageCluster } = usePortal()
  const { value, error } = useTopic({ type: 'apps', name: root.name, count: 200 })
  const all = value?.rows.filter(
    (app) => app.kind === root.kind && (app.namespace !== root.namespace || clusterOf(app) !== pageCluster),
  )
  const aspects = listAspects(own)
  const hint =
    all &&
    (all.length === 0
      ? `No other ${root.kind} is named ${root.name}.`
      : all.length > MOST_SIBLINGS && `The first ${MOST_SIBLINGS} of ${all.length}.`)
  return (
    <Section id="compare" title="Siblings" hint={hint}>
      <ClusterGaps gaps={value?.gaps} />
      {error ? <ProblemState error={error} /> : !all && <Skeleton className="h-64" />}
      {all && all.length > 0 && (
        <Card
          tabIndex={0}
          className="relative grid auto-cols-[minmax(13rem,1fr)] grid-flow-col grid-cols-[auto] overflow-x-auto"
          style={{ gridTemplateRows: `repeat(${aspects.length + 1}, auto)` }}
        >
          <div aria-hidden className={clsx(COLUMN, 'min-w-28! text-muted')}>
            <div />
            {aspects.map(({ key, label }) => (
              <div key={key}>{label}</div>
            ))}
          </div>
          <InCluster name={pageCluster}>
            <Column isOwn app={root} own={own} />
          </InCluster>
          {all.slice(0, MOST_SIBLINGS).map((app) => (
            <InCluster key={`${clusterOf(app)} ${app.uid}`} name={clusterOf(app)}>
              <Column app={app} own={own} />
            </InCluster>
          ))}
        </Card>
      )}
    </Section>
  )
}

/** An app beside those of its kind and name in other namespaces and clusters. */
export function CompareSection({ app }: { app: ObjectRef }): ReactNode {
  const { value, error } = useView('profile', app)
  if (!value) return error ? <ProblemState error={error} /> : <Skeleton className="h-64" />
  return (
    <InCluster name={ALL}>
      <Siblings own={value} />
    </InCluster>
  )
}
