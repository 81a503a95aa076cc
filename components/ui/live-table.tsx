'use client'

import { useVirtualizer } from '@tanstack/react-virtual'
import clsx from 'clsx'
import { type ReactNode, useMemo, useRef } from 'react'
import type { Live } from '@/lib/client/use-topic'
import type { Loading, Window } from '@/lib/core/live/topics'
import { ProblemState } from './states'
import { type Column, HeaderCell, TableRow } from './table-row'
import { ClusterGaps } from '@/components/shell/cluster-gaps'
import { ClusterTag } from '@/components/shell/cluster-tag'
import { InCluster, usePortal } from '@/lib/client/portal'
import { ALL, clusterOf } from '@/lib/core/live/wire'

/** The server's window moves in steps of this many rows, and starts this far above the screen. */
const STEP = 25
const HEADER = 32

interface Props<Row> {
  label: string
  live: Live<Window<Row> & { loading?: Loading }>
  /** Asks for the window that starts at this row. */
  onFrom(from: number | undefined): void
  /** Keep this and `columns` the same between renders, so that only rows that changed are drawn again. */
  keyOf(row: Row): string
  columns: Column<Row>[]
  /** The `grid-cols-*` classes, which can use container queries. */
  grid: string
  /** For the variables that `grid` uses. `--least` is the width below which a table that is not narrow scrolls sideways. */
  style?: Record<`--${string}`, string>
  rowHeight?: number
  /** A row lights up briefly when this changes. */
  signatureOf?(row: Row): string
  /** The first row of each group, and the first on screen, get `data-leads` for their cells to style by. */
  groupOf?(row: Row): string
  empty: ReactNode
  className?: string
}

/** It lies in the row's padding, so that it takes no track of the grid. */
const CLUSTER: Column<unknown> = {
  title: 'Cluster',
  className: 'absolute left-3 w-16 @xl:w-26',
  cell: () => <ClusterTag />,
}

function Progress({ loaded, expected }: Loading): ReactNode {
  const of = expected ? ` of ${expected.toLocaleString('en')}` : ''
  return (
    <p
      role="status"
      className="absolute right-4 bottom-3 rounded-full border bg-surface px-3 py-1 text-xs text-muted shadow-sm"
    >
      Loading{loaded > 0 && ` ${loaded.toLocaleString('en')}${of}`}…
    </p>
  )
}

/** A table of any length. The browser holds only a window of its rows, and draws only those on screen. */
export function LiveTable<Row extends object>(props: Props<Row>): ReactNode {
  'use no memo'
  const { label, live, onFrom, keyOf, rowHeight = 32, signatureOf, groupOf, empty, className } = props
  const ofAll = usePortal().cluster === ALL
  const columns = useMemo(() => (ofAll ? [CLUSTER, ...props.columns] : props.columns), [ofAll, props.columns])
  const grid = clsx(props.grid, ofAll && 'pl-22! @xl:pl-32!')
  const { rows = [], from = 0, total = 0, loading } = live.value ?? {}
  const scroller = useRef<HTMLDivElement>(null)
  // eslint-disable-next-line react-hooks/incompatible-library -- this component opts out of memoisation
  const virtualizer = useVirtualizer({
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
    initialRect: { width: 0, height: 640 },
    onChange: ({ range }) => onFrom(Math.max(0, Math.floor((range?.startIndex ?? 0) / STEP) - 1) * STEP || undefined),
  })
  const waiting = !live.error && (!live.value || (loading && total === 0))
  return (
    <>
      <ClusterGaps gaps={live.value?.gaps} />
      <div
        style={props.style}
        className={clsx(
          '@container relative flex min-w-0 flex-col overflow-hidden rounded-lg border bg-surface',
          className,
        )}
      >
        <div
          ref={scroller}
          tabIndex={0}
          role="group"
          aria-label={`${label} list`}
          className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
          style={{ scrollPaddingTop: HEADER }}
        >
          <div
            role="table"
            className="@xl:min-w-(--least)"
            aria-label={label}
            aria-rowcount={total + 1}
            aria-busy={Boolean(waiting || live.outdated)}
          >
            <div
              role="row"
              aria-rowindex={1}
              className={clsx('sticky top-0 z-10 grid h-8 items-center gap-x-3 border-b bg-surface px-3', grid)}
            >
              {columns.map((column) => (
                <HeaderCell key={column.title} column={column} />
              ))}
            </div>
            <div
              role={total > 0 ? 'rowgroup' : undefined}
              className="relative"
              style={{ height: virtualizer.getTotalSize() }}
            >
              {virtualizer.getVirtualItems().map(({ index, start }) => {
                const [above, row] = [rows[index - from - 1], rows[index - from]]
                const topmost = index === Math.round((virtualizer.scrollOffset ?? 0) / rowHeight)
                return (
                  row && (
                    <InCluster key={`${clusterOf(row)} ${keyOf(row)}`} name={clusterOf(row)}>
                      <TableRow
                        {...{ row, index, columns, grid }}
                        top={start}
                        height={rowHeight}
                        leads={groupOf && (topmost || !above || groupOf(above) !== groupOf(row))}
                        signature={signatureOf?.(row)}
                      />
                    </InCluster>
                  )
                )
              })}
            </div>
          </div>
          {live.error && <ProblemState error={live.error} />}
          {waiting &&
            [70, 55, 62].map((width) => (
              <div key={width} className="flex items-center px-3" style={{ height: rowHeight }}>
                <div className="h-3 animate-pulse rounded bg-raised" style={{ width: `${width}%` }} />
              </div>
            ))}
          {live.value && !waiting && total === 0 && empty}
        </div>
        {(loading || waiting) && <Progress {...(loading ?? { loaded: 0 })} />}
      </div>
    </>
  )
}
