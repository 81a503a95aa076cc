'use client'

import { Bug, RotateCw } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { Button } from '@/components/ui/button'
import { Dialog } from '@/components/ui/dialog'
import { Field, Input, Select } from '@/components/ui/fields'
import { Notice } from '@/components/ui/notice'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { usePortal } from '@/lib/client/portal'
import { setQuery } from '@/lib/client/use-query'
import { useView } from '@/lib/client/use-topic'
import type { TerminalView } from '@/lib/core/features/terminal/terminal-view'
import { type Shell, SHELLS, type TerminalNews } from '@/lib/core/features/terminal/wire'
import type { ObjectRef } from '@/lib/core/model/objects'
import { Screen } from './screen'

function Session({ pod, view: { hosts, debug } }: { pod: ObjectRef; view: TerminalView }): ReactNode {
  const { cluster, user } = usePortal()
  const [choice, setChoice] = useState({ container: hosts[0]!.name, shell: 'auto' as Shell, attempt: 0 })
  const [heard, setHeard] = useState<{ of: typeof choice; news: TerminalNews }>()
  const [adding, setAdding] = useState<{ name: string; image: string; applied?: boolean }>()
  const picker = useRef<HTMLSelectElement>(null)
  const whyNoDebug = useWhyOff()(debug.control)
  const { container, shell, attempt } = choice
  const choose = (fields: Partial<typeof choice>): void => setChoice({ ...choice, ...fields })
  if (adding && hosts.some(({ name, running }) => name === adding.name && running)) {
    choose({ container: adding.name, shell: 'auto' })
    setAdding(undefined)
  }
  const news = heard?.of === choice ? heard.news : undefined
  const beside = hosts.find(({ name, debugs }) => name === container && !debugs) ?? hosts[0]!
  const query = String(
    new URLSearchParams({ cluster, user, namespace: pod.namespace, pod: pod.name, container, shell }),
  )
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <Select
          ref={picker}
          aria-label="Container"
          value={container}
          onChange={({ target }) => choose({ container: target.value })}
        >
          {hosts.map(({ name, running, debugs }) => (
            <option key={name} value={name}>
              {name}
              {debugs && `, for ${debugs}`}
              {!running && ' (not running)'}
            </option>
          ))}
        </Select>
        <Select aria-label="Shell" value={shell} onChange={({ target }) => choose({ shell: target.value as Shell })}>
          {SHELLS.map((name) => (
            <option key={name} value={name}>
              {name === 'auto' ? 'bash, or else sh' : name}
            </option>
          ))}
        </Select>
        <Button
          icon={Bug}
          disabled={Boolean(whyNoDebug)}
          title={whyNoDebug}
          onClick={() => setAdding(debug)}
          className="ml-auto"
        >
          Debug container
        </Button>
      </div>
      {adding && (
        <div className="flex flex-col gap-2">
          {!adding.applied && (
            <Field label="Image" className="max-w-96">
              {(wiring) => (
                <Input
                  {...wiring}
                  value={adding.image}
                  onChange={({ target }) => setAdding({ ...adding, image: target.value })}
                />
              )}
            </Field>
          )}
          <Review
            intent={
              adding.applied
                ? undefined
                : { type: 'debug', target: pod, container: beside.name, name: adding.name, image: adding.image }
            }
            onClose={(change) => setAdding((draft) => change && draft && { ...draft, applied: true })}
          />
        </div>
      )}
      {news?.type === 'end' && (
        <div className="flex flex-wrap items-center gap-2">
          <Notice tone={news.code === 'ended' ? undefined : 'warn'} className="min-w-48 flex-1">
            {news.message}
          </Notice>
          <Button icon={RotateCw} onClick={() => choose({ attempt: attempt + 1 })}>
            Open again
          </Button>
        </div>
      )}
      <Screen
        key={attempt}
        query={query}
        onNews={(told) => setHeard({ of: choice, news: told })}
        onLeave={() => picker.current?.focus()}
      />
      <p className="flex flex-wrap justify-between gap-x-3 text-xs text-muted">
        <span role="status" aria-label="Terminal">
          {!news ? 'Connecting…' : news.type === 'open' ? `Open as ${user}` : 'Ended'}
        </span>
        <span>The history notes this terminal, but not what is typed. Shift+Esc leaves it.</span>
      </p>
    </div>
  )
}

/** A shell in a pod, opened by `?terminal=NAMESPACE/NAME` on any page. */
export function TerminalPanel({ path }: { path: string }): ReactNode {
  const [namespace = '', name = ''] = path.split('/')
  const pod = { apiVersion: 'v1', kind: 'Pod', namespace, name }
  const { value, error } = useView('terminal', pod)
  // What is on the screen stays when the pod goes.
  const [view, setView] = useState(value)
  if (value && value !== view) setView(value)
  return (
    <Dialog shape="wide" title={`Terminal in ${name}`} onClose={() => setQuery({ terminal: undefined })}>
      {view ? <Session {...{ pod, view }} /> : error ? <ProblemState error={error} /> : <Skeleton className="h-96" />}
    </Dialog>
  )
}
