'use client'

import { Pause, Play, Zap } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { AppTabs } from '@/components/apps/app-tabs'
import { ControlNote, useWhyOff } from '@/components/changes/control-note'
import { Review } from '@/components/changes/review'
import { LivePods } from '@/components/pods/live-pods'
import { Badge } from '@/components/ui/badge'
import { Button } from '@/components/ui/button'
import { Card, PageTitle, Section } from '@/components/ui/section'
import { ProblemState, Skeleton } from '@/components/ui/states'
import { Moment } from '@/components/ui/time'
import { useNow } from '@/lib/client/use-now'
import { useView } from '@/lib/client/use-topic'
import type { JobsView } from '@/lib/core/features/jobs/jobs-view'
import type { ScalingView } from '@/lib/core/features/scaling/scaling-view'
import { podPlace } from '@/lib/core/live/page-topics'
import { formatDuration } from '@/lib/core/model/duration'
import type { IntentInput } from '@/lib/core/registry'
import { RunList } from './run-list'

function NextRun({ next, suspended }: { next: number[] | undefined; suspended: boolean }): ReactNode {
  const now = useNow()
  if (suspended) return <p>None while it is suspended.</p>
  if (!next) return <p>Trimtab cannot read this schedule.</p>
  const first = next.find((time) => time > now)
  if (!first)
    return <p>{next.length > 0 ? 'Not known until this page is live again.' : 'This schedule never falls due.'}</p>
  return (
    <p>
      <Moment at={first} /> <span className="text-muted">your time, in {formatDuration(first - now)}</span>
    </p>
  )
}

function ScheduleCard({ view: { schedule, suspended, toggle } }: { view: JobsView }): ReactNode {
  if (!schedule) return null
  return (
    <Card role="group" aria-label="Schedule" className="grid gap-x-6 gap-y-3 px-4 py-3 sm:grid-cols-2">
      <div>
        <h2 className="text-xs font-medium text-muted">Next run</h2>
        <NextRun next={schedule.next} suspended={suspended} />
      </div>
      <div>
        <h2 className="text-xs font-medium text-muted">Schedule</h2>
        <p>
          <code className="mr-1 font-mono">{schedule.line}</code>{' '}
          <span className="text-muted">in {schedule.timeZone ?? 'the controller’s time zone, taken to be UTC'}</span>
        </p>
      </div>
      <div className="col-span-full">
        <ControlNote control={toggle} />
      </div>
    </Card>
  )
}

/** A CronJob or a Job has runs where other apps have a count. */
export function JobPage({ app: { root: target, managers } }: { app: ScalingView }): ReactNode {
  const { value: view, error } = useView('jobs', target)
  const [intent, setIntent] = useState<IntentInput>()
  const whyOff = useWhyOff()
  if (error) return <ProblemState error={error} page />
  const { suspended, toggle, runNow, runs } = view ?? {}
  const [runOff, toggleOff] = [whyOff(runNow), whyOff(toggle)]
  const actions = (
    <>
      {runNow && (
        <Button
          icon={Zap}
          disabled={Boolean(runOff)}
          title={runOff}
          onClick={() => setIntent({ type: 'run-now', target })}
        >
          Run now
        </Button>
      )}
      {toggle && (
        <Button
          icon={suspended ? Play : Pause}
          variant={suspended ? 'primary' : 'plain'}
          disabled={Boolean(toggleOff)}
          title={toggleOff}
          onClick={() => setIntent({ type: suspended ? 'resume' : 'suspend', target })}
        >
          {suspended ? 'Resume' : 'Suspend'}
        </Button>
      )}
    </>
  )
  return (
    <div className="flex flex-col gap-4 pb-10">
      <div className="flex flex-col gap-2">
        <PageTitle actions={actions}>{target.name}</PageTitle>
        <div className="flex min-h-5 flex-wrap items-center gap-x-2 gap-y-1 text-muted">
          {target.kind} in {target.namespace}
          {managers.map((manager) => (
            <Badge key={manager}>Managed by {manager}</Badge>
          ))}
          {suspended && <Badge>Suspended</Badge>}
        </div>
        {runNow && runOff !== toggleOff && <p className="text-xs text-muted">{runOff}</p>}
      </div>
      <Review intent={intent} onClose={() => setIntent(undefined)} />
      <AppTabs app={target}>
        {view && <ScheduleCard view={view} />}
        <Section id="runs" title="Runs">
          {view ? <RunList runs={runs} /> : <Skeleton className="h-24" />}
        </Section>
        {runs?.some(({ hasPods }) => hasPods) && (
          <Section id="pods" title="Pods">
            <LivePods place={podPlace(...runs.map(({ job }) => job))} />
          </Section>
        )}
      </AppTabs>
    </div>
  )
}
