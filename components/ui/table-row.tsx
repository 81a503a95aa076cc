'use client'

import clsx from 'clsx'
import { ArrowDown, ArrowUp } from 'lucide-react'
import { memo, type ReactNode, useEffect, useRef } from 'react'
import { setQuery, useQuery } from '@/lib/client/use-query'

export interface Column<Row> {
  title: string
  /** Shown in place of the title, which then only names the column. */
  header?: ReactNode
  /** The value of `?sort=` that orders by this column. */
  sort?: string
  /** For the header and each cell, such as to hide them where the table is narrow. */
  className?: string
  cell(row: Row): ReactNode
}

export function HeaderCell<Row>({ column: { title, header, sort, className } }: { column: Column<Row> }): ReactNode {
  const current = useQuery().sort
  const order = sort && current === sort ? 'ascending' : current === `-${sort}` ? 'descending' : undefined
  const Arrow = order === 'ascending' ? ArrowUp : ArrowDown
  const next = order === 'ascending' ? `-${sort}` : order ? undefined : sort
  return (
    <div
      role="columnheader"
      aria-sort={order}
      className={clsx('min-w-0 text-[11px] font-medium tracking-wide text-muted uppercase', className)}
    >
      {sort ? (
        <button
          type="button"
          onClick={() => setQuery({ sort: next })}
          className="flex h-6 min-w-6 items-center gap-1 uppercase hover:text-ink"
        >
          {title}
          {order && <Arrow aria-hidden className="size-3 shrink-0" />}
        </button>
      ) : (
        <span className={clsx(header !== undefined && 'sr-only')}>{title}</span>
      )}
      {header}
    </div>
  )
}

interface Props<Row> {
  row: Row
  index: number
  columns: Column<Row>[]
  grid: string
  top: number
  height: number
  signature?: string
  leads?: boolean
}

function PlainRow<Row>({ row, index, columns, grid, top, height, signature, leads }: Props<Row>): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const drawn = useRef(signature)
  useEffect(() => {
    if (drawn.current === signature) return
    drawn.current = signature
    // Opacity, unlike a colour, fades without the page being painted again in each frame.
    element.current?.animate({ opacity: [1, 0] }, { duration: 1400, easing: 'ease-in', pseudoElement: '::before' })
  }, [signature])
  return (
    <div
      ref={element}
      role="row"
      aria-rowindex={index + 2}
      data-leads={leads || undefined}
      className={clsx(
        'group absolute inset-x-0 isolate grid items-center gap-x-3 border-b px-3 contain-layout contain-size hover:bg-raised',
        'before:absolute before:inset-0 before:-z-10 before:bg-accent-soft before:opacity-0',
        leads && 'shadow-[0_-1px_0_var(--color-edge)]',
        grid,
      )}
      style={{ top, height }}
    >
      {columns.map(({ title, className, cell }) => (
        <div key={title} role="cell" className={clsx('min-w-0 truncate', className)}>
          {cell(row)}
        </div>
      ))}
    </div>
  )
}

export const TableRow = memo(PlainRow) as typeof PlainRow
