'use client'

import { defaultRangeExtractor, type Range, useVirtualizer } from '@tanstack/react-virtual'
import clsx from 'clsx'
import { ArrowDown } from 'lucide-react'
import { memo, type ReactNode, useCallback, useLayoutEffect, useRef, useState } from 'react'
import { Button } from '@/components/ui/button'
import { clockTime } from '@/components/ui/time'
import { cutNotice, type LogLine } from '@/lib/core/features/logs/log-buffer'
import { AnsiText, INKS } from './ansi-text'

const LINE_HEIGHT = 20
/** No red: a pod's colour must not read as trouble. */
const POD_INKS = [
  INKS.blue,
  INKS.magenta,
  INKS.cyan,
  'light-dark(#a6400c, #fba36b)',
  'light-dark(#4f6b0a, #b0d35b)',
  'light-dark(#6b38d4, #bba4fb)',
  'light-dark(#ad2266, #f792c1)',
  INKS.green,
]

interface Look {
  wrap: boolean
  search?: RegExp
  /** The name of the app or workload, which pods' names need not repeat. */
  prefix: string
  /** In characters, or 0 where there is only one source. */
  sourceWidth: number
  withContainer: boolean
}

export function sourceName(
  { pod, container }: Pick<LogLine, 'pod' | 'container'>,
  { prefix, withContainer }: Pick<Look, 'prefix' | 'withContainer'>,
): string {
  const own = pod.startsWith(`${prefix}-`) ? pod.slice(prefix.length + 1) : pod === prefix ? '' : pod
  const short = /^\d+$/.test(own) ? pod : own.replace(/(^|-)[^aeiou-]{6,10}(?=-\w{5}$)/, '').replace(/^-/, '')
  return [short, withContainer && container].filter(Boolean).join('/')
}

const Line = memo(function Line({ line, ...look }: Look & { line: LogLine }): ReactNode {
  const { at, pod, container, hue, text, plain, notice, cut } = line
  return (
    <>
      <span title={new Date(at).toISOString()} className="shrink-0 text-muted select-none max-sm:hidden">
        {clockTime(at)}
      </span>
      {look.sourceWidth > 0 && (
        <span
          title={`${pod}/${container}`}
          className="max-w-[28vw] shrink-0 truncate"
          style={{ width: `${look.sourceWidth}ch`, color: POD_INKS[hue % POD_INKS.length] }}
        >
          {sourceName(line, look)}
        </span>
      )}
      <span className={clsx('min-h-5', look.wrap ? 'min-w-0 break-all whitespace-pre-wrap' : 'whitespace-pre')}>
        {!notice && <AnsiText text={text} search={look.search} />}
        {(notice || cut) && (
          <span className="rounded bg-warn-soft px-1.5 font-sans text-warn">{cut ? cutNotice(cut) : plain}</span>
        )}
      </span>
    </>
  )
})

/** The virtualiser learns of a scroll one frame late, which would leave the screen blank after each burst of lines. */
function lastLines(range: Range): number[] {
  const endIndex = range.count - 1
  return defaultRangeExtractor({ ...range, startIndex: endIndex - (range.endIndex - range.startIndex), endIndex })
}

/** Draws only the lines on screen, and stays at the end until the reader scrolls away. */
export function LogLines({ lines, children, ...look }: Look & { lines: LogLine[]; children: ReactNode }): ReactNode {
  'use no memo'
  const scroller = useRef<HTMLDivElement>(null)
  const [following, setFollowing] = useState(true)
  const gesture = useRef({ at: -Infinity, top: 0 })
  // eslint-disable-next-line react-hooks/incompatible-library -- this component opts out of memoisation
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => lines[index]!.id, [lines]),
    estimateSize: () => LINE_HEIGHT,
    anchorTo: 'end',
    rangeExtractor: following ? lastLines : defaultRangeExtractor,
    overscan: 10,
    paddingStart: 6,
    paddingEnd: 6,
    useFlushSync: false,
  })
  useLayoutEffect(() => {
    if (following) scroller.current!.scrollTop = scroller.current!.scrollHeight
  })

  // Lines that leave the top move the scroll position too, so only a move that the reader began ends the following.
  const touch = (): void => void (gesture.current.at = performance.now())
  function onScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!
    const { at, top } = gesture.current
    gesture.current.top = scrollTop
    if (scrollHeight - scrollTop - clientHeight < 4) setFollowing(true)
    else if (scrollTop < top && performance.now() - at < 5000) setFollowing(false)
  }

  return (
    <div className="relative flex min-h-40 flex-1 flex-col overflow-hidden rounded-lg border bg-page">
      <div
        ref={scroller}
        role="log"
        aria-live="off"
        aria-label="Log lines"
        tabIndex={0}
        data-autofocus
        onScroll={onScroll}
        onWheel={touch}
        onTouchMove={touch}
        onPointerDown={touch}
        onKeyDown={touch}
        className="min-h-0 flex-1 overflow-auto rounded-[7px] -outline-offset-1 focus-visible:outline-1 [overflow-anchor:none]"
      >
        {lines.length === 0 ? (
          children
        ) : (
          <div className="relative font-mono text-xs leading-5" style={{ height: virtualizer.getTotalSize() }}>
            {virtualizer.getVirtualItems().map(({ key, index, start }) => (
              <div
                key={key}
                data-index={index}
                ref={virtualizer.measureElement}
                className={clsx('absolute flex gap-3 px-3 hover:bg-raised', look.wrap ? 'w-full' : 'w-max min-w-full')}
                style={{ top: start }}
              >
                <Line line={lines[index]!} {...look} />
              </div>
            ))}
          </div>
        )}
      </div>
      {!following && lines.length > 0 && (
        <Button icon={ArrowDown} onClick={() => setFollowing(true)} className="absolute right-5 bottom-4 shadow-md">
          Latest
        </Button>
      )}
    </div>
  )
}
