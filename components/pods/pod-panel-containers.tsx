import clsx from 'clsx'
import type { ReactNode } from 'react'
import { LogsLink } from '@/components/logs/logs-link'
import { Badge } from '@/components/ui/badge'
import { HealthMark } from '@/components/ui/health'
import { Card } from '@/components/ui/section'
import { Age } from '@/components/ui/time'
import type { ContainerView, Usage } from '@/lib/core/features/diagnosis/pod-view'
import type { ObjectRef } from '@/lib/core/model/objects'
import { formatQuantity } from '@/lib/core/model/quantity'
import { counted } from '@/lib/core/model/words'

const NEAR_LIMIT = 0.9

function Meter({ title, usage, unit }: { title: string; usage: Usage; unit: 'bytes' | 'count' }): ReactNode {
  const { used, request, limit } = usage
  const show = (value: number): string => formatQuantity(value, unit)
  const end = limit ?? 1.25 * Math.max(used ?? 0, request ?? 0)
  const share = (value: number): string => `${Math.min(100, (100 * value) / (end || 1))}%`
  const near = used !== undefined && limit && used >= NEAR_LIMIT * limit
  const grain = unit === 'bytes' ? 2 ** 20 : 0.001
  return (
    <div role="group" aria-label={title} className="flex flex-col gap-1 text-xs">
      <p className="flex flex-wrap gap-x-1.5">
        <span className="text-muted">{title}</span>
        <b className={clsx('font-medium', near && 'text-bad')}>
          {used === undefined ? '–' : show(Math.round(used / grain) * grain)}
          {near ? ', near its limit' : ''}
        </b>
        <span className="ml-auto text-muted">
          {request ? `request ${show(request)}` : 'no request'} · {limit ? `limit ${show(limit)}` : 'no limit'}
        </span>
      </p>
      <div aria-hidden className="relative h-1.5 rounded-full bg-raised">
        <div
          className={clsx('h-full rounded-full transition-[width]', near ? 'bg-bad' : 'bg-accent')}
          style={{ width: share(used ?? 0) }}
        />
        {request ? (
          <div className="absolute -top-0.5 -ml-px h-2.5 w-0.5 bg-muted" style={{ left: share(request) }} />
        ) : null}
      </div>
    </div>
  )
}

export function ContainerCards({ pod, containers }: { pod: ObjectRef; containers: ContainerView[] }): ReactNode {
  return (
    <Card className="divide-y">
      {containers.map(({ name, role, image, state, health, since, restarts, lastExit, cpu, memory }) => (
        <div key={name} role="group" aria-label={`Container ${name}`} className="flex flex-col gap-1.5 px-3 py-2.5">
          <div className="flex items-start gap-2">
            <div className="flex min-h-6 min-w-0 flex-1 flex-wrap items-center gap-x-3">
              <b className="font-medium wrap-anywhere">{name}</b>
              {role !== 'main' && <Badge>{role}</Badge>}
              <HealthMark health={health}>{state}</HealthMark>
              {since && (
                <span className="text-muted">
                  <Age at={since} ago={health === 'done' || health === 'failing'} />
                </span>
              )}
            </div>
            <LogsLink small variant="quiet" of={pod} container={name} label={`Logs of ${name}`} />
          </div>
          <p className="font-mono text-xs text-muted wrap-anywhere">{image}</p>
          {restarts > 0 && (
            <p className="text-xs">
              {counted(restarts, 'restart')}.{' '}
              {lastExit && (
                <>
                  The last run ended <Age at={lastExit.at} ago />: {lastExit.reason}, exit code {lastExit.code}.
                </>
              )}
            </p>
          )}
          {health !== 'done' && (
            <div className="grid gap-x-6 gap-y-2 py-1 sm:grid-cols-2">
              <Meter title="CPU" usage={cpu} unit="count" />
              <Meter title="Memory" usage={memory} unit="bytes" />
            </div>
          )}
        </div>
      ))}
    </Card>
  )
}
