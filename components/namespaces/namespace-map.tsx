'use client'

import { graphlib, layout } from '@dagrejs/dagre'
import clsx from 'clsx'
import { Globe, Network } from 'lucide-react'
import Link from 'next/link'
import { type ReactNode, useId, useMemo, useState } from 'react'
import { HealthMark } from '@/components/ui/health'
import { Card } from '@/components/ui/section'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { useHref } from '@/lib/client/use-query'
import { useTopic, useView } from '@/lib/client/use-topic'
import type { AppHealth } from '@/lib/core/features/apps/app-health'
import { appPath } from '@/lib/core/features/apps/app-path'
import { namespaceTarget } from '@/lib/core/features/deploy/namespace-target'
import type { MapEdge, MapNode, MapView } from '@/lib/core/features/map/map-view'
import { listed } from '@/lib/core/model/words'

const WIDTH = 212
const LINE = 16

interface Point {
  x: number
  y: number
}

function arrange({ nodes, edges }: MapView): graphlib.Graph {
  const graph = new graphlib.Graph().setGraph({
    rankdir: 'LR',
    nodesep: 10,
    edgesep: 8,
    ranksep: 48,
    marginx: 16,
    marginy: 16,
  })
  for (const { id, services } of nodes) graph.setNode(id, { width: WIDTH, height: 48 + LINE * services.length })
  for (const { from, to } of edges) graph.setEdge(from, to, {})
  layout(graph)
  return graph
}

/** Leaves and arrives level, so that an arrowhead points at its box. */
function pathOf(graph: graphlib.Graph, { from, to }: MapEdge): string {
  const [start, end]: [Point, Point] = [graph.node(from), graph.node(to)]
  const side = (Math.sign(end.x - start.x) * WIDTH) / 2
  const between: Point[] = graph.edge(from, to).points.slice(1, -1)
  // Every other point lies in a column of boxes, and is passed level for that column's width.
  const passes = between
    .filter((_, index) => index % 2 === 1)
    .flatMap(({ x, y }) => [
      { x: x - side, y },
      { x: x + side, y },
    ])
  const points = [{ x: start.x + side, y: start.y }, ...passes, { x: end.x - side, y: end.y }]
  return points
    .map(({ x, y }, index) => {
      const before = points[index - 1]
      return before ? `C${(before.x + x) / 2},${before.y} ${(before.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`
    })
    .join('')
}

function describeEdges({ nodes, edges }: MapView, id: string): string {
  const name = (other: string): string => nodes.find((node) => node.id === other)!.name
  const leaving = edges.filter(({ from }) => from === id)
  const parts = {
    'Leads to': leaving.flatMap(({ to, variables }) => (variables.length === 0 ? name(to) : [])),
    'Calls, as inferred from env:': leaving.flatMap(({ to, variables }) =>
      variables.length > 0 ? `${name(to)} (${variables.join(', ')})` : [],
    ),
    'Reached from': edges.flatMap(({ from, to, variables }) =>
      to === id ? `${name(from)}${variables.length > 0 ? ' (inferred)' : ''}` : [],
    ),
  }
  return Object.entries(parts)
    .flatMap(([lead, names]) => (names.length > 0 ? `${lead} ${listed(names)}.` : []))
    .join(' ')
}

function Box({
  node: { type, name, detail, app, services },
  health,
}: {
  node: MapNode
  health?: AppHealth
}): ReactNode {
  const href = useHref()
  const Icon = type === 'entry' ? Globe : Network
  return (
    <>
      <div className="flex items-center gap-1.5 font-medium">
        {app ? (
          <Link href={href(appPath(app))} prefetch={false} className="truncate after:absolute after:inset-0">
            {name}
          </Link>
        ) : (
          <>
            <Icon aria-hidden className="size-3.5 shrink-0" />
            <span className="truncate" title={name}>
              {name}
            </span>
          </>
        )}
      </div>
      <div className="truncate text-xs leading-4 text-muted">
        {health && health !== 'ok' ? <HealthMark health={health} /> : detail}
      </div>
      {services.map((service) => (
        <div key={service} className="flex items-center gap-1 font-mono text-[11px] leading-4 text-muted">
          <Network role="img" aria-label="Service" className="size-3 shrink-0" />
          <span className="truncate" title={service}>
            {service}
          </span>
        </div>
      ))}
    </>
  )
}

