'use client'

import { Download, Pause, Play, ScrollText, Search } from 'lucide-react'
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Checkbox, Input, Select } from '@/components/ui/fields'
import { EmptyState, ProblemState, Skeleton } from '@/components/ui/states'
import { setQuery, useQuery } from '@/lib/client/use-query'
import { searchPattern } from '@/lib/core/features/logs/ansi'
import { type LogLine, logText } from '@/lib/core/features/logs/log-buffer'
import { counted } from '@/lib/core/model/words'
import { LogLines, sourceName } from './log-lines'
import { LogNotices } from './log-notices'
import { type Logs, useLogs } from './use-logs'

function download(name: string, lines: LogLine[]): void {
  const href = URL.createObjectURL(new Blob([logText(lines)], { type: 'text/plain' }))
  Object.assign(document.createElement('a'), { href, download: `${name}.log` }).click()
  URL.revokeObjectURL(href)
}

function Nothing({ logs: { error, status, lines }, previous }: { logs: Logs; previous: boolean }): ReactNode {
  if (lines.length > 0) return <EmptyState icon={Search} title="No line matches" />
  if (error) return <ProblemState error={error} />
  if (!status) return <Skeleton className="m-3 h-24" />
  const [title, words] =
    status.following.length > 0
      ? ['No lines yet', 'They appear here as they are written.']
      : status.waiting === 0
        ? ['No such pods', 'Their lines appear here when they start.']
        : previous
          ? ['No previous run', 'No container here has restarted.']
          : ['Not started yet', 'Lines appear here when a container starts.']
  return (
    <EmptyState icon={ScrollText} title={title}>
      {words}
    </EmptyState>
  )
}

function stateOf({ status, error, reconnecting }: Logs, previous: boolean): string {
  if (reconnecting) return 'Reconnecting…'
  if (error) return 'Ended'
  if (!status) return 'Connecting…'
  const pods = counted(new Set(status.following.map(({ pod }) => pod)).size, 'pod')
  return previous ? `The previous run of ${pods}` : `Following ${pods}`
}

/** The logs of an app, a component or a pod, opened by `?logs=NAMESPACE/KIND/NAME` on any page. */
export function LogPanel({ path }: { path: string }): ReactNode {
  const [namespace = '', kind = '', name = ''] = path.split('/')
  const query = useQuery()
  const [container, previous] = [query.container ?? '', query.previous === 'true']
  const logs = useLogs({ namespace, kind, name, previous: `${previous}`, ...(container && { container }) })
  const [typed, setTyped] = useState('')
  const [wrap, setWrap] = useState(() => innerWidth < 640)
  const [paused, setPaused] = useState<LogLine[]>()
  // The choices stay while another stream opens.
  const [containers, setContainers] = useState<string[]>([])
  if (logs.status && logs.status.containers !== containers) setContainers(logs.status.containers)

  const wanted = useDeferredValue(typed)
  const search = useMemo(() => searchPattern(wanted), [wanted])
  const all = paused ?? logs.lines
  const lines = useMemo(() => (search ? all.filter(({ plain }) => plain.search(search) >= 0) : all), [all, search])
  const naming = { prefix: name, withContainer: !container && containers.length > 1 }
  const sources = [...(logs.status?.following ?? []), ...all.slice(0, 1)]
  const sourceWidth = Math.max(0, ...sources.map((source) => sourceName(source, naming).length))

  function choose(changes: Record<string, string | undefined>): void {
    setPaused(undefined)
    setQuery(changes)
  }

  return (
    <Dialog
      shape="wide"
      title={`Logs of ${name}`}
      onClose={() => setQuery({ logs: undefined, container: undefined, previous: undefined })}
    >
      <div className="flex min-h-0 flex-1 flex-col gap-2">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
          <Input
            type="search"
            aria-label="Search the log"
            placeholder="Search"
            maxLength={300}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            className="flex-1 basis-32 sm:max-w-72"
          />
          <Select
            aria-label="Container"
            value={container}
            onChange={({ target }) => choose({ container: target.value })}
          >
            <option value="">All containers</option>
            {[...new Set([...containers, container])].filter(Boolean).map((one) => (
              <option key={one}>{one}</option>
            ))}
          </Select>
          <Checkbox checked={previous} onChange={() => choose({ previous: previous ? undefined : 'true' })}>
            Previous run
          </Checkbox>
          <Checkbox checked={wrap} onChange={() => setWrap(!wrap)}>
            Wrap
          </Checkbox>
          <div className="ml-auto flex gap-2">
            <Button icon={paused ? Play : Pause} onClick={() => setPaused(paused ? undefined : logs.lines)}>
              {paused ? 'Resume' : 'Pause'}
            </Button>
            <Button
              icon={Download}
              aria-label="Download"
              disabled={lines.length === 0}
              onClick={() => download(name, lines)}
            />
          </div>
        </div>
        <LogLines key={`${container} ${previous}`} {...{ lines, wrap, search, sourceWidth }} {...naming}>
          <Nothing logs={{ ...logs, lines: all }} previous={previous} />
        </LogLines>
        <LogNotices logs={logs} />
        <p className="flex justify-between gap-3 text-xs text-muted">
          <span role="status">{paused ? 'Paused' : stateOf(logs, previous)}</span>
          <span>{`${search ? `${lines.length.toLocaleString('en')} of ` : ''}${counted(all.length, 'line')}`}</span>
        </p>
      </div>
    </Dialog>
  )
}