function Key({ dashed, children }: { dashed?: boolean; children: ReactNode }): ReactNode {
  return (
    <span className="flex items-center gap-1.5">
      <span aria-hidden className={clsx('w-6 shrink-0 border-t-2 border-muted', dashed && 'border-dashed')} />
      {children}
    </span>
  )
}

function Drawing({ view, healths }: { view: MapView; healths: Map<string, AppHealth> }): ReactNode {
  const [active, setActive] = useState<string>()
  const arrow = useId()
  const graph = useMemo(() => arrange(view), [view])
  const { width, height } = graph.graph()
  const touches = ({ from, to }: MapEdge): boolean => from === active || to === active
  const near = new Set([active, ...view.edges.filter(touches).flatMap(({ from, to }) => [from, to])])
  const inOrder = view.nodes.toSorted(
    (a, b) => graph.node(a.id).x - graph.node(b.id).x || graph.node(a.id).y - graph.node(b.id).y,
  )
  return (
    <Card className="flex flex-col">
      <div className="flex flex-wrap gap-x-5 gap-y-1 border-b px-4 py-2 text-xs text-muted">
        <Key>Routed by the cluster</Key>
        <Key dashed>Inferred from Service names in env. No traffic is measured, so calls may be missing.</Key>
      </div>
      <div tabIndex={0} role="group" aria-label="Map" className="overflow-x-auto -outline-offset-2">
        <div className="relative mx-auto" style={{ width, height }}>
          <svg aria-hidden width={width} height={height} className="absolute fill-none">
            <marker
              id={arrow}
              viewBox="0 0 8 8"
              refX="8"
              refY="4"
              markerWidth="7"
              markerHeight="7"
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <path d="M0,0L8,4L0,8z" className="fill-muted" />
            </marker>
            {view.edges.map((edge) => (
              <path
                key={`${edge.from} ${edge.to}`}
                d={pathOf(graph, edge)}
                markerEnd={`url(#${arrow})`}
                strokeDasharray={edge.variables.length > 0 ? '4 3' : undefined}
                className={touches(edge) ? 'stroke-accent stroke-2' : clsx('stroke-muted', active && 'opacity-25')}
              />
            ))}
          </svg>
          <ul>
            {inOrder.map((node) => {
              const box = graph.node(node.id)
              return (
                <li
                  key={node.id}
                  aria-label={`${node.name}, ${node.detail}`}
                  onPointerEnter={() => setActive(node.id)}
                  onPointerLeave={() => setActive(undefined)}
                  onFocus={() => setActive(node.id)}
                  onBlur={() => setActive(undefined)}
                  style={{ left: box.x - WIDTH / 2, top: box.y - box.height / 2, width: WIDTH, height: box.height }}
                  className={clsx(
                    'absolute rounded-md border px-2.5 py-1',
                    { entry: 'bg-accent-soft', app: 'bg-surface', service: 'bg-raised' }[node.type],
                    near.has(node.id) ? 'border-accent' : 'border-edge',
                  )}
                >
                  <Box node={node} health={healths.get(node.id)} />
                  <span className="sr-only">{describeEdges(view, node.id)}</span>
                </li>
              )
            })}
          </ul>
        </div>
      </div>
      <p
        aria-hidden
        className="sticky bottom-0 min-h-12 rounded-b-lg border-t bg-surface px-4 py-2 text-xs text-muted wrap-anywhere"
      >
        {active && graph.hasNode(active)
          ? describeEdges(view, active) || 'No call to it or from it shows.'
          : 'Point at a box, or tab to it, for its calls and the variables that show them.'}
      </p>
    </Card>
  )
}

export function NamespaceMap({ namespace }: { namespace: string }): ReactNode {
  const { value: view, error } = useView('map', namespaceTarget(namespace))
  const apps = useTopic({ type: 'apps', namespace, count: 150 }).value?.rows ?? []
  if (!view) return error ? <ProblemState error={error} /> : <Skeleton className="h-64" />
  return (
    <>
      {view.nodes.length > 0 ? (
        <Drawing view={view} healths={new Map(apps.map(({ uid, health }) => [uid, health]))} />
      ) : (
        <EmptyState icon={Network} title="Nothing to map yet" />
      )}
      {view.unseen.length > 0 && (
        <p className="text-xs text-muted">
          You may not list {listed(view.unseen, 'disjunction')} objects here, so none is drawn.
        </p>
      )}
    </>
  )
}
